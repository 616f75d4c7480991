# shellcheck shell=bash
# From a recording to what people look at: a flame graph, and a table.

# Debian has flamegraph.pl in libdevel-nytprof-perl.
flamegraph=$(command -v flamegraph.pl || echo /usr/share/perl5/Devel/NYTProf/flamegraph.pl)
collapser=$(command -v stackcollapse-perf.pl || echo "awk -f ${BASH_SOURCE[0]%/rows/*}/collapse.awk")

if [[ ! -e $flamegraph ]]; then
	echo "dwarf: flame graph lacks the peer flamegraph.pl"
elif recording dwarf; then
	race "dwarf: flame graph / perf, flamegraph.pl" 20 \
		"trace-unwind dwarf.data | trace-symbolize --names-only | trace-flame" \
		"perf script --no-inline -i dwarf.data | $collapser | perl $flamegraph"
fi

if recording fp; then
	race "fp: report / perf report" 3 "trace-symbolize --names-only fp.data | trace-report" \
		"perf report --stdio --no-inline -g none -i fp.data"
	race "fp: call tree / perf report" 3 "trace-symbolize --names-only fp.data | trace-report --tree" \
		"perf report --stdio --no-inline -g graph,0.5,caller -i fp.data"
	race "fp: report over time / perf report" 3 \
		"trace-symbolize --names-only fp.data | trace-report -s time,sym --time-quantum 200ms" \
		"perf report --stdio --no-inline -g none -s time,sym --time-quantum 200ms -i fp.data"
fi

make-load stacks 1000000 >stacks.data
size=$(trace-flame -q stacks.data | wc -c)
verdict "a million distinct stacks: the flame graph has $size bytes" "$size" '<=' 3000000
rm stacks.data
