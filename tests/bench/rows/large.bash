# shellcheck shell=bash
# Lines and inlined calls from a large C++ library, with and without the cache.

# fold_large RECORDING CACHE [OPTION]: CACHE is a folder, or empty for none.
fold_large() {
	local find="--debug-dir ceph/usr/lib/debug"
	echo "trace-unwind $find $1.data | TRACEPIPE_CACHE=$2 trace-symbolize $find ${3:-} | trace-fold"
}

if recording large && recording large2; then
	library=$(readlink -f ceph/usr/lib/*/ceph/libceph-common.so.2)
	trace-unwind -q large.data | trace-symbolize -q --names-only | trace-print -q --json |
		jq -r --arg library "$library" '.stack[]? | select(.dso == $library) | .vaddr' | sort -u >large.addresses
	[[ $(wc -l <large.addresses) -gt 100 ]]
	peer="llvm-symbolizer --debug-file-directory ceph/usr/lib/debug -e $library <large.addresses"
	race "large: lines, no cache / llvm-symbolizer" 4 "$(fold_large large '')" "$peer"

	# Each run starts from links to the entries that large2 left, so that none sees its own.
	rm -rf cache.large2
	bash -c "$(fold_large large2 cache.large2)" >/dev/null 2>&1
	race "large: lines, after large2 / names, no cache" 0.33 \
		"mv cache.run cache.used/\$\$; cp -al cache.large2 cache.run; $(fold_large large cache.run)" \
		"$(mkdir -p cache.used && fold_large large '' --names-only)"
	race "large: lines, filling a cache / no cache" 0.8 "$(fold_large large 'cache.used/$$')" \
		"$(fold_large large '')"
	rm -rf cache.large2 cache.run cache.used large.addresses
fi
