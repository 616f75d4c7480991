#!/usr/bin/env bats
# Python's frames under trace-record --call-graph bpf: see tests/programs/calls.py.
# shellcheck disable=SC2016
load common
load live
load kernel-unwind

CALLS=$TESTS/programs/calls.py
LOOP='(;_PyEval_EvalFrameDefault[^;]*)'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	need_kernel_unwinder
}

need_debians_python() {
	[[ -x /usr/bin/python3.11 ]] || skip "python3.11 is not installed"
}

# line NAME: the number of the line of calls.py that has that comment.
line() {
	grep -n "# line: $1\$" "$CALLS" | cut -d: -f1
}

# known_chains COMMAND...: it runs calls.py, and each of its chains is found, and no other.
known_chains() {
	TRACEPIPE_BPF_DUMPS=1 trace-record -e cpu-clock:u -F 500 --call-graph bpf -o raw.trace -- "$@" "$CALLS" \
		warm_up,plain,through_c,generators,forked,coroutines,threads,deep,replaced 60
	chains calls | grep ';spin$' | grep -v warm_up |
		sed -E 's/^(first|second);.*;Thread.run;/\1;/; s/^.*;<module>/<module>/
			s/;run;Runner.*;Handle._run;/;.../; s/[a-z_]*.<locals>.//g' |
		sort -u | lines_are \
		'<module>;coroutines;...left;inner;spin' \
		'<module>;coroutines;...right;inner;spin' \
		'<module>;deep*900;spin' \
		'<module>;forked;spin' \
		'<module>;generators;relay;numbers;spin' \
		'<module>;plain;Shape.__init__;Shape.größe_形;spin' \
		'<module>;replaced;as_a;made_a;spin' \
		'<module>;replaced;as_b;made_b;spin' \
		'<module>;through_c;<lambda>;spin' \
		'first;named;first;spin' \
		'second;named;second;spin'
	chains lines | sed "s|[^;]*@$CALLS:||g" >numbers
	grep -q ";$(line module);$(line plain);$(line init);$(line method);$(line spin)\$" numbers

	# sorted() is C, so the calls before it and after it are in two turns of the loop.
	chains | grep ';through_c;.*;spin' |
		all_match "^[^;]*;root;_start;.*;PyEval_EvalCode.*$LOOP;<module>;through_c;.+$LOOP;[^;]*<lambda>;spin"
	agrees_with_dumps 10
}

# like_py_spy PYTHON: both see the same calls in a process that waits.
like_py_spy() {
	need_tool py-spy
	need_command jq
	mkfifo input
	start sh -c 'exec "$@" <input >ready' - "$1" "$CALLS" waiting
	local pid=$! feed
	exec {feed}>input
	wait_until test -s ready
	wait_until grep -q pipe "/proc/$pid/wchan"
	py-spy dump --json --full-filenames --pid $pid |
		jq -r '[.[0].frames[] | "\(.name)@\(.filename):\(.line)"] | reverse | join(";")' >expected
	record_in_kernel -e context-switches -c 1 -p $pid -- \
		sh -c 'for i in $(seq 100); do echo; sleep 0.01; done >input'
	exec {feed}>&-
	chains lines | cut -s -d';' -f3- | sed 's/waiting.<locals>.//' | grep -Fxf expected
}

@test "Debian's Python 3.11 shows its calls, each with its line and in its place" {
	need_debians_python
	known_chains /usr/bin/python3.11
}

@test "so does Python 3.12" {
	need_tool python3.12
	known_chains python3.12
}

@test "so does Python 3.13" {
	need_tool python3.13
	known_chains python3.13
}

@test "so does Python 3.14" {
	need_tool python3.14
	known_chains python3.14
}

@test "so does a libpython that a program has embedded" {
	gcc -O2 -o embed "$TESTS/programs/embed.c" -l:libpython3.11.so.1 2>/dev/null ||
		skip "libpython3.11 is not installed"
	record_in_kernel -e cpu-clock:u -F 500 -- ./embed "$CALLS" warm_up,plain 100
	chains | grep -E ";main;host;Py_BytesMain;.*$LOOP;<module>;plain;.*;Shape.größe_形;spin"
}

@test "py-spy sees the same calls in Python 3.11" {
	need_debians_python
	like_py_spy /usr/bin/python3.11
}

@test "py-spy sees the same calls in Python 3.14" {
	need_slow
	need_tool python3.14
	like_py_spy python3.14
}

@test "a sample that goes by its dump keeps its Python calls, in their place" {
	need_debians_python
	gcc -O2 -shared -fPIC -pthread -o stacks.so "$TESTS/programs/stacks.c"
	cat >foreign.py <<-END
		import ctypes, sys, time
		def call(): ctypes.CDLL("./stacks.so").realigned()
		while time.process_time() < 0.2: pass
		call()
	END
	trace-record -e cpu-clock:u -F 500 --call-graph bpf -o raw.trace -- /usr/bin/python3.11 foreign.py
	(($(list-chains <raw.trace | grep -c ';recorded;<module>;call$') > 5))
	chains | grep ';leaf$' >found
	all_match "^[^;]*;root;_start;.*$LOOP;<module>;call;.*ffi_call.*;realigned;realign;leaf\$" <found
	TRACEPIPE_TABLE_CAP=16 chains | grep ';leaf$' | diff found -
}

@test "a version that is not known gives a warning, and native frames" {
	cat >future.c <<-'END'
		const unsigned long Py_Version = 0x036300f0;
		char _PyRuntime[4096] = "xdebugpy", PyCode_Type[8] = "";
	END
	gcc -O2 -rdynamic -o depths future.c "$TESTS/programs/depths.c"
	sample_in_kernel ./depths plain 1 8 300 2>stderr
	same 1 "$(wc -l <stderr)"
	contains "$(<stderr)" "depths: cannot read the calls of this build of Python 3.99"
	chains | grep '^depths;root;_start;.*;main;down;plain;spin$'
}

@test "each instruction of a module has the line that Python gives it" {
	need_tool python3.14
	python3.14 - <<-'END'
		import argparse, types
		def write(code):
		    print(code.co_firstlineno, len(code.co_code), code.co_linetable.hex(" "), file=tables)
		    for start, end, line in code.co_lines():
		        expected.write(f"{line or 0}\n" * ((end - start) // 2))
		    for inner in code.co_consts:
		        if isinstance(inner, types.CodeType):
		            write(inner)
		with open("tables", "w") as tables, open("expected", "w") as expected:
		    write(compile(open(argparse.__file__).read(), "argparse", "exec"))
	END
	(($(wc -l <expected) > 10000))
	python-lines <tables | cmp expected -
}

@test "filters and flame graphs know a frame's language" {
	need_debians_python
	record_in_kernel -e cpu-clock:u -F 500 -- /usr/bin/python3.11 "$CALLS" warm_up,plain 100
	named | trace-filter -q --keep-frames 'language == python' | trace-fold -q |
		grep -E '^python3.11;<module>;plain;Shape.__init__;Shape.größe_形;spin [0-9]+$'
	named | trace-flame -q | grep -c 'größe_形'
}
