#!/usr/bin/env bats
# --call-graph bpf on Debian's kernels, in the guests of ../shared/lab. The results are judged here.
# shellcheck disable=SC2016
load common
load kernel-unwind

# record_in ARCHITECTURE BUILD COMPILER...: leaves the results in the current folder.
record_in() {
	local compile=("${@:3}" -O2 -fomit-frame-pointer "$TESTS/programs/depths.c")
	need_guest
	cp "$2/bin/trace-record" "$2/tests/tools/compare-unwinders" "$TESTS"/programs/{unwind-in-guest.sh,calls.py} .
	"${compile[@]}" -o depths
	"${compile[@]}" -shared -fPIC -DPLUGIN=100 -o one.so
	"${compile[@]}" -shared -fPIC -DPLUGIN=300 -o other.so
	GUEST_TIMEOUT=1800 "$SHARED/lab/guest.sh" "$LAB_WORK" "$1" . \
		'PATH=/out:$PATH; cd /out; sh unwind-in-guest.sh'
}

# chains_of FILE [calls]
chains_of() {
	trace-unwind -q "$1" | trace-symbolize -q --names-only | list-chains "${@:2}"
}

# depths_in FILE: how deep the programs spun, as far as their stacks reach main().
depths_in() {
	chains_of "$1" | sed -n 's/.*;main;down\*\([0-9]*\);plain;spin$/\1/p' | sort -u | xargs
}

# stacks_are_whole ROOT: the guest had that folder for its root.
stacks_are_whole() {
	local deep=';main;down\*500' chain compared different
	ln -s . out
	ln -s "$1/usr" "$1/lib" .
	export TRACEPIPE_SYMFS=$PWD

	read -r compared _ different <compared.txt
	((compared > 500 && different == 0))
	chains_of cases.trace | grep '^depths;root;.*;spin$' >whole
	all_match "^depths;root;_start;.*$deep;" <whole
	for chain in '' ';signalled;.*;handler' ';generated;\?' ';reloaded;plugged'; do
		grep -cE "$deep$chain;plain;spin\$" whole
	done
	chains_of cases.trace | grep -c "^depths;root;.*$deep;library;.*clock_gettime"

	chains_of python.trace calls >python
	grep -c ';<module>;plain;Shape.__init__;Shape.größe_形;spin$' python
	grep '^first;.*;spin$' python | all_match '[.]first;spin$'

	for chain in context-switches sched:sched_switch lab:nap; do
		trace-filter -q -e "event == \"$chain\"" naps.trace >one.trace
		chains_of one.trace | grep -c "$deep;napping;usleep"
	done

	same 500 "$(depths_in cgroup.trace)"
	same "300 500" "$(depths_in all.trace)"
}

@test "in an x86-64 guest, stacks are whole for any event, a cgroup and the whole system" {
	record_in amd64 "$BUILD" gcc
	stacks_are_whole ""
}

@test "in an arm64 guest too" {
	[[ -n ${ARM64_BUILD:-} ]] || skip "make check-arm64-guest runs it"
	# shellcheck disable=SC2086 # a command with its options
	record_in arm64 "$ARM64_BUILD" $ARM64_CC
	stacks_are_whole "$LAB_WORK/arm64/root"
}
