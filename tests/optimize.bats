#!/usr/bin/env bats
# Profiles for compilers, made by the rules in contrib/make and read by the compilers themselves.
load common

PROGRAMS=$TESTS/programs
FOR_PROFILING=(-gline-tables-only -fdebug-info-for-profiling)

rules() {
	env -u MAKEFLAGS make -s -f "$TOP/contrib/make/tracepipe.mk" "$@"
}

# sample PROGRAM ARGUMENT...: makes PROGRAM.data.
sample() {
	record "$1.data" -e cpu-clock:u -c 200000 --call-graph dwarf,1024 "./$1" "${@:2}"
}

build_guided() {
	need_recording
	need_command clang
	clang -O2 "${FOR_PROFILING[@]}" "$@" -o guided "$PROGRAMS/guided.c"
}

line_of() {
	grep -n "$1" "$PROGRAMS/guided.c" | cut -d: -f1
}

# recipe SECTION: runs what the manual has there, as it is written.
recipe() {
	recipe_in tracepipe-optimize.7 "$1" >recipe.sh
	[[ -s recipe.sh ]]
	bash -e -o pipefail recipe.sh
}

# trace pt|etm CHOICE...: builds branchy, and makes t.data and true-instructions.
trace() {
	local target=()
	need_command clang llvm-symbolizer
	if [[ $1 == pt ]]; then
		need_pt_decoder
		need_x86_64
	else
		need_library libopencsd
		need_command qemu-aarch64 ld.lld
		target=(--target=aarch64-linux-gnu -fuse-ld=lld)
	fi
	clang "${target[@]}" -O1 "${FOR_PROFILING[@]}" -static -nostdlib -o branchy "$PROGRAMS/branchy.c"
	make-trace "$@" "$PWD/branchy" >t.data
}

# The two below print "FUNCTION OFFSET[.DISCRIMINATOR] COUNT" for each line that ran, where FUNCTION
# is the innermost. A line ran as often as the most frequent of its instructions.
true_counts() {
	sort true-instructions | uniq -c >by-address
	awk '{ print "0x" $2 }' by-address | llvm-symbolizer --output-style=JSON -e branchy |
		jq -r '.Symbol as $all | $all[0] | "\(.FunctionName) \(.Line) \(.StartLine) \(.Discriminator) \($all[-1].FunctionName)"' |
		paste -d ' ' - by-address | awk '$2 {
			base = $4 % 2 ? 0 : int($4 / 2) % 32
			key = $5 " " $1 " " ($2 - $3) (base ? "." base : "")
			if ($6 > counts[key]) counts[key] = $6
		} END { for (key in counts) print key, counts[key] }' | cut -d ' ' -f 2- | sort
}

profile_counts() {
	awk '{ depth = match($0, /[^ ]/) - 1; split(depth ? $2 : $1, parts, ":") }
		$2 !~ /^[0-9]/ { names[depth + 1] = parts[1] }
		$2 ~ /^[1-9]/ { print names[depth], substr($1, 1, length($1) - 1), $2 }' | sort
}

@test "clang promotes the planted call and follows the planted branch, from plain samples" {
	need_command llvm-profdata
	build_guided
	sample guided 10000000
	rules guided.prof
	llvm-profdata show --sample --function=common_step guided.prof | grep 'inlined callee: scramble'
	clang -O2 "${FOR_PROFILING[@]}" -fprofile-sample-use=guided.prof -Rpass='sample-profile|pgo' \
		-o faster "$PROGRAMS/guided.c" 2>remarks
	grep -E "guided.c:$(line_of 'the planted call'):.*(Promote indirect call to|inlined into).*common_step|'common_step' inlined into 'main'" remarks
	grep -E "guided.c:$(line_of 'sink = value %'):.*most popular destination.*guided.c:$(line_of 'the planted branch'):" remarks
	./faster 1000

	# Without names in the stream, the binary gives the same.
	trace-unwind guided.data | TRACEPIPE_TABLE_CAP=16 trace-export --to llvm | diff guided.prof -
	rm guided
	one_line 2 'not found' trace-export --to llvm guided.data
}

@test "a named stream needs no binary, and C++ names are mangled" {
	need_recording
	need_command clang++
	clang++ -x c++ -O2 "${FOR_PROFILING[@]}" -o guided "$PROGRAMS/guided.c"
	sample guided 5000000
	trace-unwind guided.data | trace-symbolize >named
	rm guided
	trace-export --to llvm named >profile
	grep -E '^_Z11common_stepm:[0-9]+:[0-9]+$' profile
	grep -E '^ 2: _ZL8scramblem:[0-9]+$' profile
	grep -E '^ 5: [0-9]+ _Z11common_stepm:[0-9]+' profile
}

@test "recordings of one build add up, and those of another are left out and counted" {
	build_guided -O1
	sample guided 10000000
	mv guided.data old.data
	build_guided
	sample guided 2000000
	trace-export --to llvm guided.data >once
	run -0 --separate-stderr trace-export --to llvm old.data guided.data guided.data
	contains "$stderr" "$(perf script -i old.data -G -F ip,dso | grep -c '/guided)') samples of other builds were left out"
	profile_counts <<<"$output" | diff <(profile_counts <once | awk '{ $3 *= 2; print }') -
	one_line 2 'are of another build' trace-export --to llvm --binary guided old.data
	one_line 2 'no sample is in that binary' trace-export --to llvm --binary nothing guided.data
}

@test "a binary without debug information is refused, with the flags that it needs" {
	build_guided -g0
	sample guided 2000000
	one_line 2 '-fdebug-info-for-profiling' trace-export --to llvm guided.data
}

@test "counts from a single-stepped Intel PT trace are exact, interrupts or not" {
	trace pt interrupt=37
	trace-decode-aux --itrace=b t.data | trace-export --to llvm >profile
	profile_counts <profile | diff <(true_counts) -
	grep -x ' 3: 60 choose:24 enter_kernel:12 middle:12 recurse:12' profile
	# Each of recurse(1), recurse(6)... recurse(56) goes down to 0.
	grep -E '^recurse:[0-9]+:354$' profile
	trace-decode-aux --itrace=cr t.data >calls
	one_line 2 '--itrace=b' trace-export --to llvm calls
}

@test "counts from a single-stepped CoreSight trace are exact" {
	trace etm
	trace-decode-aux -q --itrace=b t.data | trace-export -q --to llvm >profile
	profile_counts <profile | diff <(true_counts) -
}

@test "branch stacks give the counts and calls that they hold" {
	trace pt
	trace-decode-aux --itrace=i100il64 t.data >stacks
	trace-export --to llvm stacks >profile
	trace-symbolize stacks | trace-print -F brstacksym | tr ' ' '\n' >branches
	same "$(grep -c '^middle+0x[0-9a-f]*/leaf+0x0/' branches)" "$(sed -nE 's/^ 2: [0-9]+ leaf:([0-9]+)$/\1/p' profile)"
	same "$(grep -c '/recurse+0x0/' branches)" "$(sed -nE 's/^recurse:[0-9]+:([0-9]+)$/\1/p' profile)"
	grep -E '^recurse:[1-9]' profile
}

@test "rustc promotes the planted call" {
	need_recording
	need_rustc
	export RUSTC_BOOTSTRAP=1
	cp "$PROGRAMS/guided.rs" app.rs
	mkdir bin
	printf '#!/bin/sh\nexec %q -C remark=all "$@" 2>remarks\n' "$(command -v rustc)" >bin/rustc
	chmod +x bin/rustc
	PATH=$PWD/bin:$PATH recipe RUSTC
	grep -E "(Promote indirect call to|inlined into).*Common.*step|Common.*step.* inlined into .*main" remarks
}

@test "BOLT lays out a program by our recording" {
	need_command llvm-bolt-16
	build_guided -Wl,--emit-relocs
	sample guided 1000000
	run -2 rules BOLT=llvm-bolt-16 guided.bolt
	contains "$output" 'cannot read call chains'
	rm guided.trace
	record guided.data -e cpu-clock:u -c 200000 ./guided 5000000
	rules BOLT=llvm-bolt-16 guided.fdata guided.bolt >log 2>&1
	grep ' common_step ' guided.fdata
	grep -E 'BOLT-INFO: [1-9][0-9]* out of [0-9]+ functions in the binary .* have non-empty execution profile' log
	./guided.bolt 1000
}

@test "the manual's recipes for clang and BOLT run" {
	need_recording
	need_command clang llvm-bolt-16
	cp "$PROGRAMS/guided.c" app.c
	recipe CLANG
	grep common_step: app.prof
	ln -s "$(command -v llvm-bolt-16)" llvm-bolt
	PATH=$PWD:$PATH recipe BOLT
	grep ' common_step ' app.fdata
	./app.bolt 1000
}

# decisions PROFILE: what Go does only because of it. -pgo would build the whole runtime again.
decisions() {
	go build -gcflags="-m -pgoprofile=$PWD/$1" -o faster guided.go 2>&1 | grep -E 'devirtualizing|inlining call' | sort -u |
		comm -23 - without
}

@test "Go inlines and devirtualizes the same calls as from its own profile, stripped or not" {
	need_slow
	need_recording
	need_tool go
	export GOCACHE=${GOCACHE:-$PWD/cache} CGO_ENABLED=0
	cp "$PROGRAMS/guided.go" .
	go build -gcflags=-m -o guided guided.go 2>&1 | sort -u >without
	go build -ldflags='-s -w' -o stripped guided.go
	./guided own >own.pgo
	decisions own.pgo >expected
	grep -F 'PGO devirtualizing interface call' expected | grep -F '(*common).step'
	grep 'inlining call to stir' expected
	for name in guided stripped; do
		sample "$name"
		rules "$name.pgo"
		decisions "$name.pgo" | diff expected -
	done
}

@test "Go's compiler takes our profile, made as the manual says" {
	need_slow
	need_recording
	need_tool go
	export GOCACHE=${GOCACHE:-$PWD/cache} CGO_ENABLED=0
	cp "$PROGRAMS/guided.go" .
	go mod init app
	GOFLAGS=-gcflags=-m recipe GO 2>remarks
	grep -F 'PGO devirtualizing interface call' remarks
	grep 'inlining call to stir' remarks
}
