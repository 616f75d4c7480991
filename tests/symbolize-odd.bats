#!/usr/bin/env bats
# Names from binaries that are unusual but valid. Most need no recording: sample_at makes one.
load common
load names

@test "a library with no section headers is named from its dynamic symbols, by either hash table" {
	need_command llvm-objcopy
	local style
	for style in gnu sysv; do
		build -Dstatic= -shared -fPIC -Wl,--hash-style=$style -o whole
		llvm-objcopy --strip-sections whole prog
		SYMBOLS=whole sample_at leaf mid main
		same 'leaf main mid' "$(leaves_of --strict)"
	done
}

# The same names and lines at every byte of leaf and main as ./expected has.
split_agrees() {
	sample_through leaf main
	trace-symbolize --strict --symfs . "$@" perf.data | trace-print -F ip,sym,srcline >actual
	diff expected actual
}

# build_split COMPILER-ARGUMENT...: ./prog of two units, and what the same code says when not split.
build_split() {
	rm -f ./*.dwo ./*.dwp
	echo 'int first(int n) { return n + 1; }' >first.c
	"$COMPILER" -O2 -g -ffunction-sections "$1" -o prog first.c "$NAMED"
	sample_through leaf main
	trace-symbolize --symfs . perf.data | trace-print -F ip,sym,srcline >expected
	grep -qw inner expected
	"$COMPILER" -O2 -g -ffunction-sections "$@" -c first.c "$NAMED"
	"$COMPILER" -o prog first.o named.o
}

@test "split DWARF is read from a package, a compressed file, or the object file" {
	need_command clang llvm-dwp llvm-objcopy dwp
	local COMPILER=clang version
	for version in -gdwarf-4 -gdwarf-5; do
		build_split $version -gsplit-dwarf
		llvm-dwp -e prog -o prog.dwp
		rm ./*.dwo
		split_agrees
		put prog.dwp debug/prog.dwp
		split_agrees --debug-dir debug
		rm -r debug
		build_split $version -gsplit-dwarf=single
		split_agrees
	done
	COMPILER=gcc build_split -gdwarf-4 -gsplit-dwarf
	dwp -o prog.dwp first.dwo named.dwo
	rm ./*.dwo
	split_agrees
	COMPILER=gcc build_split -gdwarf-5 -gsplit-dwarf
	objcopy --compress-debug-sections=zstd named.dwo || skip "objcopy lacks zstd"
	split_agrees
}

@test "a package of another build is not used, and a pack holds the right one" {
	need_command clang llvm-dwp
	local COMPILER=clang
	clang -O2 -g -gsplit-dwarf -Dinner=impostor -c -o other.o "$NAMED"
	llvm-dwp -o other.package other.dwo
	build_split -gdwarf-5 -gsplit-dwarf
	llvm-dwp -e prog -o prog.dwp
	rm ./*.dwo
	sample_through leaf main
	trace-info -q --symfs . --pack pack perf.data
	mv other.package prog.dwp
	trace-symbolize --symfs . perf.data 2>warnings | trace-fold -q >folded
	run -1 grep impostor folded
	warned_once 'named.dwo is gone or of another build'
	split_agrees --buildid-dir pack
}

@test "of functions that share their code, the name, the inlined call and the line are all of one" {
	need_command clang ld.lld ld.gold
	local name how
	for name in apple pear_long; do
		printf '%s\n' 'extern volatile unsigned long sink;' \
			"static inline __attribute__((always_inline)) void ${name}_inner(void) { sink += 7; }" \
			"__attribute__((noinline)) void $name(void) { ${name}_inner(); sink++; }" >$name.c
	done
	echo 'volatile unsigned long sink; void apple(void), pear_long(void);
		int main(void) { apple(); pear_long(); }' >main.c
	cat apple.c pear_long.c >both.c
	for how in {'clang -fuse-ld=lld','gcc -fno-ipa-icf -fuse-ld=gold'}' '{both.c,'apple.c pear_long.c'}; do
		$how -O2 -g -ffunction-sections -Wl,--icf=all -o prog main.c
		same "$(nm prog | sed -n 's/ T apple$//p')" "$(nm prog | sed -n 's/ T pear_long$//p')"
		sample_at apple
		trace-symbolize --symfs . perf.data | trace-print -F ip,sym,srcline | awk 'NF { print $($1 ~ /:/ ? 1 : 2) }' |
			xargs >actual
		grep -Ex 'apple_inner (apple|both).c:2 apple (apple|both).c:3|pear_long_inner (pear_long.c:2|both.c:5) pear_long (pear_long.c:3|both.c:6)' actual ||
			{ echo "$how: $(cat actual)" && false; }
	done
}

@test "a label inside an assembly function is not a function, and a function without a type still is" {
	need_x86_64
	cat >code.s <<-'END'
		.globl framed, typed, nasm, plain
		framed: .cfi_startproc; nop
		again: nop
		once_more: ret; .cfi_endproc
		helper: .cfi_startproc; nop
		in_helper: ret; .cfi_endproc
		.type typed, @function
		typed: nop
		in_typed: ret
		nasm: nop
		nasm.first: nop
		nasm.second: ret
		plain: ret
		local_function: ret
	END
	gcc -shared -nostdlib -o prog code.s
	local pair
	for pair in again:framed once_more:framed helper:helper in_helper:helper in_typed:typed nasm.second:nasm \
		plain:plain local_function:local_function; do
		sample_at "${pair%:*}"
		same "$pair" "${pair%:*}:$(leaves_of)"
	done
}

@test "an inlined C++ function with no mangled name has the scope that it would have if not inlined" {
	need_command g++
	need_library libiberty
	cat >scopes.cc <<-'END'
		volatile unsigned long sink;
		namespace app { namespace {
		struct Reader { INLINE void run() { sink += 3; } };
		template <class T> struct Box { struct Lid { INLINE static void run() { sink ^= 5; } }; };
		} INLINE static void helper() { sink *= 7; } }
		int main() { app::Reader().run(); app::Box<int>::Lid::run(); app::helper(); }
	END
	local flags
	printf '%s\n' 'app::(anonymous namespace)::'{'Box<int>::Lid',Reader}::run app::helper >expected
	for flags in -O1 '-O1 -flto' '-O1 -gsplit-dwarf'; do
		# shellcheck disable=SC2086 # words
		g++ $flags -g -DINLINE='__attribute__((always_inline)) inline' -o prog scopes.cc
		sample_through main
		trace-symbolize --symfs . perf.data | trace-fold | sed -n 's/.*;main;\(.*\) [0-9]*$/\1/p' | diff expected -
	done
	g++ -DINLINE= -o prog scopes.cc
	nm -C prog | sed -n 's/.* t \(app.*\)()$/\1/p' | sort | diff expected -
}

@test "names of OCaml and D are demangled, and C names that look a little like them are not" {
	need_library libiberty
	local pair
	# shellcheck disable=SC2016 # as ocamlopt writes them
	for pair in camlWork__leaf_267:Work.leaf_267 camlStdlib__List.map_12:Stdlib.List.map_12 \
		'camlWork__$2b$2b_9:Work.++_9' caml_alloc__small:caml_alloc__small camlFoo:camlFoo \
		_D3std5stdio4File5flushMFZv:std.stdio.File.flush _Dump:_Dump pack__sub:pack__sub; do
		echo "void f(void) asm(\"${pair%%:*}\"); void f(void) {}" | gcc -shared -nostdlib -xc - -o prog
		sample_at "${pair%%:*}"
		same "${pair#*:}" "$(leaves_of)"
	done
}

@test "--by-address names a stripped function by its start, and a debug file replaces that later" {
	build -o whole
	strip -o prog whole
	SYMBOLS=whole sample_through leaf mid
	same '[prog]' "$(leaves_of)"
	same "$(nm -n whole | sed -n 's/^0*\(.*\) [Tt] \(leaf\|mid\)$/[prog+0x\1]/p' | xargs)" "$(leaves_of --by-address)"
	trace-symbolize --by-address --symfs . -o named.trace perf.data
	put whole "debug/$(id_path prog).debug"
	trace-symbolize --symfs . --debug-dir debug named.trace | trace-fold >folded
	same 'leaf leaf;inner mid' "$(sed 's/^[^;]*;//; s/ [0-9]*$//' folded | xargs)"
}

@test "a debug file alone names a program that is gone, whichever linker laid it out" {
	need_command clang ld.lld
	local how
	for how in 'gcc -pie' 'gcc -no-pie' 'clang -fuse-ld=lld -pie' 'clang -fuse-ld=lld -no-pie'; do
		$how -O2 -g -fPIE -Wl,--build-id -o prog "$NAMED"
		sample_at mid main
		objcopy --only-keep-debug prog only-debug
		put only-debug "debug/$(id_path prog).debug"
		rm prog
		same 'main mid' "$(leaves_of --strict --debug-dir debug)"
	done
}

@test "scopes carry the first line, the mangled name and the discriminator that llvm-symbolizer gives" {
	need_command clang++ llvm-symbolizer
	clang++ -w -O2 -g -fdebug-info-for-profiling -o prog -xc++ "$NAMED"
	sample_through "$(nm prog | grep -o '_Z.*leaf.*')"
	awk '$1 == "sample" { print "0x" $3 }' samples | llvm-symbolizer --verbose --no-demangle -e prog | awk '
		/^[^ ]/ || !NF { if (name) print name, first, line, mark + 0; name = $1; mark = 0 }
		/start line:/ { first = $4 } / Line:/ { line = $2 } /Discriminator:/ { mark = $2 }' >expected
	grep -qv ' 0$' expected
	# shellcheck disable=SC2046 # a list of addresses
	name-addresses --frames prog $(awk '$1 == "sample" { print $3 }' samples) | diff expected -
}

@test "DWARF that is too large to keep inflated gives the same lines, and takes little memory" {
	need_command /usr/bin/time
	cat >filler.s <<-'END'
		.section .debug_abbrev
		abbreviation: .byte 1, 0x11, 0, 0x1c, 4, 0, 0, 0
		.section .debug_info
		.rept 28
		.long 1000012; .short 4; .long abbreviation; .byte 8, 1; .long 1000000; .fill 1000000
		.endr
		.section .note.GNU-stack
	END
	build
	sample_through leaf main
	trace-symbolize --symfs . perf.data | trace-print -F ip,sym,srcline >expected
	gcc -c filler.s
	gcc -O2 -g -gz -o prog filler.o "$NAMED" filler.o
	rm filler.o
	sample_through leaf main
	/usr/bin/time -f %M -o memory trace-symbolize --strict --symfs . perf.data | trace-print -F ip,sym,srcline | diff expected -
	# With the cache's list of units: its restart points, and then none.
	rm "$HOME"/.cache/tracepipe/"$(build_id prog)"*.28.*
	split_agrees
	rm "$HOME"/.cache/tracepipe/"$(build_id prog)"*.{28,points}.*
	split_agrees
	skip_if_sanitized
	skip_if_emulated
	(($(cat memory) < 30000))
}

@test "idle binaries are let go, so that many take no more memory than a few" {
	need_command /usr/bin/time
	skip_if_sanitized
	echo 'void work(void) {}' | gcc -shared -fPIC -xc - -o prog
	sample_at work
	local count
	for count in 1200 3600; do
		# Each is another path to the same file. The first comes again at the end.
		awk -v count=$count '{ line[NR] = $0 } END { for (i = 0; i <= count; i++) {
			path = ""; for (n = i % count; n; n = int(n / 2)) path = path (n % 2 ? "/." : "/./.") "/"
			map = line[1]; sub(/\/prog$/, "/." path "/prog", map); print map; print line[2] } }' samples |
			make-kernel-samples >perf.data
		/usr/bin/time -f %M -o memory.$count trace-symbolize --strict --symfs . perf.data |
			trace-fold --weight samples >folded
		same "work $((count + 1))" "$(sed 's/.*;//' folded)"
	done
	(($(cat memory.3600) < $(cat memory.1200) + 20000))
}
