# shellcheck shell=bash
# Resolving probes in a large program whose debug information is compressed.

if trace-probe -x /usr/bin/python3.11 -V PyList_New >/dev/null; then
	definition="-x /usr/bin/python3.11 -D 'PyList_* \$params'"
	race "python3.11: -D with a glob / perf probe" 3 "trace-probe $definition" "perf probe $definition"
fi
