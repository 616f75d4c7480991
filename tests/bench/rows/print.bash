# shellcheck shell=bash
# Text as perf script prints it.

if recording fp; then
	race "fp: print / perf script" 10 "trace-symbolize --names-only fp.data | trace-print" \
		"perf script --no-inline -i fp.data"
fi

if recording syscalls; then
	race "syscalls: print / perf script" 8 "trace-print syscalls.data" "perf script -i syscalls.data"
fi
