#!/usr/bin/env bats
# trace-record on hardware that is made up: a sysfs of files, and PMUs that a library plays.
load common
load live

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -O2 -g -o chain "$TESTS/programs/chain.c"
	gcc -O1 -shared -fPIC -D_GNU_SOURCE -o fake-pmu.so "$TESTS/programs/fake-pmu.c"
	make_sysfs
}

# put FOLDER FILE=TEXT...
put() {
	local folder=sys/bus/event_source/devices/$1 pair
	for pair in "${@:2}"; do
		mkdir -p "$(dirname "$folder/${pair%%=*}")"
		echo "${pair#*=}" >"$folder/${pair%%=*}"
	done
}

make_sysfs() {
	put intel_pt type=8 nr_addr_filters=2 caps/{mtc=1,mtc_periods=249,psb_cyc=1,psb_periods=3f} \
		format/{pt=config:0,cyc=config:1,mtc=config:9,tsc=config:10,noretcomp=config:11} \
		format/{branch=config:13,mtc_period=config:14-17,psb_period=config:24-27}
	put arm_spe_0 type=9 cpumask=0-1 caps/min_interval=1024 \
		format/{ts_enable=config:0,load_filter=config:33,min_latency=config2:0-11}
	put cs_etm type=10 sinks/{tmc_etr0=0x8a3b1c2d,tmc_etf0=0x11} \
		format/{contextid=config:14,timestamp=config:28,retstack=config:29,sinkid=config2:0-31}
	put cpu_core type=4 cpus=0 format/{event=config:0-7\,32-35,umask=config:8-15} \
		events/mem-loads=event=0x1cd,umask=0x1
	put cpu_atom type=11 cpus=1
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	ln -s "$BATS_FILE_TMPDIR/chain" .
}

dry_run() {
	SYSFS_PATH=$BATS_FILE_TMPDIR/sys trace-record --dry-run "$@"
}

# member NAME OPTION...: of the attrs that would be used.
member() {
	dry_run "${@:2}" | sed -n "s/^  $1: //p" | xargs
}

need_fake_pmu() {
	need_events
	need_two_cpus
	skip_if_sanitized
	FAKED=(env SYSFS_PATH="$BATS_FILE_TMPDIR/sys" LD_PRELOAD="$BATS_FILE_TMPDIR/fake-pmu.so")
}

# traced CPU FILE: the runs of numbers that the stream has from that CPU's made-up trace.
traced() {
	grep -aoE "cpu$1 [0-9]{10}" "$2" | awk '
		{ n = $2 + 0 }
		NR == 1 { first = n }
		NR > 1 && n != last + 1 { printf "%d-%d ", first, last; first = n }
		{ last = n }
		END { if (NR) printf "%d-%d", first, last }'
}

@test "terms go where sysfs says, also when their bits are apart" {
	same 0x1000001cd "$(member config -e mem-loads)"
	same 0x2000003c0 "$(member config -e cpu_core/event=0x2c0,umask=3/u)"
	same "1 5000" "$(member exclude_kernel -e cpu_core/event=1/u) $(member sample_period -e cpu_core/period=5000/)"
	same "0xb00000001 0x400000001" "$(member config -e instructions)"
	one_line 2 "umask can be at most 255" dry_run -e cpu_core/umask=256/
	one_line 2 "did you mean umask" dry_run -e cpu_core/umsk=1/
	same 0xffffffffffffffff "$(member config -e rffffffffffffffff)"
	one_line 2 "at most 64 bits" dry_run -e r10000000000000000
}

@test "Intel PT gets the defaults that its capabilities allow, which terms override" {
	same 0x300e601 "$(member config -e intel_pt//u)"
	same 0x300e403 "$(member config -e intel_pt/cyc,mtc=0/)"
	member use_clockid -e intel_pt// | lines_are ""
}

@test "Arm SPE gets its least interval, and CoreSight its sink in config2" {
	same "9 0x200000001 0xa 1024" "$(for name in type config config2 sample_period; do
		member $name -e arm_spe/load_filter,min_latency=10/
	done | xargs)"
	same "0x30004000 0x8a3b1c2d" \
		"$(member config -e cs_etm/@tmc_etr0,retstack/) $(member config2 -e cs_etm/@tmc_etr0,retstack/)"
	one_line 2 "there are: tmc_etf0, tmc_etr0" dry_run -e cs_etm/@funnel/
	one_line 2 "only one hardware trace" dry_run -e cs_etm//,intel_pt//
}

@test "an address filter's symbol becomes its range in the file" {
	local start size
	read -r start size _ < <(nm -S chain | grep -w main)
	same "$(printf 'filter 0x%x/0x%x@%s' "0x$start" "0x$size" "$(readlink chain)")" \
		"$(member filter -e intel_pt//u --filter 'filter main @ ./chain')"
	one_line 2 "at most 2 address filters" dry_run -e intel_pt// --filter 'filter 1/1,filter 2/1' --filter 'filter 3/1'
}

@test "--list has the PMUs, their events and their sinks" {
	run -0 env SYSFS_PATH="$BATS_FILE_TMPDIR/sys" trace-record --list
	contains "$output" $'trace\tintel_pt//'
	contains "$output" $'sink\tcs_etm/@tmc_etr0/'
	contains "$output" $'event\tcpu_core/mem-loads/'
	contains "$output" $'software\tcpu-clock'
}

@test "address filters that the driver would refuse are refused without it" {
	one_line 2 "no size" dry_run -e cs_etm// --filter 'start 0x1000/0x10'
	one_line 2 "no size" dry_run -e cs_etm// --filter 'stop main / spin @ ./chain'
	one_line 2 "no tracestop" dry_run -e cs_etm// --filter 'tracestop 0x1000/0x10'
	one_line 2 "not both" dry_run -e cs_etm// --filter 'filter 0x1000/0x10' --filter 'start 0x2000'
	one_line 2 "no start or stop" dry_run -e intel_pt// --filter 'start 0x1000'
	one_line 2 "takes no address filters" dry_run -e arm_spe// --filter 'filter 0x1000/0x10'
	same "start 0x1000,stop 0x2000" "$(member filter -e cs_etm// --filter 'start 0x1000, stop 0x2000')"
}

@test "-b and -j ask for the branches that perf_event.h numbers so" {
	same 0x8 "$(member branch_sample_type -e cpu_core/event=1/ -b)"
	same 0x31 "$(member branch_sample_type -e cpu_core/event=1/ -j any_call,any_ret,u)"
	same 0x10009 "$(member branch_sample_type -e cpu_core/event=1/ -j u -j save_type)"
	(($(member sample_type -e cpu_core/event=1/ -b) & 1 << 11))
	one_line 2 "is not one of: any, any_call" dry_run -j calls
	need_events
	one_line 2 "no branch stacks" trace-record -e cpu-clock:u -b -o out.trace -- true
}

@test "a group is made for each kind of core, and with :S only its leader samples" {
	same "0xb00000000 0xb00000001 0x400000000 0x400000001" "$(member config -e '{cycles,instructions}:S')"
	same "member member" "$(member group -e '{cycles,instructions}:S')"
	same "9 9" "$(member sample_period -c 9 -e '{cycles,instructions}:S')"
	same "9 9 9 9" "$(member sample_period -c 9 -e '{cycles,instructions}')"
	same "1 1 0" "$(member exclude_kernel -e '{cs,faults}:u,cpu-clock') $(member group -e cs,faults | wc -w)"
	one_line 2 "holds no other" dry_run -e '{cs,{faults}}'
	one_line 2 "a group is" dry_run -e '{cs,faults'
	one_line 2 "name is empty" dry_run -e '{}'
	one_line 2 "the modifiers are" dry_run -e '{cs}:x'
}

@test "where a PMU's number is refused in a hardware event, each kind of core gets the plain one" {
	need_fake_pmu
	"${FAKED[@]}" trace-record -e cycles:u -c 250000 -o out.trace -- \
		sh -c 'taskset -c 0 ./chain 10000000; taskset -c 1 ./chain 10000000'
	trace-print -q --json out.trace | jq -r 'select(.comm == "chain") | "\(.event) \(.cpu)"' | sort -u |
		lines_are "cpu_atom/cycles/u 1" "cpu_core/cycles/u 0"
}

@test "a CPU with no path to the sink is skipped with a warning, and the last one is an error" {
	need_fake_pmu
	one_line 0 "CPU 1: it has no hardware trace" \
		"${FAKED[@]}" FAKE_SINKLESS=2 trace-record -e cs_etm//u -o out.trace -- true
	same "0-999, " "$(traced 0 out.trace), $(traced 1 out.trace || true)"
	run -1 trace-cat --strict -o /dev/null out.trace
	one_line 2 "no path to the sink" "${FAKED[@]}" FAKE_SINKLESS=-1 trace-record -e cs_etm//u -o out.trace -- true
	run -1 grep mlock stderr
}

# snapshots EVENT SIZE: the numbers that two snapshots hold, each taken after 1,000 more.
snapshots() {
	start "${FAKED[@]}" trace-record -e "$1" "-S$2" -C 0 -- sleep 1000 >out.trace
	wait_until test -s out.trace
	kill -USR2 $!
	wait_until grep -qa "cpu0 0000000999" out.trace
	kill $!
	wait $!
	traced 0 out.trace
}

@test "snapshots keep the end of the trace, on SIGUSR2 and at the exit" {
	need_fake_pmu
	(($(getconf PAGESIZE) == 4096)) || skip "the rings of this test are smaller than a page"
	# A ring of 4 KiB holds 256 numbers, and one of 16 KiB holds 1,024.
	same "744-999 1744-1999" "$(snapshots cs_etm//u 4096)"
	same "744-999 1744-1999" "$(snapshots intel_pt//u e4K)"
	same "0-1999" "$(snapshots cs_etm//u 16K)"
	same "0-999 976-1999" "$(snapshots intel_pt//u 16K)"
	one_line 2 "needs a hardware trace" trace-record -S -- true
}

@test "--per-thread gives a hardware trace to its thread, and perf reads it so" {
	need_fake_pmu
	need_command perf
	"${FAKED[@]}" trace-record -e arm_spe//u --per-thread -o out.trace -- sh -c 'echo $$ >pid'
	trace-cat --to perf -o perf.data out.trace
	contains "$(perf report -D -i perf.data 2>&1 | grep 'PERF_RECORD_AUXTRACE ')" "tid: $(cat pid)  cpu: -1"
}
