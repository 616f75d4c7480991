#!/usr/bin/env bats
# trace-record --call-graph bpf, on programs whose stacks are known: see tests/programs/depths.c.
load common
load live
load kernel-unwind

MAIN='^depths;root;_start;[^;]*start_main[^;]*;[^;]*;main'

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -O2 -fomit-frame-pointer -o depths "$TESTS/programs/depths.c"
	gcc -O2 -fomit-frame-pointer -shared -fPIC -DPLUGIN=100 -o one.so "$TESTS/programs/depths.c"
	gcc -O2 -fomit-frame-pointer -shared -fPIC -DPLUGIN=300 -o other.so "$TESTS/programs/depths.c"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	need_kernel_unwinder
	cp "$BATS_FILE_TMPDIR"/{depths,one.so,other.so} .
}

# whole_at_last LEAF REGEX: no whole stack that ends in LEAF is another than REGEX, and of the last
# 100, 99 are whole. How soon that is so is a matter of load, and is for the benchmark.
whole_at_last() {
	chains | grep -E ";$1\$" >all
	grep '^[^;]*;root;' all | all_match "$2;$1\$"
	(($(tail -n 100 all | grep -cE "$2;$1\$") >= 99))
}

@test "a stack of 500 frames and 256 KiB is whole" {
	sample_in_kernel ./depths plain 500 512 400
	whole_at_last spin "$MAIN;down\*500;plain"
	agrees_with_dumps 100
}

@test "a stack of 2,000 frames is whole, and a deeper one says that it is cut" {
	record_in_kernel -e cpu-clock:u -F 250 -- ./depths plain 2000 8 300
	contains "$(chains | grep ';spin$' | tail -n 1)" ';main;down*2000;plain;spin'
	record_in_kernel -e cpu-clock:u -F 250 -- ./depths plain 3000 8 200
	same 'depths;max-stack;down*2046;plain;spin' "$(chains | grep ';spin$' | tail -n 1)"
}

@test "a deep stack is whole through the PLT and the vDSO" {
	sample_in_kernel ./depths library 100 512 500
	chains | grep ';library' | tail -n 200 >last
	(($(grep -cE "$MAIN;down\*100;library" last) >= 190))
	grep -qE ';library;[^;]*clock_gettime[^;]*;[^;]+$' last
	agrees_with_dumps 200
}

@test "a handler on an alternate stack leads to the deep stack that it interrupted" {
	sample_in_kernel ./depths signalled 100 512 400
	whole_at_last spin "$MAIN;down\*100;signalled;[^;]*kill;[^;]*;handler;plain"
	agrees_with_dumps 100
}

@test "generated code is passed by its frame pointer, and the guess is marked" {
	sample_in_kernel ./depths generated 100 512 400
	whole_at_last spin "$MAIN;down\*100;generated;\?;plain"
	agrees_with_dumps 100
	named | trace-print -q --json | grep -o '"sym":"generated"[^}]*' | all_match '"via":"frame-pointer"'
}

@test "a library never gets the rules of the one that had its address before" {
	sample_in_kernel ./depths reloaded 100 512 600
	whole_at_last spin "$MAIN;down\*100;reloaded;plugged;plain"
	agrees_with_dumps 100
}

@test "a program that is overwritten in place gets new rules" {
	need_slow
	gcc -O0 -Wl,--build-id -o slow "$TESTS/programs/depths.c"
	sample_in_kernel sh -c './depths plain 100 512 200; cat slow >depths; ./depths plain 50 512 400'
	whole_at_last spin "$MAIN;down\*50;plain"
}

@test "processes that live for two milliseconds have whole deep stacks" {
	sample_in_kernel ./depths forking 100 512 500
	whole_at_last spin "$MAIN;down\*100;forking;plain"
}

@test "what the kernel lacks the rules for goes out with a dump" {
	trace-record -e cpu-clock:u -F 1000 --call-graph bpf -o raw.trace -- ./depths plain 3 8 300
	chains | grep ';spin$' | all_match "$MAIN;down\*3;plain;spin\$"
	list-chains <raw.trace | cut -d';' -f2 >ends
	same "recorded root" "$(sort -u ends | xargs)"
	(($(tail -n 50 ends | grep -c root) >= 45))
	same recorded "$(head -n 1 ends)"
	run ! grep -q unwinder <(trace-info -q raw.trace)
}

@test "the hard stacks are those of their dumps" {
	local names=(realigned interrupted alternate_below alternate_above thread)
	[[ $(uname -m) != x86_64 ]] || names+=(assembly lost bare_signal plt)
	gcc -O2 -fomit-frame-pointer -pthread -o stacks "$TESTS/programs/stacks.c"
	# shellcheck disable=SC2016
	TRACEPIPE_BPF_DUMPS=1 trace-record -e cpu-clock:u -F 1000 --call-graph bpf -o raw.trace -- \
		sh -c 'for name; do ./stacks $name; done' - "${names[@]}"
	agrees_with_dumps 100
}

@test "a real program's stacks are those of their dumps" {
	TRACEPIPE_BPF_DUMPS=1 trace-record -e cpu-clock:u -F 1000 --call-graph bpf,16384 -o raw.trace -- \
		gcc -O2 -S "$TESTS"/programs/{stacks,depths,calls,probed}.c
	agrees_with_dumps 1
}

# shellcheck disable=SC2016
@test "stacks stay right when the tables are emptied again and again" {
	need_slow
	TRACEPIPE_TABLE_CAP=16 sample_in_kernel sh -c 'for i in $(seq 12); do
		cp depths copy$i && truncate -s +$i copy$i && ./copy$i plain 100 512 50; done'
	chains | grep '^[^;]*;root;.*;spin$' | all_match ';main;down\*100;plain;spin$'
	agrees_with_dumps 1
}

@test "a 32-bit program goes by its dumps" {
	{ gcc -m32 -O2 -o depths "$TESTS/programs/depths.c" && ./depths plain 1 8 1; } 2>/dev/null ||
		skip "cannot build and run 32-bit programs"
	trace-record -e cpu-clock:u -F 1000 --call-graph bpf -o raw.trace -- ./depths plain 3 8 50
	chains | grep ';spin$' | all_match "$MAIN;down\*3;plain;spin\$"
}

@test "the stacks of context switches are whole" {
	record_in_kernel -e context-switches -c 1 -- ./depths napping 100 512 400
	whole_at_last '[^;]*nanosleep[^;]*' "$MAIN;down\*100;napping;usleep(;[^;]*nanosleep[^;]*)?"
	agrees_with_dumps 100
}

@test "the samples of a tracepoint have whole stacks, and keep their fields" {
	need_namespaces
	with_tracefs trace-record -e sched:sched_switch --call-graph bpf -o raw.trace -- \
		./depths napping 100 512 400
	whole_at_last '[^;]*nanosleep[^;]*' "$MAIN;down\*100;napping;usleep(;[^;]*nanosleep[^;]*)?"
	(($(trace-print -q raw.trace | grep -c 'prev_comm=depths') >= 100))
}

@test "a process that was running already is unwound" {
	need_slow
	start ./depths plain 100 512 60000
	wait_until is_named $! depths
	trace-record -e cpu-clock:u -F 1000 --call-graph bpf -o raw.trace -p $! -- ./depths plain 1 8 400
	whole_at_last spin "$MAIN;down\*100;plain"
}

@test "Go's stacks are whole beyond any dump" {
	need_slow
	need_tool go
	cat >deep.go <<-'END'
		package main

		var sink int

		//go:noinline
		func down(count int) {
			if count > 1 {
				down(count - 1)
			}
			for i := 0; count == 1 && i < 200_000_000; i++ {
				sink = sink*3 + 1
			}
		}

		func main() { down(1000) }
	END
	GOCACHE=${GOCACHE:-$BUILD/go-cache} CGO_ENABLED=0 go build -ldflags='-s -w' deep.go
	sample_in_kernel ./deep
	chains | grep 'down\*[0-9]*$' | tail -n 50 | sort -u |
		lines_are 'deep;root;runtime.goexit;runtime.main;main.main;main.down*1000'
	agrees_with_dumps 50
}

@test "without the privilege, it says what is missing and that dwarf works" {
	need_root
	need_command setpriv
	local without=(setpriv --bounding-set '-bpf,-sys_admin')
	one_line 2 'it needs CAP_BPF and CAP_PERFMON' "${without[@]}" trace-record --dry-run --call-graph bpf
	one_line 2 'dwarf works' "${without[@]}" trace-record --call-graph bpf -o out.trace -- touch ran
	[[ ! -e ran && ! -e out.trace ]]
}

@test "without the kernel's types, it says so" {
	need_namespaces
	one_line 2 CONFIG_DEBUG_INFO_BTF unshare --mount sh -c \
		'mount -t tmpfs none /sys/kernel/btf; trace-record --dry-run --call-graph bpf'
}

@test "wrong uses are refused" {
	one_line 2 'is not fp, dwarf[,SIZE] or bpf[,SIZE]' trace-record --call-graph bpfs -- true
	one_line 2 'at most 65528 bytes' trace-record --call-graph bpf,70000 -- true
	one_line 2 '--per-thread excludes' trace-record --per-thread --call-graph bpf -o out -- true
}

# footprint PID: its kilobytes of anonymous memory, its descriptors, and the entries of its maps.
footprint() {
	local fds=("/proc/$1/fd"/*)
	echo "$(awk '/^RssAnon/ { print $2 }' "/proc/$1/status") ${#fds[@]}" \
		"$(count-map-entries.libbpf "$1" | awk '{ all += $2 } END { print all }')"
}

# highest <FOOTPRINTS
highest() {
	awk '{ for (i = 1; i <= 3; i++) if ($i > most[i]) most[i] = $i } END { print most[1], most[2], most[3] }'
}

@test "over ten minutes of short processes and rotation, memory and maps stay flat" {
	need_slow
	need_command python3
	cat >load <<-'END'
		for ((round = 0; ; round++)); do
			./depths plain 100 512 2
			ls / >/dev/null
			((round % 30)) || python3 -c 'import json'
			echo >>rounds
			sleep 0.1
		done
	END
	start trace-record -F 999 --call-graph bpf --for 10m --switch-output 20s -o part.trace -- bash load
	local pid=$! minute memory fds entries early
	for ((minute = 1; minute <= 9; minute++)); do
		sleep 64
		footprint $pid | tee -a footprints >&3
	done
	wait $pid
	read -ra early < <(head -n 4 footprints | highest)
	read -r memory fds entries < <(highest <footprints)
	echo "# $((3 * $(wc -l <rounds))) processes, $(compgen -G 'part.*.trace' | wc -l) files" >&3

	(($(wc -l <rounds) >= 1000 && $(compgen -G 'part.*.trace' | wc -l) >= 25))
	((memory <= early[0] + 8192 && fds <= early[1] + 2))
	# Code that is seldom run is still being met, but no process leaves an entry.
	((entries > 0 && entries <= early[2] + $(wc -l <rounds) / 10))
	trace-unwind -q part.*.trace | trace-symbolize -q --names-only | list-chains | grep ';spin$' >all
	(($(grep -cE "$MAIN;down\*100;plain;spin\$" all) * 100 >= $(wc -l <all) * 99))
}
