#!/usr/bin/env bats
# trace-unwind where tables are absent, wrong or damaged, and where stacks have unusual roots.
# See tests/programs/roots.c.
load common

# build COMPILER [FLAG...]: makes ./roots.
build() {
	"$@" -O2 -pthread -o roots "$TESTS/programs/roots.c"
}

# run_cases NAME...: records ./roots, or else the usual build of it, once with each.
run_cases() {
	need_recording
	[[ -e roots ]] || cp "$BATS_FILE_TMPDIR/roots" .
	# shellcheck disable=SC2016
	record perf.data --no-bpf-event -e cpu-clock:u -c 1000000 --call-graph dwarf,4096 \
		sh -c 'for name; do ./roots $name; done' - "$@"
}

# in_leaf FILTER [OPTION...]: the distinct results of a jq filter on the samples in leaf().
in_leaf() {
	trace-unwind -q "${@:2}" perf.data | trace-symbolize -q --names-only | trace-print -q --json |
		jq -r "select(.stack[0].sym == \"leaf\") | $1" | sort -u
}

# chains [OPTION...]: why each ends, and its functions from the root, with ? for one with no name.
chains() {
	in_leaf '"\(.stack_end) \([.stack[] | .sym // "?"] | reverse | join(";"))"' "$@"
}

need_decoder() {
	need_x86_64
	need_library libzydis
}

# hide_tables FILE: leaves its build ID as it is.
hide_tables() {
	llvm-objcopy --remove-section .eh_frame --remove-section .eh_frame_hdr "$1"
}

# overwrite FILE SECTION BYTE: all but the first 24 bytes, with a byte given in octal.
overwrite() {
	local offset size
	read -r offset size < <(readelf -SW "$1" | sed 's/.*] //' | awk -v name="$2" '$1 == name { print $4, $5 }')
	head -c $((16#$size - 24)) /dev/zero | tr '\0' "\\$3" |
		dd of="$1" bs=1 seek=$((16#$offset + 24)) conv=notrunc status=none
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" && build gcc
}

@test "a return address outside executable memory is no frame" {
	need_decoder
	run_cases to_data to_nothing
	same 'bad-address misdescribed;plain;leaf' "$(chains)"
	same 'bad-address misdescribed;plain;leaf' "$(chains --stitch)"
	same 'bad-address misdescribed;plain;leaf' "$(chains --max-stack 3)"
}

@test "a coroutine's stack is whole, however it was started" {
	need_decoder
	run_cases planted null called
	chains | lines_are 'root call_on;fibre_entry;leaf' 'root fibre_entry;leaf' 'root jump_on;fibre_entry;leaf'
}

@test "makecontext's stack is whole, and its root is the code that it returns to" {
	need_decoder
	build gcc -static
	run_cases context
	[[ $(chains) =~ ^'root __start'_?'context;fibre_entry;leaf'$ ]]
}

@test "musl, which has no tables, is crossed to the roots of processes and threads" {
	need_decoder
	need_command musl-gcc
	local link
	for link in -static -pie; do
		build musl-gcc $link
		run_cases plain thread callback
		chains >found
		cat found
		same 3 "$(wc -l <found)"
		grep -E '^root _start;[^;]+;main;plain;leaf$' found
		grep -E '^root [^;]+;[^;]+;thread_entry;leaf$' found
		grep -E '^root _start;[^;]+;main;callback;([^;]+;)+by_value;leaf$' found
	done
}

@test "a stripped program with no tables gives the addresses that its tables did" {
	need_decoder
	need_command musl-gcc llvm-objcopy
	local addresses='select(.stack[0].dso // "" | endswith("roots")) | [.stack_end, .stack[].ip] | join(" ")'
	build musl-gcc -static -Wl,--build-id
	run_cases plain thread callback
	trace-unwind -q perf.data | trace-print -q --json | jq -r "$addresses" >expected
	(($(grep -c ^root expected) >= 10))
	strip roots
	hide_tables roots
	trace-unwind -q perf.data | trace-print -q --json | jq -r "$addresses" | diff expected -
}

@test "arm64 code is crossed by its instructions, with signed return addresses and a signal" {
	need_command llvm-objcopy
	local stacks='[.stack_end, .stack[].ip] | join(" ")'
	zstd -qdc "$TESTS/fixtures/unwind/arm64-pac.data.zst" >perf.data
	cp -r "$TESTS/fixtures/unwind/out" .
	trace-unwind -q --symfs . perf.data | trace-print -q --json | jq -r "$stacks" >expected
	hide_tables out/arm64-pac
	trace-unwind -q --symfs . perf.data | trace-print -q --json >found
	jq -r "$stacks" found | diff expected -
	grep -q '"via":"instructions"' found
}

@test "derived rules agree with the tables of real libraries" {
	need_decoder
	local library right wrong missing
	for library in "$(gcc -print-file-name=libm.so.6)" /usr/aarch64-linux-gnu/lib/libm.so.6; do
		[[ -e $library ]] || continue
		read -r right wrong missing _ < <(score-derived "$library" stripped 23)
		echo "$library: $right $wrong $missing"
		((right > 2000 && right >= 19 * (wrong + missing) && 1000 * wrong < right))
	done
}

@test "damaged unwind tables are warned of, and fail --strict" {
	run_cases plain
	trace-unwind --strict perf.data >/dev/null
	local byte
	for byte in 377 000 001; do
		overwrite roots .eh_frame $byte
		run -1 trace-unwind --strict -o out.trace perf.data
		contains "$output" "/roots: its unwind tables are damaged"
	done
}

@test "a damaged index of a whole table costs nothing" {
	run_cases plain
	overwrite roots .eh_frame_hdr 177
	same 'root 0' "$(in_leaf '"\(.stack_end) \([.stack[].via | values] | length)"' --strict)"
}

@test "the tables that BOLT leaves after a terminator are used" {
	need_decoder
	local bolt
	bolt=$(compgen -c llvm-bolt | grep -Ex 'llvm-bolt(-[0-9]+)?' | head -n 1) || skip "BOLT is not installed"
	gcc -O2 -pthread -Wl,-q -o before "$TESTS/programs/roots.c"
	printf 'no_lbr\n1 leaf 10 100\n' >hot.fdata
	"$bolt" before -o roots --data hot.fdata --lite
	run_cases plain
	[[ $(chains --strict) == 'root _start;'*';main;plain;leaf' ]]
	same '' "$(in_leaf '.stack[].via | values')"
}

@test "a program with no section headers is unwound by its tables" {
	need_command llvm-objcopy
	run_cases plain
	trace-unwind -q perf.data | trace-print -q --json >expected
	llvm-objcopy --strip-sections roots
	trace-unwind --strict perf.data | trace-print -q --json | diff expected -
}

# said COMPILER-FLAG...: what trace-symbolize says of the call chains of such a build.
said() {
	build gcc "$@"
	record perf.data --no-bpf-event -e cpu-clock:u -c 250000 -g sh -c './roots plain; ./roots thread'
	trace-symbolize -o named.trace perf.data 2>&1 | sed '/lost event/d'
}

@test "call chains through code with no frame pointers are warned of, and others are not" {
	need_recording
	# The dynamic linker may be named after it.
	said -fomit-frame-pointer | grep -E "no frame pointers in $PWD/roots(, .*)?; record with --call-graph dwarf"
	same '' "$(said -fno-omit-frame-pointer)"
	same '' "$(said -fno-omit-frame-pointer -fno-optimize-sibling-calls -static)"
}
