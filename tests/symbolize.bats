#!/usr/bin/env bats
# Names from the binaries that compilers, linkers and packagers make.
load common
load names

setup() {
	need_recording
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	[[ -z ${server:-} ]] || kill "$server"
}

split_off_debug_file() {
	objcopy --only-keep-debug prog prog.debug
	strip prog
	objcopy --add-gnu-debuglink=prog.debug prog
}

@test "gcc and clang, DWARF 4 and 5, give the known chain and its lines" {
	need_command clang jq
	local COMPILER version
	for COMPILER in gcc clang; do
		for version in 4 5; do
			build -gdwarf-$version
			profile ./prog
			name
			has_chain
			same "$NAMED $(line_of CALL_INNER) $(line_of CALL_MID)" \
				"$(commonest '.stack | "\(.[1].file) \(.[1].line) \(.[3].line)"')"
		done
	done
}

@test "lld's layout, whose offsets are not its addresses, is followed with and without PIE" {
	need_command clang ld.lld
	local pie
	for pie in -pie -no-pie; do
		COMPILER=clang build -fuse-ld=lld $pie
		profile ./prog
		name
		has_chain
	done
}

@test "a call at the end of an inlined body has its own line and callers" {
	need_command jq
	sed 's/^\tinner(n);/\tinner(n), getenv("");/' "$NAMED" >framed.c # so that leaf has a frame
	gcc -O2 -g -DRELAYS -fno-omit-frame-pointer -fno-builtin -o prog framed.c
	record perf.data --no-bpf-event -e cpu-clock:u -c 250000 -g ./prog
	name
	mostly ';main;mid;relay;leaf;inner$'
	same "$(line_of CALL_LEAF) $(line_of CALL_RELAY)" "$(commonest '.stack | "\(.[2].line) \(.[3].line)"')"
}

@test "names agree with llvm-symbolizer, and each address has one real frame" {
	need_command llvm-symbolizer python3
	build
	profile sh -c './prog 3000000; ls -lR /usr/include >/dev/null'
	name
	trace-print -q --json named.trace | "$TESTS/compare-names" -v
}

@test "the comparison with llvm-symbolizer notices a wrong line" {
	need_command llvm-symbolizer python3
	build
	profile ./prog
	name
	trace-print --json named.trace | sed "s/\"line\":$(line_of CALL_MID)\\b/\"line\":1/g" >wrong.json
	run -1 "$TESTS/compare-names" <wrong.json
	contains "$output" 'UNEXPLAINED: lines'
}

@test "the lines of code that the linker discarded do not hide those of code that it kept" {
	need_command jq
	{ cat "$NAMED" && echo 'void unused(void) {' && printf 'sink++;\n%.0s' {1..1000} && echo '}'; } >large.c
	gcc -O2 -g -pie -fPIE -ffunction-sections -Wl,--gc-sections -o prog large.c
	profile ./prog
	name
	has_chain
	same "$(line_of CALL_MID)" "$(commonest '.stack[3].line')"
}

@test "of aliases, the global one with the fewest underscores is chosen, in any order" {
	local order
	for order in '__mid_impl mid_alias' 'mid_alias __mid_impl'; do
		# shellcheck disable=SC2086 # two words
		{ cat "$NAMED" && printf 'void %s(unsigned long) __attribute__((alias("mid")));\n' $order; } >aliases.c
		gcc -O2 -g -o prog aliases.c
		profile ./prog
		name
		mostly ';main;mid_alias;leaf;inner$'
	done
}

@test "--names-only reads no DWARF" {
	build
	damage prog .debug_info
	profile ./prog
	trace-unwind perf.data | trace-symbolize --names-only 2>warnings | trace-fold >folded
	forget_losses
	mostly ';main;mid;leaf$'
	same '' "$(cat warnings)"
}

# stub_names: what we call the first byte of each stub in ./prog that objdump names.
stub_names() {
	"${OBJDUMP:-objdump}" -d prog | sed -n 's/^0*\([0-9a-f]*\) <\([a-z_][a-z_0-9]*@plt\)>:$/\1 \2/p' >expected
	grep -q ' strlen@plt' expected
	# shellcheck disable=SC2046 # a list of addresses
	same "$(cat expected)" "$(name-addresses prog $(cut -d' ' -f1 expected))"
}

@test "PLT stubs are named in the lazy, the IBT and the GOT layouts" {
	build -DCALLS_STRLEN -fno-builtin
	stub_names
	grep -q __cxa_finalize@plt expected # which is in .plt.got
	[[ $(uname -m) == x86_64 ]] || return 0
	build -DCALLS_STRLEN -fno-builtin -fcf-protection -Wl,-z,ibtplt
	readelf -S prog | grep '\.plt\.sec'
	stub_names
	profile ./prog
	name
	# Whether a sample lands in the stub depends on the processor.
	mostly ';main;mid;leaf;inner(;strlen@plt|;_*strlen[^;]*)?$'
	run -1 grep -F '[prog]' folded
}

@test "PLT stubs are named in lld's output for other architectures" {
	need_command clang ld.lld llvm-objdump
	local target
	echo 'int strlen(int), puts(int); int f(int x) { return strlen(x) + puts(x); }' >calls.c
	for target in x86_64 i386 aarch64; do
		clang -w -target $target-linux-gnu -fno-builtin -fPIC -shared -nostdlib -fuse-ld=lld -o prog calls.c
		OBJDUMP=llvm-objdump stub_names
	done
}

@test "the vDSO's functions are named from our own copy, which a pack keeps" {
	skip_if_emulated
	need_x86_64
	echo '#include <time.h>
		int main(void) { for (int i = 0; i < 20000000; i++) time(0); }' | gcc -O2 -xc - -o prog
	profile ./prog
	name
	contains "$(cat folded)" 'main;__vdso_time '
	trace-info --pack pack perf.data
	nm -D pack/.build-id/*/*/vdso | grep __vdso_time
}

@test "MiniDebugInfo gives the chain less the inlined call" {
	need_library liblzma
	need_command xz
	build -rdynamic
	objcopy --only-keep-debug prog mini
	objcopy -S -K leaf -K _start mini # main and mid are in the dynamic table
	strip prog
	xz mini
	objcopy --add-section .gnu_debugdata=mini.xz prog
	profile ./prog
	name
	mostly ';_start;.*;main;mid;leaf$'
	damage prog .gnu_debugdata 24
	name
	warned_once 'MiniDebugInfo is damaged'
}

@test "split DWARF gives inlined calls, and a warning once its file is gone" {
	need_command clang
	local COMPILER version
	for COMPILER in gcc clang; do
		for version in 4 5; do
			"$COMPILER" -O2 -g -gdwarf-$version -gsplit-dwarf -c -o prog.o "$NAMED"
			"$COMPILER" -o prog prog.o
			profile ./prog
			name
			has_chain
			rm prog.dwo
			name
			mostly ';main;mid;leaf$'
			warned_once 'prog.dwo is gone'
		done
	done
}

@test "what dwz has moved to a shared file is found, and never taken from another build" {
	need_command dwz
	build
	cp prog twin
	dwz -m shared.debug -M "$PWD/shared.debug" prog twin
	profile ./prog
	name
	has_chain
	put shared.debug elsewhere/any-name
	cp twin shared.debug
	name
	mostly ';main;mid;leaf$'
	warned_once 'shared.debug: not found'
	name --debug-dir elsewhere
	has_chain
}

@test "a debug link is followed beside the binary, in .debug and under --debug-dir" {
	local id
	for id in sha1 none; do
		build -gz -Wl,--build-id=$id
		split_off_debug_file
		profile ./prog
		name
		has_chain
		put prog.debug .debug/prog.debug
		name
		has_chain
		put .debug/prog.debug "debug$PWD/prog.debug"
		name --debug-dir /nonexistent:debug
		has_chain
	done
}

@test "a debug link to another build gives no names, by build ID or else by checksum" {
	local id
	for id in sha1 none; do
		build -Wl,--build-id=$id
		split_off_debug_file
		profile ./prog
		gcc -O2 -g -Dleaf=impostor -Wl,--build-id=$id -o prog.debug "$NAMED"
		name
		mostly ';\[prog\];\[prog\];\[prog\]$'
		warned_once 'debug file is of another build'
	done
}

@test "sections compressed with zlib, in the GNU way, or with zstd are read" {
	local method
	build
	profile ./prog
	mv prog plain
	for method in zlib zlib-gnu zstd; do
		objcopy --compress-debug-sections=$method plain prog || skip "objcopy lacks $method"
		name
		has_chain
	done
}

@test "a debug file is found in a build-ID folder" {
	build
	split_off_debug_file
	profile ./prog
	put prog.debug "debug/$(id_path prog).debug"
	name
	mostly ';\[prog\]$'
	TRACEPIPE_DEBUG_DIR=debug name
	has_chain
}

@test "perf's own cache supplies a binary that has been rebuilt" {
	build
	profile ./prog
	HOME=$PWD perf buildid-cache --add prog
	build -Dleaf=impostor
	HOME=$PWD name
	has_chain
	name --buildid-dir .debug
	has_chain
}

@test "debuginfod supplies the binary and its debug file" {
	need_library libdebuginfod
	need_command debuginfod curl python3
	build
	split_off_debug_file
	profile ./prog
	local id port
	id=$(build_id prog)
	port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
	mkdir served && mv prog prog.debug served
	debuginfod -d :memory: -p "$port" -F served >server.log 2>&1 3>&- &
	server=$!
	export no_proxy=127.0.0.1 DEBUGINFOD_CACHE_PATH=$PWD/cache
	wait_until curl -sfo /dev/null "http://127.0.0.1:$port/buildid/$id/debuginfo"
	wait_until curl -sfo /dev/null "http://127.0.0.1:$port/buildid/$id/executable"
	name
	contains "$(cat warnings)" 'prog: not found'
	DEBUGINFOD_URLS=http://127.0.0.1:$port name
	has_chain
	kill "$server" && wait "$server"
	server=
	DEBUGINFOD_URLS=http://127.0.0.1:$port DEBUGINFOD_CACHE_PATH=$PWD/empty name
	contains "$(cat warnings)" 'DEBUGINFOD_URLS: cannot ask the servers'
}

@test "a file that is too large for debuginfod's limit does not keep the next from being asked for" {
	gcc -O2 -g -Dmid=large_mid -o prog "$NAMED"
	sample_at large_mid
	truncate -s 200000 prog
	serve prog executable
	mv perf.data large.data
	build
	sample_at mid
	serve prog executable
	rm prog
	export ASAN_OPTIONS=detect_leaks=0 # the client leaves files open when it gives up
	DEBUGINFOD_MAXSIZE=100000 trace-symbolize large.data perf.data 2>warnings | trace-fold -q >folded
	same '[prog] mid' "$(sed 's/.*;//; s/ .*//' folded | xargs)"
	contains "$(cat warnings)" 'over DEBUGINFOD_MAXSIZE'
}

@test "a server that has only the debug file names a binary that is gone" {
	build
	sample_at mid
	objcopy --only-keep-debug prog prog.debug
	serve prog.debug debuginfo
	rm prog prog.debug
	same mid "$(leaves_of --strict)"
}

@test "an address filter finds its symbols in MiniDebugInfo, and in a pack" {
	need_library liblzma
	need_command xz
	build -o whole
	objcopy --only-keep-debug whole mini
	objcopy -S -K leaf -K mid mini
	xz mini
	objcopy -S --add-section .gnu_debugdata=mini.xz whole prog
	SYMBOLS=whole sample_at leaf mid main
	kept() {
		trace-filter --strict --addr-filter 'filter mid @ /prog' "$@" perf.data |
			trace-symbolize "$@" | trace-fold | sed 's/.*;//; s/ .*//' | xargs
	}
	same mid "$(kept --symfs .)"
	trace-info -q --symfs . --pack pack perf.data
	rm prog
	same mid "$(kept --buildid-dir pack)"
	build -Dleaf=impostor -O0
	same mid "$(kept --buildid-dir pack --symfs .)"
	run -1 trace-filter --strict --addr-filter 'filter absent @ /prog' --buildid-dir pack -o out perf.data
	contains "$output" "has no symbol 'absent'"
}

@test "Rust's names, inlined ones too, are demangled in both manglings" {
	need_rustc
	need_library libiberty
	local mangling
	for mangling in '' -Csymbol-mangling-version=v0; do
		rustc -O -g $mangling -o prog "$TESTS/programs/named.rs"
		profile ./prog
		name
		mostly ';named::main;named::mid;named::leaf;named::inner(;|$)'
	done
}

@test "C++ names are demangled, without their parameters" {
	need_command g++
	need_library libiberty
	sed 's/^static volatile/namespace app { &/; s/^int main/} using app::mid, app::sink; &/' "$NAMED" >named.cc
	g++ -O2 -g -w -o prog named.cc
	profile ./prog
	name
	mostly ';main;app::mid;app::leaf;(app::)?inner$'
}

@test "a rebuilt binary gives no names, whether its build ID or its inode tells" {
	local how
	for how in profile profile_to_pipe; do
		build
		$how ./prog
		name
		has_chain
		ln -f prog old # or the new file could get the same inode
		rm prog
		build -Dleaf=impostor
		name
		run -1 grep impostor folded
		mostly ';\[truncated\];\[prog\]$'
		contains "$(cat warnings)" 'prog: not the build that was recorded'
		run -1 trace-symbolize --strict -o out perf.data
	done
}

@test "a program that is replaced during the recording does not get its successor's names" {
	skip_if_emulated
	gcc -O2 -g -o old "$NAMED"
	gcc -O2 -g -Dleaf=successor -o new "$NAMED"
	cp old prog && cp new next
	profile sh -c './prog; mv next prog; ./prog'
	names_are_of_one_run() {
		name
		local share
		share=$(share_matching ';successor;inner$' <folded)
		((share > 10 && share < 90 && share + $(share_matching ';\[prog\]$' <folded) > 80))
		contains "$(cat warnings)" 'prog: not the build that was recorded'
	}
	names_are_of_one_run
	touch prog # so that only the recording can tell
	names_are_of_one_run

	[[ $(stat -c %W perf.data) != 0 ]] || skip "this file system does not tell when a file was made"
	cp old prog && cp new next && rm perf.data
	profile sh -c './prog; mv next prog; sleep 0.1'
	name
	mostly ';\[prog\]$'
}

@test "a new file with the old one's inode is told by its generation" {
	build
	local inode
	inode=$(stat -c %i prog)
	lsattr -v prog >/dev/null 2>&1 || skip "this file system does not tell generations"
	gcc -O2 -g -Dleaf=impostor -o other "$NAMED"
	profile_to_pipe ./prog
	rm prog && cp other prog
	[[ $(stat -c %i prog) == "$inode" ]] || skip "the inode was not used again"
	name
	run -1 grep impostor folded
	contains "$(cat warnings)" 'prog: not the build that was recorded'
}

@test "a binary that was replaced while it ran is read from its process, or else from its copy" {
	skip_if_emulated
	build
	./prog 99999999999 running 3>&- &
	server=$!
	wait_until test -e running
	cp prog copy && mv copy prog
	profile -p "$server" sleep 0.3
	mv prog copy
	name
	has_chain
	kill "$server" && wait "$server" || server=
	mv copy prog
	name
	mostly ';_start;.*;main;mid;leaf;inner$'
}

@test "a binary whose container has gone is found by build ID under any root, or listed" {
	mkdir container && (cd container && build)
	profile container/prog
	put container/prog image/some/layer/renamed
	name
	contains "$(cat warnings)" 'container/prog: not found'
	contains "$(trace-info -q --build-ids perf.data)" "missing     $PWD/container/prog"
	local option
	for option in --symfs --debug-dir --buildid-dir; do
		name $option image
		mostly ';main;mid;leaf;inner$'
	done
}

@test "a damaged file costs its own names and one warning" {
	build -gz
	profile ./prog
	trace-unwind perf.data >unwound
	cp prog good
	check() {
		trace-symbolize unwound 2>warnings | trace-fold -q >folded
		forget_losses
		mostly "__libc_start_main.*;$1\$"
		warned_once "$2"
	}
	damage prog .debug_info 24
	check 'main;mid;leaf' 'DWARF is damaged'
	objcopy --decompress-debug-sections good prog && damage prog .debug_info
	check 'main;mid;leaf' 'DWARF is damaged'
	objcopy --decompress-debug-sections good prog && damage prog .debug_line
	check 'main;mid;leaf;inner' 'DWARF is damaged'
	head -c 5000 good >prog
	check '\[prog\]' 'cut or damaged'
	echo text >prog
	check '\[prog\]' 'not an ELF file'
}

@test "a pack gives the same result once the files have gone" {
	need_command dwz
	mkdir gone && cd gone
	gcc -O2 -g -gsplit-dwarf -o "$PWD/split" "$NAMED"
	build -Wl,--build-id=none && split_off_debug_file
	gcc -O2 -g -Dmid=shared_mid -o one "$NAMED" && cp one two && dwz -m "$PWD/shared.debug" one two
	cd ..
	local how
	for how in profile profile_to_pipe; do
		$how sh -c 'gone/split; gone/prog; gone/one'
		name
		mostly 'mid;leaf;inner$'
		mv folded expected
		trace-info --pack "pack-$how" --json perf.data >summary
		contains "$(cat summary)" "\"packed_files\":$(find "pack-$how" -type f | wc -l),"
		mv gone away
		name --buildid-dir "pack-$how" --symfs /nonexistent
		same '' "$(cat warnings)"
		cmp expected folded
		mv away gone
	done
}

@test "a pack that cannot be written is an error" {
	build
	profile ./prog
	run -2 trace-info --pack prog/pack perf.data
	contains "$output" 'prog/pack: Not a directory'
}

@test "a comm with spaces, brackets, a semicolon and a newline stays on its line" {
	need_command jq
	local comm=$'a [b] ;\nc'
	build -o "$comm"
	profile "./$comm"
	name
	contains "$(cat folded)" 'a [b] \x3b\nc;_start;'
	run -1 grep -v '^a .* [0-9]*$' folded
	same "$comm" "$(commonest .comm)"
	same "$(trace-print -q --json named.trace | grep -c '"type":"sample"')" \
		"$(trace-print -q -F comm,tid named.trace | wc -l)"
}

@test "frequent resets change no name" {
	build
	profile sh -c './prog; ls -lR /usr/include >/dev/null'
	name
	mv folded expected
	TRACEPIPE_TABLE_CAP=16 name
	cmp expected folded
}
