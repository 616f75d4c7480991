#!/usr/bin/env bats
# trace-decode-aux on real runs that make-trace has encoded, and on real captures.
load common

setup_file() {
	local flags=(-O1 -static -nostdlib -fno-stack-protector "$TESTS/programs/branchy.c")
	[[ $(uname -m) != x86_64 ]] || cc "${flags[@]}" -o "$BATS_FILE_TMPDIR/pt"
	clang --target=aarch64-linux-gnu -fuse-ld=lld "${flags[@]}" -o "$BATS_FILE_TMPDIR/etm" || true
}

# trace pt|etm CHOICE...: makes t.data, true-branches and true-instructions.
trace() {
	if [[ $1 == pt ]]; then
		need_pt_decoder
	else
		need_library libopencsd
		need_command qemu-aarch64
	fi
	[[ -x $BATS_FILE_TMPDIR/$1 ]] || skip "cannot build a program for $1 here"
	make-trace "$@" "$BATS_FILE_TMPDIR/$1" >t.data
}

# ours LETTERS FIELDS, and the same from perf, with single spaces.
ours() {
	trace-decode-aux -q --itrace="$1" t.data | trace-symbolize -q | trace-print -q --ns -F "$2" | awk 'NF { $1 = $1; print }'
}

perfs() {
	perf script -i t.data --itrace="$1" --ns -F "$2" 2>/dev/null | awk 'NF { $1 = $1; print }'
}

branches_are_true() {
	ours b tid,ip,addr | sed 's/ =>//' | cmp - true-branches
}

agrees_with_perf() {
	need_command perf
	perfs "$@" >theirs
	[[ -s theirs ]]
	ours "$@" | cmp theirs -
}

errors() {
	trace-decode-aux -q "$@" t.data | trace-info -q --json |
		jq -r '[.notices[] | select(.kind == "decode-error") | "\(.subject) \(.count)"] | join(", ") | select(. != "")'
}

@test "PT: branches are those of the run, whatever the tracer's options" {
	for choices in '' timeless=1 cycles=1 no_return_stack=1 'sync=50 interrupt=97'; do
		# shellcheck disable=SC2086 # a list of words
		trace pt $choices
		branches_are_true
		errors | diff /dev/null -
	done
}

@test "PT: threads that move between CPUs have perf's thread, CPU, time and flags" {
	trace pt per_cpu=1 interrupt=301 repeat=4 sync=300
	branches_are_true
	agrees_with_perf b comm,tid,cpu,time,ip,addr,flags
	agrees_with_perf p time,ip
}

@test "PT: calls, returns, instructions and both kinds of stack are perf's" {
	trace pt
	ours i1i ip | cmp - true-instructions
	agrees_with_perf c ip,addr
	agrees_with_perf r ip,addr
	agrees_with_perf bs100 ip,addr
	agrees_with_perf i100i ip,period
	agrees_with_perf i100il4 ip,brstack
	agrees_with_perf i37ig4 ip,sym
}

@test "PT: an instruction has the time of the last packet before it, as in perf" {
	trace pt cycles=1
	agrees_with_perf i1i time,ip
}

@test "PT: quick decoding gives the addresses and branches that perf's does, and needs no binary" {
	trace pt per_cpu=1 interrupt=301 sync=100
	agrees_with_perf iq tid,ip
	agrees_with_perf bq tid,ip,addr,flags
	agrees_with_perf iqq tid,time,ip
	errors --itrace=ibqe --symfs /nonexistent | diff /dev/null -
}

@test "G and L give another event's samples the stack and the branches of their place in the trace" {
	trace pt per_cpu=1 interrupt=301 sampled=1
	local count
	count=$(($(wc -l <true-instructions) / 301))
	# The 301st instruction is the one that each interrupt puts off.
	trace-decode-aux --itrace=i1igG t.data | trace-print -q --json |
		jq -r 'select(.type == "sample") | [.event, .stack[].ip] | join(" ")' >stacks
	sed -n 's/^instructions //p' stacks | awk 'NR % 301 == 0' >expected
	same "$count" "$(wc -l <expected)"
	sed -n 's/^cpu-clock:u //p' stacks | diff expected -
	trace-decode-aux --itrace=G2 t.data | trace-print -q --json | jq 'select(.type == "sample").stack | length' >depths
	same "$count 2" "$(wc -l <depths) $(sort -n depths | tail -n 1)"
	trace-decode-aux --itrace=G t.data | trace-symbolize -o named 2>&1 | diff /dev/null -
	agrees_with_perf L3 ip,brstack
}

@test "PT: a period of time gives at most one sample, weighted by the instructions since the last" {
	trace pt
	ours i500ns time,period,ip | tr -d .: >samples
	(($(wc -l <samples) >= 5))
	awk '{ print int($1 / 500) }' samples | uniq -d | diff /dev/null -
	same "$(awk '{ print $3 }' samples)" \
		"$(awk 'NR == FNR { due[at += $2]; next } FNR in due' samples true-instructions)"
	ours i500t time,period,ip | tr -d .: | cmp - samples
}

@test "PT: counts of instructions and cycles add up to the run's" {
	trace pt cycles=1
	local count
	count=$(wc -l <true-instructions)
	same "$count $count" "$(ours b ip,ipc | awk -F '[(/)]' '{ i += $2; c += $3 } END { print i, c }')"
}

@test "PT: time goes on when the 56 bits of a TSC packet wrap" {
	trace pt ticks=$(((3 << 56) - 5000)) sync=100
	ours b time | tr -d .: >stamps
	sort -c stamps
	(($(head -n 1 stamps) == (3 << 56) - 3000 && $(tail -n 1 stamps) > 3 << 56))
}

@test "call stacks follow a thread from CPU to CPU, and fold" {
	for kind in pt etm; do
		trace $kind per_cpu=1 interrupt=301
		trace-decode-aux --itrace=i1ig t.data | trace-symbolize | trace-fold >folded
		same "$(wc -l <true-instructions)" "$(awk '{ all += $NF } END { print all }' folded)"
		same 'traced;_start;outer;middle;leaf' "$(grep leaf folded | cut -d ' ' -f 1)"
		run -1 grep -v '^traced;_start' folded
	done
}

@test "PT: an overflow is an error at its place, where stacks start again" {
	trace pt overflow=700
	branches_are_true
	local count
	count=$(grep -A1 -v ' 0$' true-branches | awk '$2 == 0 && last != 0 { n++ } { last = $3 } END { print n }')
	same "overflow $count" "$(errors)"
	errors --itrace=be-o | diff /dev/null -
	contains "$(errors --itrace=b)" "Intel PT $count"
	trace-decode-aux -q --itrace=i1ig t.data | trace-symbolize -q | trace-fold -q | grep -q '^traced;leaf '
	run -1 trace-decode-aux --strict -o out t.data
}

@test "an error is printed where perf prints it" {
	need_command perf
	trace pt overflow=700
	same "$(perfs be ip | cut -d : -f 1 | sed 's/time .* cpu/cpu/; s/ip .* code/code/')" \
		"$(ours be ip | cut -d : -f 1 | sed 's/time .* cpu/cpu/; s/ip .* code/code/')"
}

@test "a truncated AUX record is an error, and decoding goes on" {
	for kind in pt etm; do
		trace $kind truncate=900
		branches_are_true
		same "lost trace $(($(wc -l <true-instructions) / 900))" "$(errors)"
	done
}

@test "PT: what snapshots repeat is decoded once" {
	trace pt snapshots=1000 sync=200 repeat=10
	branches_are_true
	errors | diff /dev/null -
}

@test "CoreSight: branches are those of the run, formatted or raw, with IDs from either source" {
	for choices in '' 'timeless=1 no_return_stack=1' raw=1 'hardware_ids=1 per_cpu=1 repeat=2' \
		'per_cpu=1 interrupt=301 repeat=4 sync=100'; do
		# shellcheck disable=SC2086 # a list of words
		trace etm $choices
		branches_are_true
		errors | diff /dev/null -
	done
	ours i1i ip | cmp - true-instructions
}

@test "CoreSight: --dump lists an exception for each system call, in ETMv4 and ETE" {
	for raw in 0 1; do
		trace etm raw=$raw
		same "$(grep -c ' 0$' true-branches)" "$(trace-decode-aux --dump t.data | grep -c I_EXCEPT)"
	done
}

@test "CoreSight: branches are perf's, which lacks only the last" {
	need_command perf
	trace etm timeless=1
	perf version --build-options >/dev/null && perfs b tid,ip,addr >theirs || skip "this perf has no CoreSight decoder"
	ours b tid,ip,addr | sed '$d' | cmp - theirs
}

@test "the bytes are the same on any number of threads, and from a pipe or a stream" {
	for kind in pt etm; do
		trace $kind per_cpu=1 interrupt=3001 repeat=120 sync=1000
		trace-decode-aux -j 1 <t.data >one
		trace-decode-aux -j 5 <t.data | cmp - one
		trace-print -F tid,ip,addr one | awk '{ print $1, $2, $4 }' | cmp - true-branches
		# shellcheck disable=SC2002 # a pipe on purpose
		cat t.data | trace-decode-aux | cmp - one
		trace-cat t.data | trace-decode-aux | trace-print -F tid,time,ip | cmp - <(trace-print -F tid,time,ip one)
	done
}

@test "resets change nothing" {
	trace pt per_cpu=1 interrupt=301
	for letters in b i50ig; do
		ours $letters comm,ip,sym >expected
		TRACEPIPE_TABLE_CAP=16 ours $letters comm,ip,sym | cmp - expected
	done
}

@test "a trace without time is decoded before its machine ends, however often the model is reset" {
	trace pt timeless=1
	TRACEPIPE_TABLE_CAP=16 trace-decode-aux t.data t.data | trace-print -F comm,tid,ip,addr |
		awk '$1 == "traced" { print $2, $3, $5 }' | cmp - <(cat true-branches true-branches)
}

@test "several recordings are decoded one after the other, and a second decoding adds nothing" {
	trace pt
	trace-decode-aux t.data t.data | trace-decode-aux | trace-print -F tid,ip,addr |
		awk '{ print $1, $2, $4 }' | cmp - <(cat true-branches true-branches)
}

@test "random damage gives errors, and most of the trace still decodes" {
	for kind in pt etm; do
		for seed in 1 2 3 4; do
			trace $kind damage=$seed repeat=20 sync=50 cycles=1
			[[ -n $(errors --itrace=bi100igle) ]]
			(($(ours b ip | wc -l) > $(wc -l <true-branches) / 3))
		done
	done
}

@test "a long damaged trace gives a whole stream, the same on any number of threads" {
	for kind in pt etm; do
		trace $kind damage=10 per_cpu=1 megabytes=1 sync=200
		trace-decode-aux -q -j 1 <t.data >one
		trace-decode-aux -q -j 4 <t.data | cmp - one
	done
}

@test "a missing binary is named once, and is one error however often the trace enters it" {
	trace pt
	run -0 --separate-stderr trace-decode-aux --symfs /nonexistent -o out t.data
	same 1 "$(grep -c "$BATS_FILE_TMPDIR/pt: .*--symfs" <<<"$stderr")"
	same "$BATS_FILE_TMPDIR/pt 1" "$(errors --symfs /nonexistent)"
}

@test "a cut recording gives what was whole, and exit 3" {
	trace pt repeat=200
	head -c 200000 t.data >cut.data
	run -3 bash -c 'trace-decode-aux cut.data >out'
	run -3 trace-info out
	run -3 trace-print -q -F ip out
	((${#lines[@]} > 1000))
}

@test "wrong letters are refused by name" {
	run -2 trace-decode-aux --itrace=by
	contains "$output" "'y' is a letter that only perf has"
	one_line 2 'cannot give stacks' trace-decode-aux --itrace=iqg
	run -2 trace-decode-aux --itrace=i10s
	contains "$output" 'a period ends with'
	run -2 trace-decode-aux --itrace=g0
}

@test "trace-print --call-trace indents each call by its depth" {
	trace pt
	for letters in b cr cg; do
		trace-decode-aux --itrace=$letters t.data | trace-symbolize | trace-print --call-trace |
			sed -n '1,5s/[^)]*) *\( \{16\}\)\?//p' >names
		same 'outer middle leaf recurse recurse' "$(xargs <names)"
		same '0 4 8 4 8' "$(trace-decode-aux --itrace=$letters t.data | trace-symbolize | trace-print --call-trace |
			awk 'NR <= 5 { at = length($0) - length($NF); if (NR == 1) first = at; print at - first }' | xargs)"
	done
}

@test "trace-print shows the bytes that objdump does, and their text" {
	need_command objdump
	trace pt
	objdump -d --insn-width=15 "$BATS_FILE_TMPDIR/pt" | awk -F '\t' 'NF > 2 { sub(/:/, " insn:", $1); $0 = $1 " " $2; gsub(/ +/, " "); gsub(/^ | $/, ""); print }' >listed
	ours i1i ip,insn | sort -u >shown
	(($(wc -l <shown) > 50))
	sort -u listed | comm -23 shown - | diff /dev/null -
	contains "$(ours c ip,disasm)" "call 0x$(nm "$BATS_FILE_TMPDIR/pt" | awk '$3 == "leaf" { sub(/^0+/, ""); print $1 }')"
}

@test "trace-info shows the sink and the tracer's options" {
	trace etm
	same 'cs_etm default contextid1,timestamp,retstack ETMv4' \
		"$(trace-info --json t.data | jq -r '.hardware_trace | "\(.kind) \(.sink) \(.options | join(",")) \(.tracers[1].protocol)"')"
}

@test "a real PT capture has perf's packets" {
	need_pt_decoder
	need_command perf
	need_shared corpus/quipper
	local data=$SHARED/corpus/quipper/perf.data.intel_pt-4.14
	# Both give the place, the bytes in 48 columns, and the packet.
	packets() {
		awk '/ (PAD|MODE|PIP|PSB)/ || !/^[0-9a-f]+:  / { next } { text = substr($0, 60); $0 = $1 " " text; $1 = $1; print }'
	}
	perf script -D -i "$data" 2>/dev/null | awk '/Processor Trace data/ { on = 1 } !NF { on = 0 } on' |
		sed 's/^\.  //' | packets >theirs
	(($(wc -l <theirs) > 50000))
	trace-decode-aux --dump "$data" | packets | cmp - theirs
}

@test "a real PT capture has perf's times, CPUs and threads" {
	need_pt_decoder
	need_command perf
	need_shared corpus/quipper
	cp "$SHARED/corpus/quipper/perf.data.intel_pt-4.14" t.data
	same "$(perfs p tid,cpu,time,event | grep -v cycles)" "$(ours p tid,cpu,time,event | grep -v cycles)"
	same "$(perfs p tid,time,event)" "$(ours p tid,time,event)"
	# With no binaries, perf finds its feet less often, and sometimes a packet later.
	perfs b tid,cpu,time,flags,addr 2>/dev/null | grep 'tr strt' | sort -u >theirs
	(($(ours b tid,cpu,time,flags,addr | sort -u | comm -12 - theirs | wc -l) > 500))
	trace-decode-aux -q --itrace=p "$SHARED/corpus/quipper/perf.data.piped.intel_pt-4.14" | trace-print -q | grep -c psb:
}

@test "a real CoreSight capture whose data is missing says so" {
	need_library libopencsd
	need_shared corpus/simpleperf
	cp "$SHARED/corpus/simpleperf/perf_with_missing_aux_data.data" t.data
	contains "$(errors)" 'gap '
}

@test "real CoreSight captures take the branches that simpleperf counted" {
	need_library libopencsd
	need_shared corpus/simpleperf
	[[ -e ${ETM_SYMFS-}/data/local/tmp/etm_test_loop ]] || skip 'ETM_SYMFS does not hold data/local/tmp/etm_test_loop'
	for name in perf_etm perf_with_unformatted_trace; do
		trace-decode-aux --symfs "$ETM_SYMFS" "$SHARED/corpus/simpleperf/$name.data" | trace-print -F ip,addr |
			awk '$1 != 0 { n["1" substr($1, length($1) - 2) "->" ($3 == 0 ? 0 : "1" substr($3, length($3) - 2))]++ }
				END { for (edge in n) print edge ":" n[edge] }' | sort >taken
		# simpleperf does not follow returns.
		grep -e '->' "$SHARED/corpus/simpleperf/perf_etm.expected.txt" | sed 's/1088->0/1088->10a4/' | diff - taken
	done
}

@test "brstackinsn and srccode list the instructions and source lines that perf does" {
	need_command perf
	trace pt
	cc -g -O1 -static -nostdlib -fno-stack-protector "$TESTS/programs/branchy.c" -o with-lines
	make-trace pt "$PWD/with-lines" >t.data
	agrees_with_perf i500il6 ip,brstackinsn
	grep -q '^leaf.*:$' theirs
	agrees_with_perf i900il3 ip,brstackinsnlen,srccode
	agrees_with_perf i50i ip,srccode
	grep -q '^|[0-9]* .*;$' theirs
	contains "$(ours i500il6 brstackinsn,disasm)" ' ret #'
}
