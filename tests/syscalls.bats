#!/usr/bin/env bats
# trace-record --syscalls and trace-syscalls, on tests/programs/calls.c and on perf's recordings.
load common
load live
load recordings

setup_file() {
	gcc -O2 -static -pthread -o "$BATS_FILE_TMPDIR/calls" "$TESTS/programs/calls.c"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	ln -s "$BATS_FILE_TMPDIR/calls" .
}

# trace MODE...: makes out.trace.
trace() {
	need_bpf
	trace-record --syscalls -o out.trace -- ./calls "$@"
}

# calls OPTION...: the lines of out.trace, from the name of the call on.
calls() {
	trace-syscalls "$@" out.trace | sed -E 's|^[^/]*/[0-9]+ ||'
}

# pick FILTER OPTION...
pick() {
	trace-syscalls --json "${@:2}" out.trace | jq -r "$1" | paste -sd ' '
}

@test "calls, paths and results are strace's" {
	need_command strace
	trace files
	strace -o strace.txt ./calls files
	# Addresses and thread IDs differ between runs.
	sed -E '/^\+\+\+/d; s/\(.*\) += / /; s/ \(.*//; s/^(brk|set_tid_address) .*/\1/' strace.txt >expected
	calls | sed -E 's/\(.*\) = / /; s/ \(.*//; s/^(brk|set_tid_address) .*/\1/' | diff expected -
	(($(wc -l <expected) > 20))
	strace -o strace.txt -s 99 -e %file ./calls files
	diff <(grep -oE '"([^"\\]|\\.)*"' strace.txt) \
		<(calls -e %file | sed 's/<[^>]*>//g; s/\\x22/\\"/g' | grep -oE '"([^"\\]|\\.)*"')
}

@test "arguments have names, flags, strings and the paths of descriptors" {
	trace files
	run -0 calls
	contains "$output" 'mkdir(pathname: "folder", mode: 0750) = 0'
	contains "$output" '<folder>, filename: "a \x22b\x22\n", flags: O_RDWR|O_CREAT|O_CLOEXEC, mode: 0640) = '
	contains "$output" 'buf: "01234567890123456789012345678901"..., count: 40) = 40'
	contains "$output" 'pread64(fd: 9<folder/a "b"\n>, buf: "3456", count: 4, pos: 3) = 4'
	contains "$output" 'filename: "missing", flags: O_RDONLY) = -1 ENOENT (No such file or directory)'
	contains "$output" 'exit_group(error_code: 0) = ?'
	# The pipe has the numbers that the files had.
	same "null" "$(pick 'select(.args.buf == "x").paths')"
	same '["buf"]' "$(pick 'select(.args.count == 40).cut | tojson')"
	same "name pid tid comm time duration args ret errno" "$(pick 'keys_unsorted[]' --failure -e openat)"
}

@test "a 32-bit program gets its own numbers, registers and 64-bit offsets" {
	need_bpf
	rm calls
	gcc -m32 -O2 -static -pthread -D_FILE_OFFSET_BITS=64 -o calls "$TESTS/programs/calls.c" 2>/dev/null &&
		./calls nothing || skip "cannot build or run 32-bit programs"
	trace files
	same "4294967297 3" "$(pick .args.pos -e pread64)"
	same "execve 0" "$(pick '.name, .ret' -e execve)"
	same ENOENT "$(pick .errno --failure -e openat)"
}

@test "socket addresses are copied on the way in and on the way out" {
	trace sockets
	same "AF_UNIX socket AF_INET 127.0.0.1:0" "$(pick .args.umyaddr -e bind)"
	[[ $(pick .args.usockaddr -e getsockname) =~ ^AF_INET\ 127.0.0.1:[1-9][0-9]*$ ]]
	same "socket socket bind listen socket connect bind getsockname" "$(pick .name -e %network)"
	contains "$(calls)" "socket(family: AF_UNIX, type: SOCK_STREAM|SOCK_CLOEXEC, protocol: 0)"
}

@test "strings on pages that were not in memory are copied at the exit, even of an exec" {
	trace cold
	same /cold/path "$(pick .args.filename -e access)"
	same "./calls ./calls cold ./calls calls nothing" "$(pick '.args | .filename, .argv[]' -e execve)"
}

@test "an interrupted call says so, and --duration finds it" {
	trace signal
	contains "$(calls -e read --duration 1us)" "= ? ERESTARTSYS (interrupted)"
	calls --duration 1h | diff /dev/null -
}

@test "an exec by another thread is one call" {
	trace threads
	same "true 0 false 0" "$(pick '.tid == .pid, .ret' -e execve)"
}

@test "a number with no name is printed as such" {
	trace unknown
	contains "$(calls --failure)" "syscall_999(arg0: 0x1, arg1: 0x2, arg2: 0x3, arg3: 0x4, arg4: 0x5, arg5: 0x6) = -1 ENOSYS"
}

@test "the kernel passes only the chosen calls, of the target and its children" {
	need_bpf
	start ./calls forever
	trace-record --syscalls='getppid,un*' -o out.trace -- sh -c './calls many 3; ./calls files; :'
	same "getppid getppid getppid unlink unlink" "$(pick 'select(.comm == "calls").name')"
	pick 'select(.comm != "calls" and .comm != "sh")' | lines_are ""
}

@test "without close among the calls, descriptors get no paths" {
	need_bpf
	trace-record --syscalls=openat,write -o out.trace -- ./calls files
	same "null null" "$(pick .paths -e write)"
}

@test "-p leaves out --filter-pids and its own pipeline, and a call at the end is unfinished" {
	need_bpf
	local shown hidden
	start ./calls forever && shown=$!
	start ./calls forever && hidden=$!
	mkfifo pipe
	start dd if=pipe of=out.trace bs=1 status=none
	{
		wait_until test -p "/proc/$!/fd/0"
		trace-record --syscalls -p "$shown,$hidden,$!" --filter-pids "$hidden" --for 500ms
	} >pipe
	wait $!
	same "$shown" "$(trace-syscalls --json out.trace | jq .pid | sort -u)"
	trace-record --syscalls --for 1s -o out.trace -- sleep 1000
	contains "$(calls | tail -n 1)" "= ? (unfinished)"
}

@test "it works inside a PID namespace, with that namespace's numbers" {
	need_bpf
	need_namespaces
	ASAN_OPTIONS=detect_leaks=0 unshare --pid --fork trace-record --syscalls -o out.trace -- ./calls cold
	same "2 3" "$(pick .pid -e execve)"
}

@test "the summary counts calls and errors, and its times are those of the lines" {
	trace many 1000
	same "1000 0" "$(pick '.count, .errors' -s -e getppid)"
	trace-syscalls --json -e getppid out.trace | jq .duration | sort -n >durations
	same "$(jq -s 'add, min, max' durations | xargs)" "$(pick '.total, .min, .max' -s -e getppid)"
	same true "$(pick "(.p90 / $(sed -n 900p durations) - 1 | fabs) <= 0.01" -s -e getppid)"
	contains "$(trace-syscalls -s out.trace)" "1,000"
}

@test "-e takes globs, classes and exclusions, and suggests the nearest name" {
	trace files
	same "mkdir rmdir" "$(pick .name -e '*dir')"
	same "execve exit_group" "$(pick .name -e %process)"
	same "exit_group" "$(pick .name -e 'process,!execve')"
	pick 'select(.name == "close" or .name == "brk")' -e '!close,brk' | lines_are ""
	one_line 2 "did you mean openat" trace-syscalls -e opneat out.trace
	one_line 2 "there are: %file" trace-syscalls -e %files out.trace
	one_line 2 "did you mean openat" trace-record --syscalls=opneat -- true
}

@test "resets change nothing, and a cut stream gives its lines but no summary" {
	need_bpf
	TRACEPIPE_TABLE_CAP=16 trace-record --syscalls -o out.trace -- sh -c './calls cold; ./calls files'
	TRACEPIPE_TABLE_CAP=16 trace-syscalls out.trace | cmp - <(trace-syscalls out.trace)
	head -c -20 out.trace >cut.trace
	run -3 trace-syscalls cut.trace
	contains "$output" mkdir
	one_line 3 "cut" trace-syscalls -s cut.trace
}

@test "perf's raw_syscalls and syscalls recordings give the same calls" {
	need_recording
	need_namespaces
	trace files
	with_tracefs perf record -q -N -e 'raw_syscalls:*' -o raw.data ./calls files
	with_tracefs perf record -q -N -e 'syscalls:sys_*_pread64,syscalls:sys_*_openat' -o each.data ./calls files
	same "$(pick .name)" "$(trace-syscalls --json raw.data | jq -r .name | xargs)"
	local fields='[.name, .args.flags, .args.pos, .errno] | tojson'
	same "$(pick "$fields" -e pread64,openat)" "$(trace-syscalls --json each.data | jq -r "$fields" | paste -sd ' ')"
}

@test "an arm64 recording has the calls and durations that perf trace printed there" {
	lab_recordings
	local pattern='s/.*\( *([0-9.]+) ms\):? [^ ]+ ([a-z_0-9]+)\(.*/\1 \2/p'
	sed -nE "$pattern" arm64/syscalls.trace.txt >expected
	(($(wc -l <expected) > 15))
	trace-syscalls arm64/syscalls.data | sed -nE "$pattern" | diff expected -
}

@test "a 32-bit program in an x86-64 recording has i386's numbers" {
	lab_recordings
	cp i386/syscalls.data out.trace
	same "3 3 3 3 3" "$(pick .ret -e write)"
	same "O_WRONLY null O_RDONLY ENOENT" "$(pick '.args.flags, .errno' -e openat)"
}

@test "a recording without system calls says how to make one" {
	one_line 2 "trace-record --syscalls" trace-syscalls "$DEMO/perf.data.zst"
}

@test "the table has the numbers of this machine's kernel headers" {
	need_x86_64
	gcc -E -dM -include asm/unistd.h - </dev/null | sed -nE 's/^#define __NR_(\w+) ([0-9]+)$/\2 \1/p' | sort >expected
	(($(wc -l <expected) > 300))
	sort "$TOP/arch/x86_64/syscalls.tbl" | comm -13 - expected | diff /dev/null -
}

@test "the update script adds a kernel tree's calls, by ABI, and keeps the others" {
	local table
	mkdir -p top/contrib
	cp -r "$TOP/arch" top
	cp "$TOP/contrib/update-syscalls" top/contrib
	for table in arch/x86/entry/syscalls/syscall_{32,64}.tbl scripts/syscall.tbl arch/arm/tools/syscall.tbl \
		arch/s390/kernel/syscalls/syscall.tbl; do
		mkdir -p "linux/${table%/*}"
		printf '# A comment\n900\tcommon\tnovel\tsys_novel\n901\tx32\tother\n' >"linux/$table"
	done
	top/contrib/update-syscalls linux
	same "> 900 novel" "$(diff {"$TOP",top}/arch/x86_64/syscalls.tbl | grep '^[<>]')"
}
