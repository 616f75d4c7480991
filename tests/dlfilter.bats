#!/usr/bin/env bats
# dlfilter plugins under trace-filter and trace-print, with perf script as the reference.
load common
load filter

PERFS_PLUGINS=/usr/lib/perf-core/dlfilters

setup_file() {
	export RAW=$DEMO/perf.data.zst OURS=$BUILD/lib/tracepipe/dlfilters
	export DUMP=$BATS_FILE_TMPDIR/dump.so MISFIT=$BATS_FILE_TMPDIR/misfit.so
	export NAMED=$BATS_FILE_TMPDIR/named.trace TRACEPIPE_SYMFS=$DEMO
	build_plugin "$DUMP" dump
	build_plugin "$MISFIT" misfit
	trace-unwind "$RAW" | trace-symbolize >"$NAMED"
}

# build_plugin FILE NAME [FLAG...]
build_plugin() {
	gcc -shared -fPIC -iquote "$TOP" -o "$1" "$TESTS/programs/dlfilter-$2.c" "${@:3}"
}

# sees_as_under_perf RECORDING [OPTION...]: with either header, and with or without names.
sees_as_under_perf() {
	need_command perf
	need_library libzydis
	[[ -e /usr/include/perf/perf_dlfilter.h ]] || skip "perf's header is not installed"
	unset TRACEPIPE_SYMFS
	build_plugin perfs.so dump -DUSE_PERFS_HEADER
	perf script -f --dlfilter ./perfs.so -i "$@" >expected
	grep -q '^sample' expected
	trace-filter -q --dlfilter perfs.so --dlfilter-output actual "$@" >/dev/null
	diff expected actual
	trace-symbolize -q "$1" | TRACEPIPE_TABLE_CAP=16 trace-print -q --dlfilter "$DUMP" "${@:2}" | diff expected -
}

record_chain() {
	need_recording
	gcc -O1 -g -fno-omit-frame-pointer -static -o chain "$TESTS/programs/chain.c"
	record perf.data "$@" ./chain || skip "perf may not record that here"
}

@test "a plugin sees a frame-pointer recording as it does under perf" {
	record_chain -e cpu-clock:u -c 1000000 -g
	sees_as_under_perf perf.data --dlarg one --dlarg 'two words'
	grep -q '^ip.sym spin+' expected
	grep -q '^source .*chain.c:' expected
}

@test "a plugin sees tracepoints as it does under perf" {
	need_root "record tracepoints"
	record_chain -e raw_syscalls:sys_enter,raw_syscalls:sys_exit
	sees_as_under_perf perf.data --dlarg lines
	grep -q '^raw [1-9]' expected
}

@test "a plugin sees branch stacks and weights as it does under perf" {
	local name
	for name in weight_struct branch_stack_hw_index branch-4.14; do
		need_shared corpus/quipper/perf.data.$name
		sees_as_under_perf "$SHARED/corpus/quipper/perf.data.$name"
	done
	grep -q '^branches [1-9]' expected
}

@test "perf's dlfilter-show-cycles.so gives perf's output under trace-print" {
	[[ -e $PERFS_PLUGINS/dlfilter-show-cycles.so ]] || skip "perf's plugins are not installed"
	record_chain -e cpu-clock:u -c 1000000
	unset TRACEPIPE_SYMFS
	perf script --dlfilter dlfilter-show-cycles.so -i perf.data >expected
	trace-symbolize perf.data | trace-print --dlfilter dlfilter-show-cycles.so | diff expected -
}

@test "dlfilter-show-cycles.so reaches perf's total on a hardware trace" {
	[[ -e $PERFS_PLUGINS/dlfilter-show-cycles.so ]] || skip "perf's plugins are not installed"
	need_command perf
	unset TRACEPIPE_SYMFS
	trace_branchy pt.data cycles=1
	# The decoders differ in which branch gets the cycles of a compressed return, so only totals agree.
	perf script --itrace=b --dlfilter dlfilter-show-cycles.so -F ip -i pt.data | tail -n 1 >expected
	grep -qE '^ +[1-9][0-9]* ' expected
	trace-decode-aux --itrace=b pt.data | trace-print --dlfilter dlfilter-show-cycles.so -F ip |
		tail -n 1 | diff expected -
}

@test "under trace-print, a plugin's text comes in front of its sample's line" {
	trace-print --json --dlfilter "$MISFIT" --dlarg prefix -o out "$NAMED"
	same "$(samples "$NAMED" | wc -l)" "$(grep -cE '^([0-9]+)\|\{"type":"sample".*"time":\1,' out)"
}

@test "a plugin in C++ prints through iostreams, also from its destructors" {
	need_command g++
	g++ -shared -fPIC -iquote "$TOP" -o plus.so -xc++ - <<-'END'
		#include <iostream>
		#include "filters/perf_dlfilter.h"
		static struct Last { ~Last() { std::cout << "last\n"; } } last;
		int filter_event(void *, const perf_dlfilter_sample *, void *) { std::cout << '>'; return 0; }
	END
	trace-print -G "$NAMED" | sed 's/^/>/; $a last' >expected
	trace-print -G --dlfilter plus.so "$NAMED" | cmp expected -
}

@test "under trace-filter, a plugin's text goes to standard error, however it is written" {
	trace-filter --dlfilter "$MISFIT" --dlarg write "$NAMED" 2>text | samples | cmp - <(samples "$NAMED")
	same "$(samples "$NAMED" | wc -l)" "$(grep -c '^written$' text)"
	run -2 trace-filter --dlfilter "$DUMP" --dlfilter-output /dev/full -o out "$NAMED"
	contains "$output" "cannot write the plugin's output"
	[[ ! -e out ]]
}

@test "the early function sees what the options drop, and the other does not" {
	trace-filter -e 'sym == merge' --dlfilter "$DUMP" --dlfilter-output text -o out "$NAMED"
	local all merges
	all=$(samples "$NAMED" | wc -l) merges=$(trace-filter -e 'sym == merge' "$NAMED" | samples | wc -l)
	same "$all $((all - merges)) $merges" \
		"$(grep -c ^sample text) $(grep -c '^ip .*filtered=1' text) $(grep -c ^attr text)"
}

@test "older and later sizes of perf_dlfilter_al are honoured, and names stay out of the stream" {
	trace-filter --dlfilter "$MISFIT" --dlarg sizes "$RAW" | samples | cmp - <(samples "$RAW")
}

@test "a name stays valid to the end of the run" {
	TRACEPIPE_TABLE_CAP=16 trace-filter --dlfilter "$MISFIT" --dlarg names -o out "$RAW" 2>text
	same make_text "$(cat text)"
}

@test "a negative result from any function stops the run with a message" {
	local row
	for row in start:start early:filter_event_early event:filter_event stop:stop; do
		run -2 trace-filter --dlfilter "$MISFIT" --dlarg "${row%:*}" -o out "$NAMED"
		contains "$output" "misfit.so: ${row#*:}() returned -28 (No space left on device)"
		[[ ! -e out ]]
	done
}

@test "a plugin that crashes leaves no output and no temporary file" {
	skip_if_sanitized
	gcc -shared -fPIC -o crash.so -xc - <<<'int filter_event(void) { return *(volatile int *)0; }'
	ulimit -c 0
	run -139 trace-filter --dlfilter ./crash.so -o out "$NAMED"
	same "" "$(find . -name out -o -name '.tracepipe.*')"
}

@test "a plugin that does not load gets the loader's reason" {
	echo 'int absent(void); int filter_event(void) { return absent(); }' | gcc -shared -fPIC -o unmet.so -xc -
	echo 'int other;' | gcc -shared -fPIC -o other.so -xc -
	run -2 trace-filter --dlfilter unmet.so -o out "$NAMED"
	contains "$output" 'undefined symbol: absent'
	run -2 trace-filter --dlfilter nowhere.so -o out "$NAMED"
	contains "$output" 'nowhere.so: cannot open shared object file'
	run -2 trace-filter --dlfilter other.so -o out "$NAMED"
	contains "$output" 'other.so is not a plugin'
}

@test "the list has plugins of this folder and ours, and runs no other library" {
	cp "$OURS/dlfilter-one-in.so" mine.so
	echo 'void abort(void); __attribute__((constructor)) void f(void) { abort(); }' |
		gcc -shared -fPIC -o other.so -xc -
	trace-filter --list-dlfilters >short
	grep -E '^  mine.so +Keep one sample in N$' short
	grep -E '^  dlfilter-window.so +Keep a window' short
	run ! grep -e other.so -e --dlarg short
	trace-filter --list-dlfilters --verbose | grep -e '--dlarg N'
}

@test "installed commands find their plugins, and the installed header builds one" {
	skip_if_sanitized
	need_command scdoc
	make -C "$TOP" install BUILD="$BUILD" DESTDIR="$PWD/root" PREFIX=/usr >/dev/null
	mv root/usr moved
	moved/bin/trace-filter --dlfilter dlfilter-one-in.so "$NAMED" | samples |
		cmp - <(samples "$NAMED" | sed -n '1~10p')
	gcc -shared -fPIC -I moved/include -o keep.so -xc - <<-'END'
		#include <tracepipe/perf_dlfilter.h>
		int filter_event(void *d, const struct perf_dlfilter_sample *s, void *c) { return !s->ip; }
	END
	moved/bin/trace-filter --dlfilter keep.so "$NAMED" | samples | cmp - <(samples "$NAMED")
}

@test "dlfilter-window.so keeps what follows its trigger, and prints what led up to it" {
	need_command jq
	samples "$NAMED" | jq -r '[.stack[] | select(.inlined | not)][0].sym' | paste - <(samples "$NAMED") |
		awk -F'\t' '$1 == "merge" { left = 3; if (last) print last >"before"; last = "" }
			left-- > 0 { print $2; next } { last = $1 }' >expected
	trace-filter --dlfilter dlfilter-window.so --dlarg merge --dlarg 2 --dlarg 1 "$NAMED" 2>text |
		samples | cmp expected -
	awk '{ print $NF }' text | cmp before -
	run -2 trace-filter --dlfilter dlfilter-window.so -o out "$NAMED"
	contains "$output" usage:
}

@test "dlfilter-function-cycles.so adds up each function" {
	need_command jq
	samples "$NAMED" | jq -rs 'group_by([.stack[] | select(.inlined | not)][0].sym)[] |
		"\(map(.period) | add)\t\(length)\t\([.[0].stack[] | select(.inlined | not)][0].sym)"' |
		sort -k1,1nr -k3 >expected
	trace-print -q --dlfilter dlfilter-function-cycles.so --dlarg drop "$RAW" | cut -f 1,2,4 | diff expected -
}

@test "our plugins do the same under perf script" {
	record_chain -e cpu-clock:u -c 1000000
	unset TRACEPIPE_SYMFS
	local plugin
	for plugin in 'one-in.so --dlarg 3' 'window.so --dlarg spin' function-cycles.so; do
		# shellcheck disable=SC2086
		perf script -i perf.data --dlfilter "$OURS"/dlfilter-$plugin >expected
		[[ -s expected ]]
		# shellcheck disable=SC2086
		trace-symbolize perf.data | trace-print --dlfilter dlfilter-$plugin | diff expected -
	done
}

@test "a plugin whose perf_dlfilter_fns is const is refused, with the reason" {
	local value
	for value in '{}' '{ .reserved = { (void *)filter_event } }'; do
		gcc -shared -fPIC -iquote "$TOP" -o const.so -xc - <<-C
			#include "filters/perf_dlfilter.h"
			int filter_event(void *data, const struct perf_dlfilter_sample *sample, void *ctx) { return 0; }
			const struct perf_dlfilter_fns perf_dlfilter_fns = $value;
		C
		one_line 2 'perf_dlfilter_fns as const' trace-print --dlfilter ./const.so "$NAMED"
	done
}

@test "the address of a branch has a symbol, and that of a sample of instructions has none" {
	trace_branchy pt.data
	gcc -shared -fPIC -iquote "$TOP" -o placed.so -xc - <<-C
		#include "filters/perf_dlfilter.h"
		int filter_event(void *data, const struct perf_dlfilter_sample *s, void *ctx) { return !s->addr_correlates_sym; }
	C
	trace-decode-aux --itrace=bi1i pt.data | trace-print --dlfilter ./placed.so -F event | sort -u | xargs | lines_are branches:
}
