# shellcheck shell=bash
# A live pipeline keeps up with stack dumps.

if trace-record -e cpu-clock -o /dev/null -- true; then
	trace-record -q -e cpu-clock -F 5000 --call-graph dwarf,16384 -- \
		/usr/bin/python3.11 "${BASH_SOURCE[0]%/*}/../work.py" 4 2>/dev/null |
		trace-unwind -q | trace-cat -qz -o live.trace
	read -r samples lost < <(trace-info -q live.trace | sed -nE 's/^(samples|lost): //p' | xargs)
	verdict "live: $samples dumps of 16 KiB at 5 kHz through trace-unwind, $lost lost" "$lost" '<=' 0
	rm live.trace
fi
