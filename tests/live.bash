# shellcheck shell=bash
# For suites that trace running programs. They trace only processes that they start.

need_events() {
	local refusal
	refusal=$(once events-open trace-record -e cpu-clock:u -o /dev/null -- true 2>&1) || {
		contains "$refusal" "not permitted"
		skip "may not record here: see kernel.perf_event_paranoid"
	}
}

need_bpf() {
	local refusal
	need_library libbpf
	refusal=$(once bpf-loads trace-record --syscalls -o /dev/null -- true 2>&1) || {
		contains "$refusal" "not permitted"
		skip "may not load BPF programs here"
	}
}

need_uprobes() {
	need_root "set probes"
	[[ -e /sys/bus/event_source/devices/uprobe ]] || skip "the kernel has no uprobes"
}

need_namespaces() {
	unshare --mount --pid --fork true 2>/dev/null || skip "may not make namespaces here"
}

# with_tracefs COMMAND...: in a mount namespace of its own.
with_tracefs() {
	unshare --mount sh -c 'mountpoint -q /sys/kernel/tracing ||
		mount -t tracefs nodev /sys/kernel/tracing; exec "$@"' - "$@"
}

# start COMMAND...: runs it in the background until the test ends. $! is its process.
start() {
	"$@" 3>&- &
	echo $! >>"$BATS_TEST_TMPDIR/started"
}

teardown() {
	local pid
	[[ -e $BATS_TEST_TMPDIR/started ]] || return 0
	for pid in $(jobs -p); do
		! grep -qx "$pid" "$BATS_TEST_TMPDIR/started" || kill "$pid" 2>/dev/null || true
	done
}

# is_named PID NAME
is_named() {
	[[ $(cat "/proc/$1/comm") == "$2" ]]
}

has_ended() {
	[[ ! -e /proc/$1 ]] || grep -q '^State:.Z' "/proc/$1/status"
}

# info FILE KEY: a line of trace-info.
info() {
	trace-info -q "$1" | sed -n "s/^$2: //p"
}

need_two_cpus() {
	taskset -c 0 taskset -c 1 true 2>/dev/null || skip "needs CPUs 0 and 1"
}
