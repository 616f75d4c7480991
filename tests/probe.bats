#!/usr/bin/env bats
# trace-probe without privileges: definitions, lines, variables, functions and refusals.
# shellcheck disable=SC2016
load common
load probe

# address_of FILE SYMBOL: by nm. In our programs, code has the same address and file offset.
address_of() {
	printf '0x%x' "0x$(nm "$1" | awk -v name="$2" '$3 == name { print $1 }')"
}

# values ARGUMENT...: the arguments of each definition.
values() {
	trace-probe "$@" | cut -d' ' -f3-
}

# foreign TARGET OUTPUT FLAG...: a tiny program for any architecture.
foreign() {
	need_command clang ld.lld
	cat >tiny.c <<-'C'
		struct s { char c; long n; } global;
		static int hits;
		__attribute__((noinline)) long f(int a, struct s *p) { return a + p->n + hits++; }
		void _stext(void) { f(hits, &global); }
	C
	clang --target="$1" -g -O2 -fno-pic -nostdlib -static -fuse-ld=lld -Wl,-e,_stext -w tiny.c -o "${@:2}"
}

@test "an entry, an offset, a return and a chosen name are written as tracefs takes them" {
	built gcc -O2
	local at
	at=$(address_of probed handle)
	run -0 trace-probe -x probed -D handle -D 'mine:own=handle+1' -D 'handle%return $retval'
	same "p:probe_probed/handle $PWD/probed:$at" "${lines[0]}"
	same "p:mine/own $PWD/probed:$(printf 0x%x $((at + 1)))" "${lines[1]}"
	same "r:probe_probed/handle__return $PWD/probed:$at \$retval" "${lines[2]}"
}

@test "a program that is not position-independent is probed at a file offset" {
	built gcc -O2 -no-pie
	same "$(objdump -dF probed | sed -n 's/.*<handle> (File Offset: \(.*\)):$/\1/p')" \
		"$(trace-probe -x probed -D handle | sed 's/.*://')"
}

@test "members, indexes, bit fields and casts follow the ABI's layout" {
	need_x86_64
	built gcc -O2
	same 'id=+0(%di):s32 name=+0(+8(%di)):string high=+16(%di):b5@3/32 grid=+72(%di):s64' \
		"$(values -x probed -D 'handle req->id req->name:string req->high req->inner.grid[1][1]')"
	same 'byte=+88(%di):x8 n=+0(+96(%di)):x32 factor=%si:u32 %ax +8(%sp):s16[2] %si' \
		"$(values -x probed -D 'handle req->byte n=req->next->id:x32 factor:u %ax $stack1:s16[2] $arg2')"
	# The first has its place in a frame that is not there yet, and the second shares a register.
	same 'value=%di:s32 second=%si:b32@32/64' "$(values -x probed -D 'escapes value pair.second')"
}

@test "a line is the same place by function, by file and by pattern, and addr2line agrees" {
	local line flags places
	line=$(line_of 'fflush(stdout)')
	for flags in 'gcc -O0' 'gcc -O2' 'clang -O0' 'clang -O2'; do
		# shellcheck disable=SC2086
		built $flags
		places=$(trace-probe -x probed -D "handle@probed.c:$((line - $(line_of 'int handle(')))" \
			-D "programs/probed.c:$line" -D 'handle;fflush(*' -D 'probed.c;*fflush(stdout)*' |
			sed 's/.*://' | sort -u)
		same "$SOURCE:$line" "$(addr2line -e probed "$places" | cut -d' ' -f1)"
	done
}

@test "globs match functions, and every inlined copy is probed unless --no-inlines" {
	built gcc -O2
	same $'halve\nhandle' "$(trace-probe -x probed -D 'ha[ln]*' | sed 's/.*\/\(.*\) .*/\1/' | sort)"
	same 2 "$(trace-probe -x probed -D add | wc -l)"
	refused 'exists only inlined' -x probed --no-inlines -D add
	refused 'no return to probe' -x probed -D 'add%return'
	refused 'stands for 2 places' -x probed --max-probes 1 -D add
}

@test "every clone is probed, with or without debug information" {
	echo 'static __attribute__((noinline)) int g(int a, int b) { return a * b + __builtin_printf("%d", b); }
		int main(int n, char **v) { return g(n, 3) + g(n + 1, 3); }' >clone.c
	local debug
	for debug in -g -g0; do
		gcc -O3 $debug clone.c -o clone
		contains "$(trace-probe -x clone -D g)" "/g $PWD/clone:$(address_of clone g.constprop.0)"
	done
}

@test "C++ names may be qualified, and every overload and instantiation is probed" {
	need_command g++ clang++
	need_library libiberty
	local compiler
	for compiler in 'g++ -g' 'clang++ -g' g++; do
		$compiler -O1 "$TESTS/programs/probed.cc" -o cc
		same "$(address_of cc _ZN2ns1K1fEi) $(address_of cc _ZN2ns1K1fEPKcRKNS_4BaseE)" \
			"$(trace-probe -x cc -D ns::K::f | sed 's/.*://' | xargs)"
		same '2 3 2 1 1' "$(for name in K::f f ns::twice 'twice<long>' ns::hidden; do
			trace-probe -x cc -D "$name" | wc -l
		done | xargs)"
	done
}

@test "Rust names may be qualified, also through a trait" {
	need_rustc
	need_library libiberty
	echo 'mod m { pub struct S; pub trait T { fn go(&self, n: u32); }
		impl T for S { fn go(&self, n: u32) { std::hint::black_box(n); } } }
		fn main() { m::T::go(&m::S, 4) }' >r.rs
	rustc -g r.rs
	contains "$(values -x r -D 'r::m::S::go n')" n=
}

@test "an absolute address needs no symbols, and may be 0" {
	built gcc -O2
	strip probed
	same "p:probe_probed/abs_0 $PWD/probed:0x0
r:probe_probed/abs_1040__return $PWD/probed:0x1040" "$(trace-probe -x probed -D 0x0 -D 0x1040%return)"
	same 'p:probe/abs_ffffffff811e6615 0xffffffff811e6615' \
		"$(trace-probe --kallsyms /dev/null -D 0xffffffff811e6615)"
	refused 'has only' -x probed -D 0x7fffffff
}

@test "a marker is at the address that readelf gives, with its semaphore and operands" {
	built gcc -O2
	local at
	at=$(readelf -n probed | sed -n 's/.*Location: \([^,]*\),.*/\1/p')
	run -0 trace-probe -x probed -D %sold
	[[ $output == "p:sdt_shop/sold $PWD/probed:$(printf 0x%x "$at")(0x"*") arg1=%"*":s32 arg2=%"*":u64" ]]
	same "$output" "$(trace-probe -x probed -D sdt_shop:sold)"
	same %shop:sold "$(trace-probe -x probed -F '%*')"
}

@test "programs for arm64 and i386 resolve by their own calling conventions" {
	foreign aarch64-linux-gnu arm64
	same 'a=%x0:s32 n=+8(%x1):s64 %x1' "$(values -x arm64 -D 'f a p->n $arg2')"
	foreign i386-linux-gnu i386
	same 'a=+4(%sp):s32 n=+4(+8(%sp)):s32' "$(values -x i386 -D 'f a p->n')"
	refused 'no such register: arm64 has %x0' -x arm64 -D 'f %ax'
}

@test "in a vmlinux or a module, places and globals are relative to symbols" {
	foreign x86_64-linux-gnu vmlinux
	same 'p:probe/f f+0 a=%di:s32 n=@global+8:s64' "$(trace-probe -k vmlinux -D 'f a global.n')"
	clang --target=x86_64-linux-gnu -g -O2 -c tiny.c -o my-module.ko
	same 'p:probe/f my_module:f+3 hits=@hits+0:s32 n=@global+8:s64' \
		"$(trace-probe -m ./my-module.ko -D 'f+3 hits global.n')"
}

@test "without a vmlinux, kallsyms names the functions, and namesakes count from _text" {
	printf '%s\n' 'ffffffff81000000 T _text' 'ffffffff81000100 t twin' 'ffffffff81000200 T vfs_read' \
		'ffffffff81000300 t twin' 'ffffffff81000400 D data' $'ffffffffc0000000 t inside\t[mod]' >kallsyms
	export TRACEPIPE_KALLSYMS=kallsyms
	same 'vfs_read+4 _text+256 _text+768' "$(trace-probe -D vfs_read+4 -D twin | cut -d' ' -f2 | xargs)"
	same 'p:probe/inside mod:inside+0' "$(trace-probe -m mod -D inside)"
	same $'twin\nvfs_read' "$(trace-probe -F)"
}

@test "-L numbers the lines that have code, from the start of the function" {
	built gcc -O0
	run -0 trace-probe -x probed -L handle
	same "<handle@$SOURCE:0>" "${lines[0]}"
	contains "$output" $'      2  \tint product = req->id * factor;\n         \n'
	same '}' "${lines[-1]##* }"
	local line
	line=$(line_of 'fflush(stdout)')
	same "$(printf '<%s:%d>\n%7d  \tfflush(stdout);' "$SOURCE" "$line" "$line")" \
		"$(trace-probe -x probed -L "probed.c:$line+1")"
}

@test "sources that have moved are found under --source, also with CRLF and a byte-order mark" {
	mkdir old new
	cp "$SOURCE" old
	gcc -g -pthread old/probed.c -o probed
	trace-probe -x probed -L probed.c >expected
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' old/probed.c; } >new/probed.c
	rm -r old
	refused --source -x probed -L probed.c
	trace-probe -x probed --source new -L probed.c | cmp expected
}

@test "-V lists what can be read, and --range where the rest can" {
	need_x86_64
	built gcc -O2
	same $'Available variables at handle\n\t@<handle+0>\n\t\tstruct request*\treq\n\t\tint\tfactor' \
		"$(trace-probe -x probed -V handle)"
	contains "$(trace-probe -x probed -V handle --externs --filter 'st*')" $'>\n\t\tshort int[3]\tsteps'
	run -0 trace-probe -x probed -V handle --range
	contains "$output" $'[VAL]\tint\tfactor\t@<handle+[0-'
	[[ $output =~ \[INV\].int.product.@\<handle\+\[([0-9]+)- ]]
	local start=${BASH_REMATCH[1]}
	refused "optimized out; it is available at handle+[$start-" -x probed -D 'handle product'
	contains "$(values -x probed -D "handle+$start product")" product=
}

@test "-F lists functions and no data, by a rule" {
	built gcc -O2
	same $'halve\nmany' "$(trace-probe -x probed -F --filter '(ha* | ma* | total) & !handle & !main')"
	refused 'a ) is missing' -x probed -F --filter '(ha*'
}

@test "separate, compressed and split debug information give the same definitions" {
	local probe='handle req->id factor' expected
	built gcc -O2
	expected=$(values -x probed -D "$probe")
	objcopy --only-keep-debug --compress-debug-sections probed probed.debug
	objcopy --strip-all --add-gnu-debuglink=probed.debug probed
	same "$expected" "$(values -x probed -D "$probe")"
	gcc -g -O2 -pthread -gsplit-dwarf "$SOURCE" -o split
	same "$expected" "$(values -x split -D "$probe")"
	gcc -g -O2 -pthread -flto -rdynamic "$SOURCE" -o lto
	contains "$(values -x lto -D "$probe")" "$expected"
}

@test "a failure names its reason" {
	built gcc -O2
	refused 'No such file' -x ./absent -D main
	refused 'not an ELF file' -x "$SOURCE" -D main
	refused "did you mean 'handle'" -x probed -D hnadle
	refused "no such member 'di': request has id, name, low," -x probed -D 'handle req->di'
	refused 'which has: req, factor, product' -x probed -D 'handle nothing'
	refused 'write ->id' -x probed -D 'handle req.id'
	refused 'only 3 items' -x probed -D 'handle steps[3]'
	refused 'floating-point' -x probed -D 'halve real'
	refused 'only a %return probe' -x probed -D 'handle $retval'
	refused 'gone at the return' -x probed -D 'handle%return factor'
	refused 'no code of its own' -x probed -D probed.c:1
	refused 'bytes of code' -x probed -D handle+100000
	refused 'a type is' -x probed -D 'handle factor:s33'
	refused 'say what to do' -x probed handle

	gcc -g -O0 -pthread "$SOURCE" -o probed.debug
	objcopy --strip-debug probed bare
	refused 'no debug information' -x bare -D 'handle factor'
	objcopy --add-gnu-debuglink=probed.debug bare
	refused 'mismatching build ID' -x bare -D 'handle factor'
}

@test "a probe that would break the program is refused" {
	need_x86_64
	need_library libzydis
	built gcc -O0
	# The frame is set up by instructions of one and three bytes, after an endbr64 or not.
	local start=0
	objdump -d --disassemble=tick probed | grep -q endbr64 && start=4
	run -0 trace-probe -x probed --dry-run --add tick+$((start + 1))
	refused 'inside an instruction' -x probed --dry-run --add tick+$((start + 2))
	objcopy --add-section .go.buildinfo="$SOURCE" probed
	refused 'crashes a Go program' -x probed --dry-run --add tick%return
}

@test "--target-ns reaches a file through the root of a process" {
	built gcc -O2
	contains "$(trace-probe --target-ns $$ -x "$PWD/probed" -D tick)" " /proc/$$/root$PWD/probed:0x"
}

@test "a vmlinux that is not running cannot be added to" {
	[[ -r /sys/kernel/notes ]] || skip "the kernel does not give its build ID"
	foreign x86_64-linux-gnu vmlinux -Wl,--build-id
	refused 'mismatching build ID' -k vmlinux --dry-run --add f
}

@test "-D agrees with perf probe on gcc and clang, -O0 and -O2, DWARF 4 and 5" {
	need_command perf
	need_x86_64
	local flags
	for flags in {gcc,clang}\ -O{0,2}\ -gdwarf-{4,5}; do
		# shellcheck disable=SC2086
		built $flags
		"$TESTS/compare-probes" probed handle many escapes following tick >>kinds
	done
	(($(awk '$2 == "same" { n += $1 } END { print n }' kinds) >= 20))
}

@test "-D agrees with perf probe on the C library" {
	need_command perf
	local libc id
	libc=$(ldd /bin/sh | awk '/libc\.so/ { print $3 }')
	id=$(readelf -n "$libc" | awk '/Build ID/ { print $3 }')
	[[ -e /usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug ]] || skip "libc6-dbg is not installed"
	contains "$("$TESTS/compare-probes" "$libc" malloc qsort_r strtol getenv)" same
}

@test "a library's name stands for the file that the dynamic linker would load" {
	local folder
	for folder in by-variable by-run-path; do
		mkdir $folder
		echo 'int work(void) { return 0; }' | gcc -shared -fPIC -xc - -o $folder/libwork.so
	done
	echo 'int work(void), pause(void); int main(int n) { return n > 1 ? pause() : work(); }' |
		gcc -w -xc - -o prog -Lby-run-path -lwork -Wl,--disable-new-dtags,-rpath,'$ORIGIN/by-run-path'
	export LD_LIBRARY_PATH=$PWD/by-variable
	contains "$(trace-probe -x libwork.so -D work)" " $PWD/by-variable/libwork.so:"
	refused "$PWD/by-run-path/libwork.so has no function" -x libwork.so absent -- ./prog
	./prog wait 3>&- &
	local pid=$! answer
	wait_until grep -q libwork "/proc/$pid/maps"
	answer=$(trace-probe -x libwork.so absent -p "$pid" 2>&1 >/dev/null || :)
	kill "$pid"
	contains "$answer" "$PWD/by-run-path/libwork.so has no function"
	contains "$(trace-probe -x libc.so.6 -D getenv)" " $(realpath "$(ldd prog | awk '/libc\.so/ { print $3 }')"):"
}

@test "an address that is no code is refused as that" {
	built gcc -O2
	refused 'offset 0x5 of '"$PWD"'/probed is not code' -x probed --dry-run --add 0x5
	refused 'is not code' -x probed --dry-run --add 0x0
}

@test "perf's unquoted values and leading path mean what the quoted forms do" {
	need_x86_64
	built gcc -O2
	trace-probe -x probed -D 'tick %ax n=%di:s32 +8(%sp)' -D add >expected
	contains "$(<expected)" 'n=%di:s32'
	trace-probe -x probed -D tick %ax n=%di:s32 '+8(%sp)' add | diff expected -
	trace-probe "$PWD/probed" -D tick %ax n=%di:s32 '+8(%sp)' add | diff expected -
	refused 'is not code' --dry-run "$PWD/probed" 0x5 %ax
}

@test "--inlines takes back --no-inlines" {
	built gcc -O2
	trace-probe -x probed -D '*' >all
	trace-probe -x probed --no-inlines --inlines -D '*' | diff all -
	(($(trace-probe -x probed --inlines --no-inlines -D '*' | wc -l) < $(wc -l <all)))
}

@test "-L and -V warn of a vmlinux that is not running" {
	[[ -r /sys/kernel/notes ]] || skip "the kernel does not give its build ID"
	foreign x86_64-linux-gnu vmlinux -Wl,--build-id
	local option
	for option in -L -V; do
		run -0 --separate-stderr trace-probe -k vmlinux $option f
		contains "$stderr" 'mismatching build ID'
	done
}
