#!/usr/bin/env bats
# Every parser on its seeds, on what fuzzing once found, and on fixed mutations of both.
load common

@test "no parser crashes or hangs on mutations of its seeds" {
	local source name targets=0
	for source in "$TESTS"/fuzz/*.c; do
		name=$(basename "$source" .c)
		[[ $name != *.* || -x $BUILD/tests/fuzz/$name ]] || continue # needs a library that is left out
		echo "$name"
		timeout 300 "$BUILD/tests/fuzz/$name" 200 "$TESTS/fuzz/seeds/${name%%.*}"/*
		targets=$((targets + 1))
	done
	((targets))
}
