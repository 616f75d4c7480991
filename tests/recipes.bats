#!/usr/bin/env bats
# What contrib/ offers: make rules, the nightly job, the fleet recipe and the completions.
load common

setup() {
	export TRACEPIPE_SYMFS=$DEMO
	cd "$BATS_TEST_TMPDIR" || return
	zstd -qd "$DEMO/perf.data.zst" -o a.data
}

make_profiles() {
	make -f "$TOP/contrib/make/tracepipe.mk" "$@"
}

nightly() {
	RECORD_FLAGS='-e cpu-clock:u -F 10000' "$TOP/contrib/cron/trace-nightly" -r 1 -k 2 -p 20 nights "$@"
}

fleet() {
	"$TOP/contrib/fleet/trace-fleet" "$@"
}

@test "make -j builds each product once, and then has nothing to do" {
	cp a.data b.data
	make_profiles -j4 {a,b}.{svg,pb.gz,folded} >log
	same 2 "$(grep -c trace-unwind log)"
	demo_trace | trace-fold | cmp b.folded
	grep -q find_word a.svg
	gzip -t a.pb.gz
	make_profiles --question {a,b}.{svg,pb.gz,trace}
}

@test "make leaves no target after a failure or an interrupt" {
	head -c 100000 a.data >cut.data
	run -2 make_profiles cut.svg

	mkfifo slow.data
	setsid env --default-signal=INT make -f "$TOP/contrib/make/tracepipe.mk" slow.svg 3>&- &
	local maker=$!
	exec 5>slow.data
	trace-cat a.data | head -c -10 >&5
	kill -INT -- "-$maker"
	exec 5>&-
	wait "$maker" || true
	same 'a.data cut.data slow.data' "$(echo *)"
}

@test "the nightly job is silent until the program gets slower or fails, and prunes" {
	need_recording
	depends_on_timer
	unset TRACEPIPE_SYMFS
	gcc -O2 -o workload "$TESTS/programs/workload.c"
	run -0 nightly sh -c 'echo chatter; exec ./workload 60 60 60'
	same "" "$output"
	run -0 nightly ./workload 60 60 60
	same "" "$output"
	run -2 nightly sh -c 'echo broken; false'
	contains "$output" broken
	run -1 nightly ./workload 60 200 60
	[[ ${lines[0]} == *'got slower by more than 20%'* && ${lines[3]} == *render ]]
	same 2 "$(find nights/2* -name flame.svg | wc -l)"
}

@test "the fleet's recordings add up, after a retry" {
	need_command parallel
	cp a.data "it's b.data"
	# shellcheck disable=SC2016 # it stands for ssh to a host that is down the first time
	echo 'echo "$2" >>calls; [ "$(wc -l <calls)" -gt 1 ] && exec sh -c "$3"' >flaky
	SSH='sh flaky' fleet work a.data "web1:it's b.data" >folded
	demo_trace >demo.trace
	trace-fold demo.trace demo.trace | cmp folded
	lines_are web1 web1 <calls
	same '0 0' "$(sed 1d work/joblog | cut -f7 | xargs)"
}

@test "a fleet with a failure gives nothing, and can be resumed" {
	need_command parallel
	run -2 --separate-stderr fleet -t 1 work a.data b.data
	same "" "$output"
	contains "$stderr" 'b.data: cannot open'
	mv a.data b.data
	fleet -r work a.data b.data >folded
	demo_trace >demo.trace
	trace-fold demo.trace demo.trace | cmp folded
	run -2 fleet -r work b.data
}

# offers WORD...: what bash would complete the last one to.
offers() {
	# shellcheck disable=SC2034 # the completion reads them
	local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY
	_tracepipe "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
	echo "${COMPREPLY[*]}"
}

@test "bash completes every option of every command, and choices" {
	# shellcheck source=/dev/null
	. "$BUILD/completion/tracepipe.bash"
	local command
	for command in "$TOP"/cmd/trace-*.c; do
		command=$(basename "$command" .c)
		complete -p "$command"
		same "$("$command" --list-options | cut -f1 | sed 's/^/--/' | xargs)" "$(offers "$command" --)"
	done
	same 'pprof perfetto parquet' "$(offers trace-export --to p)"
	same samples "$(offers trace-fold --weight = s)"
	offers trace-record -- ls -- | lines_are ""
}

@test "zsh completes options and choices at its prompt" {
	need_command zsh
	local command typed=('trace-flame --rev' 'trace-export --to=sp' 'trace-fold a.d')
	local expected=('trace-flame --reverse' 'trace-export --to=speedscope' 'trace-fold a.data')
	for command in "$TOP"/cmd/trace-*.c; do
		command=$(basename "$command" .c)
		typed+=("$command --list-o") expected+=("$command --list-options")
	done
	timeout 60 zsh -f "$TESTS/support/complete.zsh" "$BUILD/completion" "${typed[@]}" | lines_are "${expected[@]}"
}
