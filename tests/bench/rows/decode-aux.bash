# shellcheck shell=bash disable=SC2154 # run sets $here
# Hardware traces. The PT one repeats the start-up of a dynamically linked program.

# bare LABEL FILE TOOL: our speed beside that of the library with no samples made.
bare() {
	local size ours alone
	size=$(trace-info --json "$2" | jq .aux_bytes)
	ours=$(seconds "trace-decode-aux --itrace=b $2") alone=$(seconds "$3 $2")
	awk "BEGIN { printf \"%-44s %.1f MB/s, the library alone %.1f MB/s\n\", \"$1\", $size / $ours / 1e6, $size / $alone / 1e6 }"
}

if [[ -s pt.data ]] || make-trace pt megabytes=$((20 * SCALE)) true >pt.data; then
	# perf takes half a minute.
	RUNS=1 race 'PT: branches / perf script' 35 'trace-decode-aux --itrace=b pt.data' \
		'perf script --itrace=b -F ip,addr -i pt.data'
	bare 'PT: beside libipt' pt.data bare-pt.libipt

	[[ -s pt-short.data ]] || make-trace pt megabytes=2 true >pt-short.data
	short=$(peak_megabytes 'trace-decode-aux pt-short.data') long=$(peak_megabytes 'trace-decode-aux pt.data')
	verdict "PT: $short MB resident for 2 MB of trace, $long MB for $((20 * SCALE))" "$long" '<=' $((short + 16))
fi

if [[ -s etm.data ]] || { clang --target=aarch64-linux-gnu -fuse-ld=lld -O1 -static -nostdlib \
	"$here/../programs/branchy.c" -o branchy-arm64 &&
	make-trace etm megabytes=$((8 * SCALE)) timeless=1 ./branchy-arm64 >etm.data; }; then
	race 'ETMv4: branches / perf script' 6 'trace-decode-aux --itrace=b etm.data' \
		'perf script --itrace=b -F ip,addr -i etm.data'
	bare 'ETMv4: beside OpenCSD' etm.data bare-etm.libopencsd
fi
