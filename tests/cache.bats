#!/usr/bin/env bats
# The cache on disk changes how long names take, and nothing else.
load common
load names

# A program of two units, with enough DWARF and symbols for the cache to keep them.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	seq -f 'int variable_%g;' 12000 >ballast.c
	echo 'int other(int n) { return n * 3; }' >>ballast.c
	build -gz ballast.c
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR/prog" .
	sample_through leaf main other
	TRACEPIPE_CACHE='' trace-symbolize --strict --symfs . perf.data >expected
	export TRACEPIPE_CACHE=$PWD/cache
}

# The same bytes as with no cache, and no word about it.
is_unchanged() {
	trace-symbolize --strict --symfs . perf.data 2>warnings | cmp expected
	[[ ! -s warnings ]]
}

@test "the output is the same with the cache empty, filled, damaged, cut or mixed up" {
	trace-fold expected | grep -q ';leaf;inner '
	is_unchanged
	same 4 "$(find cache -type f | wc -l)" # the symbols, the list of units, and each unit
	is_unchanged
	local file at files=(cache/*)
	for at in 3 9 200; do
		for file in cache/*; do
			printf X | dd of="$file" bs=1 seek=$at conv=notrunc status=none
		done
		is_unchanged
	done
	truncate -s -9 cache/*
	is_unchanged
	truncate -s 0 cache/*
	is_unchanged
	cp "${files[0]}" "${files[1]}"
	is_unchanged
}

@test "the output is the same when the cache cannot be written, and on any number of threads" {
	(ulimit -f 1 && trace-symbolize --strict --symfs . perf.data) | cmp expected
	run -1 compgen -G 'cache/*.tracepipe.*'
	TRACEPIPE_CACHE=$PWD/prog/cache is_unchanged
	TRACEPIPE_CACHE=/proc/cache is_unchanged
	local threads
	for threads in 1 7; do
		TRACEPIPE_CACHE='' trace-symbolize -j $threads --symfs . perf.data | trace-print -F ip,sym,srcline |
			cmp <(trace-print -F ip,sym,srcline expected)
	done
}

@test "a recording that the cache has not seen is named without reading the DWARF" {
	mv perf.data unseen.data
	sample_at mid other
	trace-symbolize --symfs . -o /dev/null perf.data
	cp -p prog intact
	damage prog .debug_info 24
	touch -r intact prog
	mv unseen.data perf.data
	is_unchanged
	TRACEPIPE_CACHE='' run -1 trace-symbolize --strict --symfs . -o /dev/null perf.data
}

@test "what was cached for a stripped file does not hide a debug file that comes later" {
	objcopy --only-keep-debug prog later
	strip -g prog
	same 'leaf main other' "$(leaves_of)"
	put later ".debug/prog.debug"
	objcopy --add-gnu-debuglink=.debug/prog.debug prog
	is_unchanged
}

@test "it lives where the environment says, and is its user's alone" {
	unset TRACEPIPE_CACHE
	umask 0
	HOME=$PWD is_unchanged
	same '600 700' "$(find .cache -printf '%m\n' | sort -u | xargs)"
	compgen -G '.cache/tracepipe/*'
	XDG_CACHE_HOME=$PWD/xdg is_unchanged
	compgen -G 'xdg/tracepipe/*'
	mkdir home
	HOME=$PWD/home TRACEPIPE_CACHE='' is_unchanged
	rmdir home
}

@test "an entry that others could have written is not trusted" {
	is_unchanged
	chmod o+w cache/*
	is_unchanged
	same 600 "$(stat -c %a cache/* | sort -u)"
}

@test "it keeps to its limit by removing the oldest of its own files" {
	mkdir cache
	head -c 500000 /dev/zero | tee cache/old.tracepipe cache/killed.tracepipe.a1B2c3 >cache/not-ours
	touch -d yesterday cache/*
	TRACEPIPE_CACHE_SIZE=700k is_unchanged
	rm cache/not-ours
	same 4 "$(find cache -type f | wc -l)"
	rm cache/*
	TRACEPIPE_CACHE_SIZE=16K is_unchanged
	(($(cat cache/* | wc -c) <= 16384))
}

@test "commands that fill it side by side agree" {
	local i pids=()
	for i in 1 2 3 4 5 6; do
		trace-symbolize --strict --symfs . perf.data >out.$i 3>&- &
		pids+=($!)
	done
	wait "${pids[@]}"
	for i in out.*; do
		cmp expected "$i"
	done
	is_unchanged
}

# perf.data, with a sample in the running kernel's schedule().
sample_running_kernel() {
	local text id
	text=$(awk '$3 == "_text" { print $1; exit }' /proc/kallsyms)
	[[ $text == *[1-9a-f]* ]] || skip "kallsyms hides its addresses"
	id=$(perf buildid-list -k) || skip "perf does not tell the kernel's build ID"
	printf '%s\n' "map $text 10000000 $id [kernel.kallsyms]_text" \
		"sample $(awk '$3 == "schedule" { print $1; exit }' /proc/kallsyms)" | make-kernel-samples >perf.data
}

@test "the running kernel's symbols are cached, and shown only to whoever could read them now" {
	need_command perf setpriv
	sample_running_kernel
	TRACEPIPE_CACHE='' trace-symbolize --strict --symfs . perf.data >expected
	contains "$(trace-fold expected)" ';schedule '
	is_unchanged
	local inode
	inode=$(stat -c %i cache/running-kernel.tracepipe)
	is_unchanged
	same "$inode" "$(stat -c %i cache/running-kernel.tracepipe)"

	local blind=(setpriv --bounding-set -syslog --inh-caps -syslog)
	[[ $("${blind[@]}" grep -m 1 ' _text$' /proc/kallsyms) == 00000000* ]] || skip "addresses cannot be hidden here"
	"${blind[@]}" trace-symbolize perf.data 2>warnings | trace-fold -q >folded
	run -1 grep schedule folded
	warned_once 'shows no addresses'
}
