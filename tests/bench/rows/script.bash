# shellcheck shell=bash
# The text of perf script becomes folded stacks.

collapser=$(command -v stackcollapse-perf.pl || echo "awk -f ${BASH_SOURCE[0]%/rows/*}/collapse.awk")

if recording fp; then
	perf script --no-inline -i fp.data >fp.txt 2>/dev/null
	race "fp as text: fold / collapser" 20 "trace-fold fp.txt" "$collapser fp.txt"
	rm fp.txt
fi
