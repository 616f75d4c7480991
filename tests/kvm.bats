#!/usr/bin/env bats
# trace-kvm, on real recordings that have perf's reports beside them.
load common
load recordings

setup() {
	need_command jq
	cd "$BATS_TEST_TMPDIR" && lab_recordings
}

# rows <REPORT: reason, count, both shares, and the least, greatest and mean time.
rows() {
	awk '$3 ~ /[0-9]%$/ { print $1, $2, $3, $4, $5, $6, $7 }'
}

# column KEY OPTION...
column() {
	trace-kvm --json "${@:2}" | jq -r ".$1" | xargs
}

@test "counts and times equal perf's" {
	local report event
	for report in x86_64-kvm/report-{vmexit,mmio,ioport}.txt arm64-kvm/report-vmexit.txt; do
		event=${report##*-}
		[[ $(rows <"$report") ]]
		same "$(rows <"$report")" "$(trace-kvm --event="${event%.txt}" "${report%/*}/stat.data" | rows)"
	done
}

@test "on arm64, --time-in host measures from each exit to the next entry" {
	local expected
	# perf script prints microseconds, so each of the 10 may be off by one.
	expected=$(awk '/kvm_exit/ { start = /DABT_LOW/ ? $4 + 0 : 0 }
		/kvm_entry/ && start { sum += $4 - start } END { printf "%.0f", sum * 1e6 }' arm64-kvm/stat.script.txt)
	same true "$(trace-kvm --json --time-in host arm64-kvm/stat.data |
		jq "select(.reason == \"DABT_LOW\") | (.total / 1000 - $expected | fabs) < 10")"
	same "6 4" "$(column count --event mmio arm64-kvm/stat.data)"
}

@test "--key sorts as perf's does, where time is the mean" {
	same "npf io interrupt cpuid hlt" "$(column reason --key time x86_64-kvm/stat.data)"
	same "hlt npf io cpuid interrupt" "$(column reason --key min_t x86_64-kvm/stat.data)"
}

@test "--vcpu and --pid choose among guests" {
	same "15 11 8 7 2" "$(column count --vcpu 0 --pid 118 x86_64-kvm/stat.data)"
	same "10 8 2 1" "$(column count --vcpu 0 arm64-kvm/stat.data)"
	trace-kvm --json --vcpu 1 x86_64-kvm/stat.data | diff /dev/null -
	trace-kvm --json --pid 119 x86_64-kvm/stat.data | diff /dev/null -
}

@test "two recordings add up, through streams and frequent resets" {
	same "30 22 16 14 4" "$(cat <(trace-cat x86_64-kvm/stat.data) <(trace-cat x86_64-kvm/stat.data) |
		TRACEPIPE_TABLE_CAP=16 column count)"
}

@test "a missing event is named" {
	one_line 2 "lacks the event kvm:kvm_pio" trace-kvm --event ioport arm64-kvm/stat.data
	one_line 2 "lacks the event kvm:kvm_entry" trace-kvm "$DEMO/perf.data.zst"
}
