#!/usr/bin/env bats
# Inputs that are large in one way. tests/tools/make-load.c says what each holds.
load common

# peak_megabytes COMMAND...: its resident memory.
peak_megabytes() {
	/usr/bin/time -f %M -o memory "$@" >/dev/null
	echo $(($(<memory) / 1024))
}

# stays_flat KIND COUNT COMMAND: eight times the load takes the command hardly more memory.
stays_flat() {
	local short long
	short=$(make-load "$1" "$2" | trace-cat | peak_megabytes "$3" -q)
	long=$(make-load "$1" $(($2 * 8)) | trace-cat | peak_megabytes "$3" -q)
	echo "$1: $short MB, then $long MB"
	((long <= short + 4))
}

@test "40,000 short processes, whose IDs come round again, each keep their name and binary" {
	make-load processes 40000 | trace-unwind | trace-symbolize -q | trace-fold -q >folded
	seq 0 39999 | sed 's/.*/p&;[p&] 1/' | sort | cmp folded
}

@test "each of 100,000 mappings in one process gets its sample" {
	make-load mappings 100000 | trace-cat | trace-fold -q >folded
	seq 0 99999 | sed 's/.*/p1;[m&] 1/' | sort | cmp folded
}

@test "a live stream of ever new stacks and processes runs in flat memory" {
	need_command /usr/bin/time
	skip_if_sanitized
	# How much of this machine's kallsyms a short run reads ahead is a matter of luck.
	export TRACEPIPE_TABLE_CAP=65536 TRACEPIPE_KALLSYMS=/dev/null
	stays_flat stacks 200000 trace-symbolize
	stays_flat processes 10000 trace-unwind
}

@test "thousands of binaries are read with few descriptors" {
	mkdir lib
	cp "$DEMO/opt/wordcount" lib/m0
	perl -e 'link "lib/m0", "lib/m$_" for 1 .. 2999'
	make-load mappings 3000 >load.data
	(ulimit -n 64 && trace-symbolize --strict --symfs . load.data) | trace-print --json >printed
	same 3000 "$(grep -c '"vaddr":"0x400000"' printed)"
}

@test "a length that the input does not have takes no memory" {
	skip_if_sanitized
	printf '\211TRPIPE\n\1\0\0\0\20\377\377\377\177abc' >claims-256MB
	run -3 sh -c 'ulimit -v 65536; cat claims-256MB | trace-cat >/dev/null'
	contains "$output" 'cut short'
	printf '\211TRPIPE\n\1\0\0\0\20\377\377\377\377\177abc' >claims-32GB
	run -3 sh -c 'ulimit -v 65536; trace-cat claims-32GB >/dev/null'
	contains "$output" 'impossible length'
}

@test "running out of memory is one line and exit 2, and leaves no output" {
	skip_if_sanitized
	run -2 sh -c 'make-load stacks 3000000 | { ulimit -v 65536; trace-fold -o out; }'
	same 'trace-fold: out of memory' "$output"
	same "" "$(find . -name out -o -name '.tracepipe.*')"
}

@test "what decompresses to gigabytes is refused or passed on, and never held" {
	skip_if_sanitized
	head -c 1G /dev/zero | zstd -q >zeroes.zst
	run -2 sh -c 'ulimit -v 65536; timeout 60 trace-cat zeroes.zst >/dev/null'
	contains "$output" 'not a'
	{ printf '\211TRPIPE\n\1\0\0\0' | zstd -q && cat zeroes.zst; } >stream.zst
	run -3 sh -c 'ulimit -v 65536; timeout 60 trace-cat stream.zst >/dev/null'
	contains "$output" 'does not exist'
	make-load stacks 3000000 | zstd -q >stacks.zst
	(ulimit -v 131072 && TRACEPIPE_TABLE_CAP=65536 trace-cat stacks.zst >/dev/null)
}

@test "a table or an expression past its limit is refused" {
	skip_if_sanitized
	# Empty strings, each of two bytes.
	perl -e 'print "\211TRPIPE\n\1\0\0\0", "\20\0" x 9e6' >strings.trace
	run -3 sh -c 'ulimit -v 524288; timeout 60 trace-cat strings.trace >/dev/null'
	contains "$output" 'past the limit of its table'
	perl -e 'print "(" x 1e6, "pid == 1", ")" x 1e6' >deep
	run -2 sh -c 'ulimit -v 65536; timeout 60 trace-filter -f deep -o out </dev/null'
	contains "$output" 'nested more than 200 deep'
}
