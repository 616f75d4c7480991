#!/usr/bin/env bats
# Installing from the build, from the Debian package and from the tarball.
load common

setup() {
	skip_if_sanitized
	cd "$BATS_TEST_TMPDIR" || return
	cp -r "$DEMO" demo
}

# works_from PREFIX: the commands there run the main job and have their manual and plugins.
works_from() {
	local command
	PATH=$1/bin:/usr/bin:/bin TRACEPIPE_SYMFS=demo sh -c \
		'trace-unwind demo/perf.data.zst | trace-symbolize | trace-fold' >folded
	grep '^wordcount;_start;main;count_words;find_word ' folded
	for command in "$TOP"/cmd/trace-*.c; do
		command=$(basename "$command" .c)
		"$1/bin/$command" --version
		compgen -G "$1/share/man/man1/$command.1*"
	done
	compgen -G "$1/share/man/man7/tracepipe.7*"
	PATH=$1/bin:/usr/bin:/bin tracepipe flame --symfs demo demo/perf.data.zst | grep -c find_word
	PATH=$1/bin:/usr/bin:/bin "$1/share/tracepipe/fleet/trace-fleet" --add store "$TESTS/fixtures/version-1/demo.trace"
	"$1/bin/trace-query" -n store top | grep -c 'store/day='
	same "$((($("$1/bin/trace-print" -q demo/perf.data.zst -F tid | wc -l) + 9) / 10))" \
		"$("$1/bin/trace-print" -q demo/perf.data.zst -F tid --dlfilter dlfilter-one-in.so | wc -l)"
}

@test "install puts everything under DESTDIR and PREFIX, and uninstall takes it all away" {
	need_command scdoc
	make -C "$TOP" install BUILD="$BUILD" DESTDIR="$PWD/root" PREFIX=/opt/tp
	works_from "$PWD/root/opt/tp"
	same "" "$(find root -type f ! -path 'root/opt/tp/*')"
	make -C "$TOP" uninstall BUILD="$BUILD" DESTDIR="$PWD/root" PREFIX=/opt/tp
	same "" "$(find root ! -type d)"
}

@test "the Debian package has the commands, their libraries and the licence notices" {
	need_command scdoc dpkg-deb dpkg-shlibdeps
	need_library libiberty
	DPKG_DEB_COMPRESSOR_TYPE=none make -C "$TOP" deb BUILD="$BUILD"
	dpkg-deb --extract "$BUILD"/tracepipe_*.deb root
	works_from "$PWD/root/usr"
	contains "$(dpkg-deb --field "$BUILD"/tracepipe_*.deb Depends)" libdw1
	grep 'MIT License' root/usr/share/doc/tracepipe/copyright
	grep libiberty root/usr/share/doc/tracepipe/copyright
}

@test "the tarball has every file that git has" {
	git -C "$TOP" ls-files >tracked || skip "this is no git checkout"
	make -C "$TOP" dist BUILD="$PWD"
	same "" "$(tar -tf tracepipe-*.tar.gz | cut -d / -f 2- | sort | comm -13 - <(sort tracked))"
}

@test "a goal that needs the libraries finds them beside one that does not" {
	make -C "$TOP" BUILD="$PWD" dist "$PWD/config"
	grep '^Libraries: libelf' config
}

@test "the tarball builds with clang and no optional library, and says what it left out" {
	need_slow
	need_command scdoc clang
	make -C "$TOP" dist BUILD="$PWD"
	tar -xf tracepipe-*.tar.gz
	make -C tracepipe-*/ install BUILD=build PREFIX="$PWD/root" CC=clang CFLAGS='-O0 -Werror' \
		NO_LIB{IBERTY,DEBUGINFOD,LZMA,UNWIND,DW_DWARF_UNWIND,IPT,OPENCSD,ZYDIS,BPF,DEFLATE}=1 >log
	grep -x 'Libraries: libelf libdw libzstd zlib' log
	grep -x 'Unwinders: cached' log
	one_line 2 NO_LIBDW root/bin/trace-unwind --unwinder=libdw demo/perf.data.zst
	one_line 2 NO_LIBUNWIND root/bin/trace-unwind --unwinder=libunwind demo/perf.data.zst
	rm -r tracepipe-*
	works_from "$PWD/root"
}

@test "a command links only the libraries that it uses" {
	readelf -d "$BUILD/bin/trace-unwind" | grep libdw
	readelf -d "$BUILD/bin/trace-fold" >needed
	run -1 grep -E 'libdw|libelf|libbpf|libipt|Zydis|curl' needed
}
