#!/usr/bin/env bats
# trace-probe with privileges: running through BPF, and managing through tracefs.
# shellcheck disable=SC2016
load common
load live
load probe

need_running() {
	need_uprobes
	need_bpf
	need_command jq
}

# hits <STREAM: the event and the fields of each.
hits() {
	trace-print --json | jq -r 'select(.type == "sample") |
		[(.event | sub(".*:"; ""))] + (.fields // {} | to_entries | map("\(.key)=\(.value)")) | join(" ")'
}

reads_known_values() {
	need_running
	built "$@"
	trace-probe -x probed -o out.trace \
		'handle req->id req->name:string req->high req->negative req->tag req->inner.grid[1][2] req->byte n=req->next->id total' \
		"line=probed.c:$(line_of "the product's line") product" 'handle%return $retval' \
		'many $params' 'escapes value pair.first text:string steps' \
		'following%return $retval->name:string' '%sold arg1 arg2=$arg2:string' -- ./probed
	same 'handle id=7 name=first high=17 negative=-3 tag=abc grid=-6 byte=200 n=8 total=40
line product=14
handle__return retval=-14
handle id=8 name=last high=0 negative=0 tag= grid=0 byte=0 total=42
line product=24
handle__return retval=-24
many a=-1 b=2 c=99 d=1 e=4000000000 f=-6 g=7 h=1099511627776
escapes value=11 first=3 text=far steps=[-1,2,3]
following__return name=last
sold arg1=-5 arg2=first' "$(hits <out.trace)"
}

@test "known values are read back from gcc -O0" {
	reads_known_values gcc -O0
}

@test "known values are read back from gcc -O2" {
	reads_known_values gcc -O2
}

@test "known values are read back from clang -O0" {
	reads_known_values clang -O0
}

@test "known values are read back from clang -O2" {
	reads_known_values clang -O2
}

@test "known values are read back from a 32-bit program" {
	echo 'int main(void) { return 0; }' | gcc -m32 -xc - -o empty 2>/dev/null && ./empty ||
		skip "32-bit programs cannot be built or run"
	reads_known_values gcc -O0 -m32
}

@test "inlined copies and overloads each give their own arguments" {
	need_running
	need_command g++
	built gcc -O0
	g++ -g -O0 "$TESTS/programs/probed.cc" -o cc
	same $'add amount=2\nadd amount=3\nadd amount=100' \
		"$(trace-probe -x probed 'add amount' -- ./probed | hits)"
	same $'K_f inherited=5 number=1\nK_f inherited=5 text=text base=5' \
		"$(trace-probe -qx cc 'K::f this->inherited number text:string base=base.inherited' -- ./cc | hits)"
}

@test "threads are probed, children with --inherit, and else a warning says so" {
	need_running
	built gcc -O2
	same $'tick number=1\ntick number=2' \
		"$(trace-probe -x probed 'tick number' -- ./probed family 2>stderr | hits)"
	contains "$(cat stderr)" --inherit
	same $'tick number=1\ntick number=2\ntick number=3' \
		"$(trace-probe -x probed --inherit 'tick number' -- sh -c './probed family; true' 2>stderr | hits)"
	same "" "$(cat stderr)"
}

@test "stacks reach trace-unwind, and calls trace-span, also with frequent resets" {
	need_running
	built gcc -O2 -fno-inline -fno-optimize-sibling-calls
	export TRACEPIPE_TABLE_CAP=16
	contains "$(trace-probe -x probed --call-graph dwarf handle -- ./probed |
		trace-unwind | trace-symbolize | trace-fold)" ';main;call_all;handle 2'
	trace-probe -x probed 'handle factor' 'handle%return $retval' -- ./probed |
		trace-span | trace-filter -e 'fields.factor == 3' | hits >spans
	[[ $(<spans) == "handle factor=3 duration_ns="*" retval=-24" ]]
}

@test "trace-record has probes and samples in one stream, in time order" {
	need_running
	built gcc -O2
	trace-record -e page-faults:u -c 1 -x probed --probe 'handle factor' --probe 'handle%return' -o out.trace -- ./probed
	hits <out.trace 2>/dev/null | uniq >distinct
	grep handle distinct | lines_are 'handle factor=2' handle__return 'handle factor=3' handle__return
	same u "$(head -n 1 distinct)"
	trace-print -q --json out.trace | jq .time | sort -nc
	trace-record --probe handle -x probed -- ./probed | hits | lines_are handle handle
	one_line 2 "needs a --probe" trace-record -x probed -- true
}

@test "it works inside a PID namespace" {
	need_running
	need_namespaces
	built gcc -O2
	unshare -pf trace-probe -x probed 'handle factor' -- ./probed >out.trace
	same $'handle factor=2\nhandle factor=3' "$(hits <out.trace)"
	(($(trace-print --json out.trace | jq -s 'map(.pid) | max') < 10))
}

@test "every hit is in the stream or is counted as lost" {
	need_running
	built gcc -O2
	trace-probe -x probed --mmap-pages 16K 'tick number distant:x64[64]' -- ./probed flood 8000 2>stderr |
		{ wait_until test -e flooded && cat; } >out.trace
	contains "$(cat stderr)" "use larger buffers (--mmap-pages)" # here, -m is --module
	local kept lost
	kept=$(hits <out.trace 2>/dev/null | wc -l)
	lost=$(trace-print -q --json --show-lost-events out.trace | jq -s 'map(select(.type == "lost").count) | add')
	((lost > 0))
	same 8000 $((kept + lost))
}

# The first byte of tick() in a process, in hexadecimal.
code_in() {
	local base
	base=$(awk -F- '/probed$/ { print $1; exit }' "/proc/$1/maps")
	dd if="/proc/$1/mem" bs=1 count=1 status=none \
		skip=$((0x$base + 0x$(nm probed | awk '$3 == "tick" { print $1 }'))) | od -An -tx1
}

@test "-p probes only that process, and SIGKILL leaves no breakpoint behind" {
	need_running
	built gcc -O2
	./probed linger 3>&- &
	local target=$!
	./probed linger 3>&- &
	local bystander=$! original
	wait_until grep -q 'probed$' "/proc/$target/maps"
	wait_until grep -q 'probed$' "/proc/$bystander/maps"
	original=$(code_in $target)
	trace-probe -x probed tick -p $target >out.trace 3>&- &
	local tracer=$!
	has_hits() { [[ $(trace-print out.trace 2>/dev/null) == *tick* ]]; }
	is_restored() { [[ $(code_in $target) == "$original" ]]; }
	wait_until has_hits
	run -1 is_restored
	same "$original" "$(code_in $bystander)"
	kill -KILL $tracer
	wait_until is_restored
	touch stop
	wait $target $bystander
	same $target "$(trace-cat -q --salvage out.trace | trace-print -q --json | jq 'select(.type == "sample").pid' | sort -u)"
}

@test "a command that fails gives exit 1 and a whole stream" {
	need_running
	built gcc -O2
	run -1 trace-probe -x probed tick -o out.trace -- false
	run -0 trace-cat out.trace -o copy.trace
}

@test "without privileges, the message says which are needed" {
	need_running
	need_command setpriv
	built gcc -O2
	run -2 setpriv --bounding-set -all trace-probe -x probed tick -o /dev/null -- ./probed
	contains "$output" CAP_
}

# Probes in tracefs are global, so each test has a group of its own.
need_tracefs() {
	need_uprobes
	with_tracefs test -e /sys/kernel/tracing/uprobe_events 2>/dev/null || skip "tracefs cannot be mounted"
	built gcc -O2
	GROUP=test_${BASHPID}_$RANDOM
}

teardown() {
	touch stop
	[[ -z ${GROUP:-} ]] || with_tracefs trace-probe --del "$GROUP:*" >/dev/null 2>&1 || true
}

installed() {
	with_tracefs trace-probe --list="$GROUP:*" | awk '{ sub(/.*:/, "", $1); print $1 }' | xargs
}

@test "added probes are listed with their source position, and work in perf record" {
	need_tracefs
	need_recording
	same "$GROUP:entry" "$(with_tracefs trace-probe -x probed --add "$GROUP:entry=handle req->name:string req->high total")"
	[[ $(with_tracefs trace-probe --list="$GROUP:*") == *"(on handle at $SOURCE:"*" in $PWD/probed with name="* ]]
	with_tracefs perf record -q -N -o perf.data -e "$GROUP:entry" ./probed
	same $'name="first" high=17 total=40\nname="last" high=0 total=42' \
		"$(perf script -i perf.data | sed 's/.*) //')"
}

@test "--del takes rules, and a name that is taken needs --force" {
	need_tracefs
	with_tracefs trace-probe -x probed -a "$GROUP:vfs_a=handle" "$GROUP:vfs_b=many" "$GROUP:malloc=tick"
	run -2 with_tracefs trace-probe -x probed -a "$GROUP:malloc=tick"
	contains "$output" 'exists already'
	with_tracefs trace-probe -x probed --force -a "$GROUP:malloc=tick"
	same 'vfs_a vfs_b malloc malloc_1' "$(installed)"
	with_tracefs trace-probe --del "$GROUP:* & (vfs*|malloc) & !*_b"
	same 'vfs_b malloc_1' "$(installed)"
	run -2 with_tracefs trace-probe --del "$GROUP:malloc"
}

@test "an add that fails half-way is undone" {
	need_tracefs
	run -2 with_tracefs trace-probe -x probed -a "$GROUP:a=add" "$GROUP:b=tick common_pid=number"
	contains "$output" 'nothing was added'
	installed | lines_are ""
}

@test "in a guest, probes in the kernel and a module run, and are added for perf record" {
	need_guest
	need_command jq perf
	built gcc -O2
	mkdir out && mv probed out
	"$SHARED/lab/guest.sh" "$LAB_WORK" amd64 out \
		"PATH=$BUILD/bin:\$PATH; cd /out; sh $TESTS/programs/kernel-probes.sh"
	cd out
	contains "$(hits <open.trace)" $'do_sys_openat2 path=absent\ndo_sys_openat2__return retval=-2'
	[[ $(hits <absolute.trace) == abs_ffffffff*' size=4'$'\n'abs_ffffffff*' size=6' ]]
	contains "$(hits <module.trace)" ovl_open
	contains "$(hits <everywhere.trace)" 'tick number=3'
	contains "$(<script.txt)" 'size=4'
	contains "$(<list.txt)" '(on ovl_open in overlay)'
	same "" "$(<left.txt)"
}
