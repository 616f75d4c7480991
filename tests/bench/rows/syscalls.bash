# shellcheck shell=bash
# Reading system calls, and what tracing them costs the program.

if recording syscalls; then
	race "syscalls: trace-syscalls / perf trace" 5 "trace-syscalls syscalls.data" \
		"perf trace -i syscalls.data -o /dev/null"
fi

tracing_cost() {
	local program="dd if=/dev/zero of=/dev/null bs=1 count=100000"
	local plain=() ours=() peers=() run figures
	for ((run = 0; run < ${RUNS:-5}; run++)); do
		plain+=("$(seconds "$program")")
		ours+=("$(seconds "trace-record --strict --syscalls -o /dev/null -- $program")")
		peers+=("$(seconds "strace -f -o /dev/null $program")")
	done
	read -ra figures < <(awk -v plain="$(median "${plain[@]}")" -v ours="$(median "${ours[@]}")" \
		-v peer="$(median "${peers[@]}")" 'BEGIN { print ours - plain, peer - plain, (peer - plain) / (ours - plain) }')
	verdict "$(printf '200,000 calls: trace-record adds %.3f s, strace %.3f s: %.1fx' "${figures[@]}")" \
		"${figures[2]}" '>=' 5
}

if command -v strace >/dev/null && trace-record --syscalls -o /dev/null -- true; then
	tracing_cost
else
	echo "the cost of tracing system calls needs strace, libbpf and root"
fi
