# shellcheck shell=bash disable=SC2034
# What the suites for reading, printing and writing perf.data share.

# Numbers for make-perf, from <linux/perf_event.h>.
readonly IP=1 TID=2 TIME=4 READ=16 CHAIN=32 PERIOD=256 RAW=1024 BRANCHES=2048 IDENTIFIER=65536
readonly BASIC=$((IDENTIFIER | IP | TID | TIME)) ID_ALL=$((1 << 18))
readonly MMAP=1 COMM=3 SAMPLE=9 ROUND=68 KERNEL=1 USER=2 IN_KERNEL=-128 IN_USER=-512

# sample TIME [IP]: of process 7 and the event with ID 1, for an attr of $BASIC.
sample() {
	echo "record $SAMPLE $USER 1 ${2:-0x1010} w:7 w:7 $1"
}

# process COMM PATH: names process 7 and maps a file at 0x1000, at time 1.
process() {
	echo "record $COMM 0 w:7 w:7 t:$1 w:7 w:7 1 1"
	echo "record $MMAP $USER w:7 w:7 0x1000 0x1000 0 t:$2 w:7 w:7 1 1"
}

# pick FILTER FILE...: jq's answer for each sample, on one line.
pick() {
	trace-print -q --json "${@:2}" | jq -c "$1" | paste -sd' '
}

# record_busy FILE PERF-RECORD-OPTION...: records the program that build_busy has made.
record_busy() {
	record "$1" --no-bpf-event "${@:2}" "$BATS_FILE_TMPDIR/framed"
}

build_busy() {
	gcc -O0 -g -static -nostartfiles -o "$BATS_FILE_TMPDIR/framed" "$TESTS/programs/framed.c"
}

# samples_agree FILE: the thread, time, period, event and addresses of each sample are perf's.
samples_agree() {
	local fields=tid,time,period,event,ip
	perf script -f --no-inline --ns -F $fields -i "$1" >expected 2>/dev/null
	[[ -s expected ]]
	trace-print -q --ns -F $fields "$1" | diff expected -
}

# The layouts of text change between releases, and ours are those of 6.1.
need_perf_6_1() {
	need_command perf
	[[ $(perf --version) == *' 6.1.'* ]] || skip "compares with the text of perf 6.1"
}
