# shellcheck shell=bash disable=SC2034
# What every suite loads. Tests run in a folder of their own, with the built commands on PATH.
bats_require_minimum_version 1.5.0

TESTS=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
TOP=${TESTS%/*}
BUILD=${BUILD:-$TOP/build}
SHARED=${TRACEPIPE_SHARED:-$TOP/../shared}
TEST_TOOLS=${TEST_TOOLS:-$TOP/build/tools}
DEMO=$TOP/contrib/demo
export PATH=$BUILD/bin:$BUILD/tests/tools:$PATH LC_ALL=C HOME=$BATS_FILE_TMPDIR/home
unset DEBUGINFOD_URLS XDG_CACHE_HOME "${!TRACEPIPE_@}"
set -o pipefail

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# need_command NAME...
need_command() {
	local name
	for name; do
		command -v "$name" >/dev/null || skip "$name is not installed"
	done
}

# need_tool NAME: one that contrib/install-tools gets from conda-forge. It goes first on PATH.
need_tool() {
	[[ -d $TEST_TOOLS/$1/bin ]] || skip "$1 is not installed: run make tools"
	PATH=$TEST_TOOLS/$1/bin:$PATH
}

need_slow() {
	[[ -n ${SLOW:-} ]] || skip "takes long: run make check SLOW=1"
}

# need_library NAME: as the build's summary spells it.
need_library() {
	grep -qw "^Libraries:.* $1" "$BUILD/config" || skip "built without $1"
}

# need_shared PATH: something under ../shared.
need_shared() {
	[[ -e $SHARED/$1 ]] || skip "../shared/$1 is not here"
}

# rustup keeps its compilers under the real home.
need_rustc() {
	export RUSTUP_HOME=${RUSTUP_HOME:-$(getent passwd "$EUID" | cut -d: -f6)/.rustup}
	rustc --version >/dev/null 2>&1 || skip "rustc is not installed"
}

need_root() {
	((EUID == 0)) || skip "needs root${1:+ to $1}"
}

need_x86_64() {
	[[ $(uname -m) == x86_64 ]] || skip "needs an x86-64 host"
}

need_pt_decoder() {
	need_library libipt
	need_library libzydis
}

need_guest() {
	need_shared lab
	need_library libbpf
	skip_if_sanitized
	[[ -n ${LAB_WORK:-} ]] || skip "set LAB_WORK to the folder that ../shared/lab/fetch.sh filled"
}

# once NAME COMMAND...: a check of this machine, which a run repeats only if it has failed.
once() {
	[[ -e $BATS_RUN_TMPDIR/$1 ]] || { "${@:2}" && : >"$BATS_RUN_TMPDIR/$1"; }
}

# For setup_file, where bats takes a skip for a failure.
can_record() {
	once perf-records perf record -q -N --no-bpf-event -e cpu-clock:u -o /dev/null true 2>/dev/null
}

need_recording() {
	need_command perf
	can_record || skip "perf may not record here: see kernel.perf_event_paranoid"
}

# For a test of how much time was sampled. While a virtual machine's host keeps the CPU, a thread's
# clock runs on but the timer gives no samples, so such a test is tried again.
depends_on_timer() {
	# shellcheck disable=SC2034 # bats reads it
	BATS_TEST_RETRIES=3
}

# record FILE PERF-RECORD-ARGUMENT...
record() {
	# Newer kernels refuse their call chains to an ordinary user, even for an event in user mode.
	local chains=()
	[[ $* != *-clock:u* ]] || chains=(--user-callchains)
	perf record --quiet --no-buildid-cache --no-bpf-event "${chains[@]}" -o "$@"
}

# same EXPECTED ACTUAL
same() {
	[[ $1 == "$2" ]] || { printf 'expected: %s\n  actual: %s\n' "$1" "$2" >&2 && false; }
}

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] || { printf 'expected a part: %s\n             in: %s\n' "$2" "$1" >&2 && false; }
}

# share_matching REGEX <FOLDED: the whole percentage of the weight whose stack matches.
share_matching() {
	PATTERN=$1 awk '{ weight = $NF; all += weight; sub(/ [0-9]+$/, "") }
		$0 ~ ENVIRON["PATTERN"] { matching += weight }
		END { print all ? int(100 * matching / all) : 0 }'
}

# The sanitizers need much memory, and the build does not depend on them.
skip_if_sanitized() {
	! grep -q 'with sanitizers' "$BUILD/config" || skip "the plain build's run covers this"
}

# Under tests/arm64/run-emulated, the commands take this machine's recordings for another's.
skip_if_emulated() {
	[[ -z ${EMULATED:-} ]] || skip "the commands are emulated: this machine's processes, vDSO and plugins are not theirs"
}

# demo_trace: the demo's recording as a stream, unwound and named.
demo_trace() {
	trace-unwind --symfs "$DEMO" "$DEMO/perf.data.zst" | trace-symbolize --symfs "$DEMO"
}

# trace_branchy FILE [NAME=NUMBER...]: an Intel PT recording of ./branchy, which it builds.
trace_branchy() {
	need_pt_decoder
	need_x86_64
	gcc -O1 -static -nostdlib -fno-stack-protector -o branchy "$TESTS/programs/branchy.c"
	make-trace pt "${@:2}" "$PWD/branchy" >"$1"
}

# recipe_in PAGE SECTION: the fenced lines under that heading of a manual page.
recipe_in() {
	sed -n "/^# $2\$/,/^# /p" "$TOP/man/$1.scd" | awk '/^```/ { inside = !inside; next } inside'
}

has_temporary_file() {
	compgen -G '.tracepipe.*' >/dev/null
}

# lines_are LINE... <TEXT
lines_are() {
	diff <(printf '%s\n' "$@") -
}

# one_line STATUS PART COMMAND...: it exits so, with one line on standard error and no output.
one_line() {
	local expected=$1 part=$2 status=0
	shift 2
	"$@" >stdout 2>stderr || status=$?
	same "$* $expected" "$* $status"
	same 1 "$(wc -l <stderr)"
	contains "$(cat stderr)" "$part"
	[[ ! -s stdout ]]
}

# wait_until COMMAND...
wait_until() {
	local tries
	for ((tries = 0; tries < 600; tries++)); do
		"$@" && return
		sleep 0.05
	done
	false
}
