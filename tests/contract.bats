#!/usr/bin/env bats
# What every command does alike: inputs, exit statuses, the output file, signals and messages.
load common
load perf

setup_file() {
	export TRACEPIPE_SYMFS=$DEMO DATA=$BATS_FILE_TMPDIR/perf.data NAMED=$BATS_FILE_TMPDIR/named.trace
	zstd -qd "$DEMO/perf.data.zst" -o "$DATA"
	trace-unwind "$DATA" | trace-symbolize >"$NAMED"
}

setup() {
	export TRACEPIPE_SYMFS=$DEMO
	cd "$BATS_TEST_TMPDIR" || return
}

all_commands() {
	local path
	for path in "$TOP"/cmd/trace-*.c; do
		basename "$path" .c
	done
}

# Each command that reads a recording, with the least that it needs besides.
readers() {
	all_commands | grep -vE 'record|probe|diff|query' | sed 's/export/& --to pprof/'
}

no_stray_files() {
	same "" "$(find . -name '.tracepipe.*')"
}

@test "the demo's pipeline is silent and gives its program's call chains" {
	run -0 --separate-stderr bash -c "trace-unwind '$DEMO/perf.data.zst' | trace-symbolize | trace-fold"
	same "" "$stderr"
	contains "$output" 'wordcount;_start;main;count_words;find_word;common_prefix '
	contains "$output" 'wordcount;_start;main;make_text;next_random '
}

@test "a file, -i, standard input, a pipe and compression all give the same result" {
	trace-print "$NAMED" >expected
	[[ -s expected ]]
	trace-print -i "$NAMED" | cmp expected
	trace-print - <"$NAMED" | cmp expected
	trace-cat "$NAMED" | trace-print | cmp expected
	trace-cat -z "$NAMED" | trace-print | cmp expected
	zstd -qdc "$DEMO/perf.data.zst" | trace-unwind | trace-symbolize | trace-print | cmp expected
	trace-cat "$DATA" | trace-unwind | trace-symbolize | trace-print | cmp expected
}

@test "frequent table resets in every stage change nothing" {
	trace-print --json "$NAMED" >expected
	export TRACEPIPE_TABLE_CAP=16
	trace-unwind "$DATA" | trace-symbolize | tee reset.trace | trace-print --json | cmp expected
	(($(wc -c <reset.trace) > 2 * $(wc -c <"$NAMED")))
}

@test "streams joined by cat are valid, and add up" {
	cat "$NAMED" "$NAMED" | trace-cat | trace-fold --weight samples >twice
	trace-fold --weight samples "$NAMED" | awk '{ $NF *= 2; print }' | sort | cmp twice
}

@test "text, an empty file, a folder and a missing file get one line and exit 2" {
	local command
	printf '\0\1 not a recording\n' >junk
	echo 'some words' >text
	: >empty
	mkdir folder
	while read -ra command; do
		one_line 2 "${command[0]}: junk: " "${command[@]}" junk
		one_line 2 "${command[0]}: text" "${command[@]}" text
		one_line 2 'empty: is empty' "${command[@]}" empty
		one_line 2 'folder: is a folder' "${command[@]}" folder
		one_line 2 'absent: cannot open: No such file' "${command[@]}" absent
	done < <(readers)
}

@test "an unreadable file gets one line and exit 2" {
	local without_privilege=()
	((EUID)) || without_privilege=(setpriv '--bounding-set=-dac_override,-dac_read_search')
	install -m 0 "$NAMED" secret
	one_line 2 'secret: cannot open: Permission denied' "${without_privilege[@]}" trace-fold secret
}

@test "a pipe that stays empty is exit 3, in the last stage too" {
	: | one_line 3 'stayed empty' trace-fold
	{ trace-unwind absent || true; } 2>/dev/null | { trace-symbolize || true; } | one_line 3 'failed' trace-fold
}

@test "a cut stream makes every last stage exit 3 and leaves its output file as it was" {
	local command size whole
	whole=$(wc -c <"$NAMED")
	echo before >out
	for size in 1 11 12 $((whole / 2)) $((whole - 10)) $((whole - 1)); do
		head -c "$size" "$NAMED" >cut.trace
		while read -ra command; do
			run -3 "${command[@]}" -o out cut.trace
		done < <(readers)
		run -3 sh -c 'trace-cat cut.trace | trace-symbolize | trace-fold -o out'
	done
	same before "$(cat out)"
	no_stray_files
}

@test "a cut stream before a whole one is caught, and so is a cut or damaged compressed one" {
	{ head -c 3000 "$NAMED" && cat "$NAMED"; } >joined
	one_line 3 joined trace-fold joined
	trace-cat -z "$NAMED" >packed
	head -c -2 packed >short
	one_line 3 'cut short' trace-fold short
	{ head -c -1 packed && tail -c 1 packed | tr '\0-\377' '\1-\377\0'; } >damaged
	one_line 3 damaged trace-fold damaged
}

@test "a stage killed in the middle of a pipeline makes the last exit 3" {
	echo before >out
	mkfifo first second
	trace-symbolize <first >second 3>&- &
	local middle=$!
	{ tee passed <second | trace-fold -o out; } 2>/dev/null 3>&- &
	local last=$! status=0
	exec 5>first
	head -c -10 "$NAMED" >&5
	wait_until test -s passed
	kill -KILL "$middle"
	exec 5>&-
	wait "$last" || status=$?
	same 3 "$status"
	same before "$(cat out)"
	no_stray_files
}

@test "a stage flushes before it waits, and outlives one SIGINT to give a result" {
	mkfifo live
	env --default-signal=INT trace-print <live >printed 3>&- &
	local reader=$!
	exec 5>live
	head -c -10 "$NAMED" >&5
	trace-print "$NAMED" >expected
	wait_until cmp -s expected printed
	kill -INT "$reader"
	tail -c 10 "$NAMED" >&5
	exec 5>&-
	wait "$reader"
}

@test "SIGTERM leaves no output and no temporary file" {
	mkfifo live
	trace-cat -o out <live 3>&- &
	local stage=$! status=0
	exec 5>live
	wait_until has_temporary_file
	kill -TERM "$stage"
	wait "$stage" || status=$?
	exec 5>&-
	same 143 "$status"
	[[ ! -e out ]]
	no_stray_files
}

@test "a closed pipe ends a command quietly, by SIGPIPE" {
	mkfifo closed
	# shellcheck disable=SC2094 # opens both ends, to close the one that reads
	exec 5<>closed 6>closed 5<&-
	run -141 sh -c "trace-print '$NAMED' >&6"
	same "" "$output"
}

@test "a full disk and a file size limit are exit 2" {
	run -2 sh -c "trace-fold '$NAMED' >/dev/full"
	contains "$output" 'standard output: cannot write: No space left'
	run -2 sh -c "ulimit -f 1; trace-print -o out '$NAMED'"
	contains "$output" 'out: cannot write: File too large'
	[[ ! -e out ]]
	no_stray_files
}

@test "a file that shrinks while it is read is exit 3" {
	local copies
	for ((copies = 0; copies < 40; copies++)); do cat "$NAMED"; done >long.trace
	mkfifo slow
	trace-print --json long.trace >slow 2>stderr 3>&- &
	local stage=$! status=0
	{ head -c 1 >/dev/null && : >long.trace && cat >/dev/null; } <slow
	wait "$stage" || status=$?
	same 3 "$status"
	contains "$(cat stderr)" shrank
}

@test "-o writes into a FIFO or device, through a link, and over its own input" {
	trace-fold "$NAMED" >expected
	mkfifo fifo
	trace-fold -o fifo "$NAMED" 3>&- &
	cmp expected fifo
	trace-fold -o /dev/null "$NAMED"
	[[ -p fifo && -c /dev/null ]]

	mkdir far
	ln -s target far/link
	trace-fold -o far/link "$NAMED"
	[[ -L far/link ]]
	cmp expected far/target

	cp "$NAMED" own.trace
	trace-cat -z -o own.trace own.trace
	trace-fold own.trace | cmp expected
}

@test "output is as private as the file that it was made from" {
	umask 022
	install -m 600 "$NAMED" private.trace
	install -m 644 "$NAMED" public.trace
	trace-fold -o private.folded private.trace
	trace-fold -o public.folded public.trace
	same '600 644' "$(stat -c %a private.folded) $(stat -c %a public.folded)"
}

@test "binary output to a terminal is refused with a hint" {
	need_command script
	run -2 script -qec "trace-cat '$NAMED'" /dev/null
	contains "$output" 'pipe it into trace-print'
}

@test "a missing binary is said once, reaches the last stage, and fails --strict" {
	unset TRACEPIPE_SYMFS
	{ trace-unwind "$DATA" | trace-symbolize | tee named.trace | trace-fold >folded; } 2>stderr
	same 1 "$(grep -c /opt/wordcount stderr)"
	grep 'trace-fold: .*1 missing binary' stderr
	grep '^wordcount;\[truncated\];\[wordcount\] ' folded
	run -0 trace-fold -q -o out named.trace
	same "" "$output"
	run -1 trace-fold --strict -o strict.out named.trace
	[[ ! -e strict.out ]]
	trace-fold --strict "$NAMED" >/dev/null
}

@test "a consumer says once which command the pipeline lacks" {
	trace-fold "$DATA" 2>stderr >/dev/null
	same 1 "$(grep -c trace-unwind stderr)"
	trace-unwind "$DATA" | trace-fold 2>stderr >/dev/null
	same 1 "$(grep -c trace-symbolize stderr)"
}

@test "a wrong option names itself and the nearest right one" {
	one_line 2 'did you mean --weight?' trace-fold --wieght samples
	one_line 2 "--to: 'kilos' is not one of: " trace-export --to kilos
	one_line 2 '--event needs an argument' trace-fold --event
	one_line 2 "'-3' is not a whole number" trace-unwind --max-stack=-3
}

@test "the same input gives the same bytes in any locale and time zone" {
	localedef -i de_DE -f UTF-8 "$PWD/de_DE.UTF-8" 2>/dev/null || skip "Debian's locales is not installed"
	local elsewhere=(env TZ=JST-9 "LOCPATH=$PWD" LC_ALL=de_DE.UTF-8) command
	same 0,5 "$("${elsewhere[@]}" printf %.1f 0,5)"
	printf '%s\n' "attr 0 0 $((BASIC | PERIOD)) 0 $ID_ALL 0 1" 'feature 29 w:1 w:1 1700000000000000000 0' \
		"$(sample 1500000000) 1234567" | make-perf -f >dated.data
	contains "$(TZ=UTC trace-print -q -F tod dated.data)" '2023-11-14 22:13:21.5'
	for command in 'trace-print -F tod,time,period dated.data' 'trace-print --csv dated.data' 'trace-info dated.data' \
		"trace-report $NAMED" "trace-flame $NAMED" "trace-diff --all $NAMED $NAMED" "trace-symbolize $DATA"; do
		TZ=UTC $command -q >expected
		"${elsewhere[@]}" sh -c "$command -q" | cmp expected
	done
}

@test "--help fits a screen and ends with an example, and the manual has every option" {
	local command option
	for command in $(all_commands); do
		"$command" --help >help
		same "$command: " "$command: $(awk 'length > 100 || NR > 40' help)"
		same Example: "$(tail -n 2 help | head -n 1)"
		while read -r option _; do
			grep -qF -- "--$option" "$TOP/man/$command.1.scd" "$TOP/man/tracepipe.7.scd" ||
				same "$command --$option in the manual" missing
		done < <("$command" --list-options)
	done
}
