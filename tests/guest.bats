#!/usr/bin/env bats
# Recording on Debian's kernels, in the guests of ../shared/lab. The results are judged here.
# shellcheck disable=SC2016
load common

# record_in ARCHITECTURE BUILD COMPILER...: leaves the results in the current folder.
record_in() {
	need_guest
	cp -r "$2/bin" "$TESTS/programs/in-guest.sh" .
	"${@:3}" -Dnoipa=noinline -O1 -g -fomit-frame-pointer -o chain "$TESTS/programs/chain.c"
	"${@:3}" -Dnoipa=noinline -O0 -fno-omit-frame-pointer -o framed "$TESTS/programs/chain.c"
	GUEST_CPUS=2 GUEST_TIMEOUT=1800 "$SHARED/lab/guest.sh" "$LAB_WORK" "$1" . \
		'PATH=/out/bin:$PATH; cd /out; sh in-guest.sh'
}

# seen FILE FILTER: the distinct things that jq makes of the samples.
seen() {
	trace-print -q --json "$1" | jq -r "select(.type == \"sample\") | $2" | sort -u
}

stacks_are_whole() {
	(($(trace-fold --weight samples dwarf.trace | share_matching '^chain;_start;.*;main;outer;middle;inner;spin$') >= 80))
	# On arm64 a leaf keeps its caller in a register, where no frame pointer leads.
	(($(trace-fold --weight samples fp.trace | share_matching '^framed;.*;main;outer;middle;(inner;)?spin$') >= 80))
}

calls_and_probes_are_known() {
	same "3 3 3 3 3" "$(jq -r 'select(.name == "write").ret' calls.json | xargs)"
	grep /nonexistent calls.json | grep -q ENOENT
	seen probes.trace '.fields | tojson' | lines_are '{"n":77,"size":128}' '{"retval":0}'
	trace-fold --event probe_chain:outer probes.trace | grep -q '^chain;_start;.*;main;outer 1$'
	seen group.trace .event | lines_are minor-faults page-faults
	contains "$(cat group.txt)" "before Linux 6.12"
}

targets_are_kept_to() {
	seen cgroup.trace .comm | lines_are chain
	trace-fold --event cpu-clock:u cgroup.trace | grep -q '^chain;spin '
	same "1 5" "$(trace-print cgroup.trace | grep -c probe_chain:syscalls) $(trace-print cgroup.trace | grep -c sys_enter)"
	seen all.trace .comm | grep -xE 'chain|framed' | lines_are chain framed
	seen hidden.trace .comm | grep -xE 'chain|framed' | lines_are chain
	seen cpu.trace .cpu | lines_are 1
	seen cpu.trace .comm | grep -qx framed
}

@test "in an x86-64 guest, stacks, system calls, probes, cgroups and the whole system are recorded" {
	record_in amd64 "$BUILD" gcc
	stacks_are_whole
	calls_and_probes_are_known
	targets_are_kept_to
}

@test "in an arm64 guest too, and cycles on two kinds of core" {
	[[ -n ${ARM64_BUILD:-} ]] || skip "make check-arm64-guest runs it"
	# shellcheck disable=SC2086 # a command with its options
	record_in arm64 "$ARM64_BUILD" $ARM64_CC
	same aarch64 "$(cat machine.txt)"
	stacks_are_whole
	calls_and_probes_are_known
	targets_are_kept_to
	seen cores.trace 'select(.comm == "chain") | "\(.event) \(.cpu)"' | lines_are "core0/cycles/ 0" "core1/cycles/ 1"
}
