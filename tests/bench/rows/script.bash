# shellcheck shell=bash
# The text of perf script becomes folded stacks.

if recording fp; then
	perf script --no-inline -i fp.data >fp.txt 2>/dev/null
	race "fp as text: fold / stackcollapse-perf.pl" 20 "trace-fold fp.txt" "stackcollapse-perf.pl fp.txt"
	# It looks at two words of a line, and is some eight times as fast as the script above.
	race "fp as text: fold / collapse.awk" 10 "trace-fold fp.txt" \
		"awk -f ${BASH_SOURCE[0]%/rows/*}/collapse.awk fp.txt"
	rm fp.txt
fi
