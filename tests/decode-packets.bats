#!/usr/bin/env bats
# trace-decode-aux on packets written out from the manuals, for what no test program can do.
load common

USER=0x401000 KERNEL=0xffffffff81000000
PSB='02820282028202820282028202820282' PSBEND=0223 TAKEN=06 DISABLE=01

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cat >code.s <<-'END'
		.globl _start, _text
		_text: _start:
		.org 0x00; .byte 0x0f, 0x1f, 0x44, 0, 0; call f; jmp *%rax
		.org 0x10; f: ret
		.org 0x20; jmp *%rax
		.org 0x30; 1: jmp 1b
		.org 0x40; vmresume
		.org 0x50; jz 1f; 1: jmp *%rax
		.org 0x60; jz 1f; jmp *%rax
		.org 0x70; 1: nop; nop; nop; jmp *%rax
		.org 0x80; mov %rax, %cr3; nop; sysretq
		.org 0x90; .byte 0xf3, 0x0f, 0x01, 0xca # eretu
		.org 0xa0; .byte 0xd5, 0x00, 0xa1; .quad 0x401020 # jmpabs
		.org 0xb0; .byte 0xd5, 0x18, 0x01, 0xc0, 0xd5, 0x10, 0xff, 0xd0 # add %rax, %r16; call *%r16
	END
	for place in user:$USER kernel:$KERNEL; do
		clang --target=x86_64-linux-gnu -fuse-ld=lld -static -nostdlib code.s \
			-Wl,--build-id=none,-z,separate-code,-Ttext="${place#*:}" -o "${place%:*}" || true
	done
}

# Packets with a number, and addresses as offsets into the code.
tsc() { echo "19 7:$1"; }
enable() { echo "d1 8:$((${2:-$USER} + $1))"; }
tip() { echo "cd 8:$((${2:-$USER} + $1))"; }
fup() { echo "dd 8:$((${2:-$USER} + $1))"; }
sync_at() { echo "$PSB $(tsc "$1") 9901 $PSBEND"; }

# pt [FILTER] <LINES: a recording of thread 7, on a Skylake unless CPU says otherwise.
pt() {
	need_pt_decoder
	[[ -e $BATS_FILE_TMPDIR/user ]] || skip 'needs clang and lld'
	{
		echo "event x86_64 GenuineIntel,6,${CPU:-94},3 ${CONFIG:-0x2401}"
		echo "record 70 0 0 0 0 8:1 8:8 8:0 8:1 8:0 8:1 8:0x400 8:0x800 8:0 8:0 8:0 8:0x200 8:0x3c000 8:100 8:1 8:2 8:20 8:$((${#1} + 1)) =$1" |
			sed 's/=filter /66696c74657220 =/'
		echo "record 1 1 0 0 0 4:-1 4:0 8:$((KERNEL + ${SLIDE:-0})) 8:4096 8:$((KERNEL + ${SLIDE:-0})) =[kernel.kallsyms]_text"
		echo "record 1 2 7 0 1 4:7 4:7 8:$USER 8:4096 8:0x1000 =${MAPPED:-$BATS_FILE_TMPDIR/user}"
		cat
	} | make-trace script >t.data
}

# decoded OPTION...: a word for each branch and error, with the low digits of addresses.
decoded() {
	trace-decode-aux -q "$@" t.data | trace-print -q --json | jq -r '
		def low: if . == "0x0" then "" else .[-2:] end;
		if .type == "sample" then "\(.ip | low)>\(.addr | low)" elif .type == "error" then "[\(.subject)]" else empty end' | xargs
}

printed() {
	trace-decode-aux -q "${@:2}" t.data | trace-print -q --ns -F "$1" | awk '{ $1 = $1; print }' | paste -sd '|'
}

@test "PT: outcomes that come before a deferred target wait for it" {
	pt '' <<<"data 0 7 -1 9 $(sync_at 10) $(enable 0x50) 0a $(tip 0x60) $DISABLE"
	same '>50 52>60 60>70 73>' "$(decoded)"
}

@test "PT: padding between records is dropped, even inside a packet" {
	pt '' <<-END
		data 0 7 -1 9 $(sync_at 10) d1 2:0x1000
		data 31 7 -1 9 6:0x40 $TAKEN $DISABLE
	END
	same '>00 05>10 10>0a 0a>' "$(decoded)"
}

@test "PT: missing bytes, and partial or collided records, are errors at their place" {
	local run
	run="$(sync_at 10) $(enable 0x20) $DISABLE 0000"
	pt '' <<-END
		data 0 7 -1 9 $run $run $run
		record 11 0 7 0 20 8:0 8:40 8:4
		record 11 0 7 0 30 8:40 8:40 8:8
		data 999 7 -1 9 $run
	END
	same '>20 20> [partial trace] >20 20> [collision] >20 20> [gap] >20 20>' "$(decoded)"
}

@test "PT: bytes that the kernel reported, and the recording lacks, are an error" {
	pt '' <<-END
		data 0 7 -1 9 $(sync_at 10) $(enable 0x20) $DISABLE
		record 11 0 7 0 20 8:0 8:400 8:0
	END
	same '>20 20> [gap]' "$(decoded)"
}

@test "PT: an endless loop, a mismatch, and bad or PEBS packets are errors" {
	pt '' <<<"data 0 7 -1 9 $(sync_at 10) $(enable 0x30) $TAKEN $(enable 0x60) $(tip 0x20) $DISABLE 026301 \
		$(sync_at 20) 02ff $(sync_at 30) $(enable 0x20) $DISABLE"
	same '>30 30>30 [endless loop] >60 [mismatch] >20 20> [unknown packet] [bad packet] >20 20>' "$(decoded)"
}

@test "PT: an overflow inside a CYC packet is seen on the processors that have that erratum" {
	local lines
	lines="data 0 7 -1 9 $(sync_at 10) $(enable 0x20) 0702f3 $(fup 0x70) $DISABLE"
	pt '' <<<"$lines"
	same '>20 [overflow] >70 73>' "$(decoded)"
	CPU=1 pt '' <<<"$lines"
	[[ $(decoded) != *overflow* ]]
}

@test "PT: after an overflow, no address is compressed against one from before it" {
	pt '' <<<"data 0 7 -1 9 $(sync_at 10) $(enable 0x20 $KERNEL) 02f3 5d 4:$((USER + 0x70)) $DISABLE"
	same '>20 [overflow] >70 73>' "$(decoded)"
}

@test "PT: a direct call out of an address filter ends the trace, with or without its target" {
	pt "filter 0x1000/0x10@$BATS_FILE_TMPDIR/user" <<<"data 0 7 -1 9 $(sync_at 10) $(enable 0) $DISABLE $(enable 0xa) $DISABLE \
		$(enable 0) c1 8:$((USER + 0x10))"
	same '>00 05>10 >0a 0a> >00 05>10' "$(decoded)"
}

@test "PT: PTWRITE and power events carry their payloads" {
	pt '' <<<"data 0 7 -1 9 $(sync_at 10) $(enable 0x70) 02b2 8:0xabcdef $(fup 0x71) 02c2 4:0x21 4:1 0222 00 21 02e2 $(fup 0x72) \
		02a2 12 01 000000 0203 1e00 $DISABLE"
	trace-decode-aux --itrace=wp t.data | trace-print -q --json | jq -c 'select(.type == "sample") | [.event, .ip[-2:], .fields[]]' >got
	diff - got <<-END
		["psb","x0","0x0"]
		["ptwrite","71",1,"0xabcdef"]
		["mwait","72","0x21","0x1"]
		["pwre","72",0,2,1]
		["exstop","72",1]
		["pwrx","72",2,1,"0x1"]
		["cbr","72",30,20]
	END
}

@test "PT: power events while tracing is off leave the next interrupt alone" {
	pt '' <<<"data 0 7 -1 9 $(sync_at 10) 02c2 4:0x21 4:1 0222 00 21 0262 02a2 12 01 000000 $(enable 0x70) $(fup 0x71) $DISABLE"
	same '70' "$(printed ip --itrace=i1ie | cut -c 5-)"
	same 'psb:|mwait:|pwre:|exstop:|pwrx:' "$(printed event --itrace=p)"
}

@test "PT: the instructions of FRED and APX are followed" {
	pt '' <<<"data 0 7 -1 9 $(sync_at 10) $(enable 0x90) $(tip 0xa0) $(tip 0xb0) $(tip 0x20) $DISABLE"
	same '>90 90>a0 a0>b0 b4>20 20>' "$(decoded)"
	same 'tr strt|iret|jmp|call' "$(printed flags | cut -d '|' -f 1-4)"
}

@test "PT: trigger packets, and their FUP, change no branch" {
	pt '' <<<"data 0 7 -1 9 $(sync_at 10) d90001 $(enable 0x70) d9c002 2:1 $(fup 0x71) $(tip 0x20) d92004 $DISABLE"
	same '>70 73>20 20>' "$(decoded)"
	contains "$(trace-decode-aux --dump t.data)" 'TRIG IP:1 Triggers 0x2'
}

# Interrupts are on. A page fault turns them off, its ERETU on, and an instruction off again.
event_trace() {
	CONFIG=0x80002401 pt '' <<<"data 0 7 -1 9 $PSB $(tsc 10) 9905 $PSBEND $(enable 0x70) 025300 8:0xbad 0213010e $(fup 0x71) \
		9901 $(tip 0x90) 02130200 9905 $(tip 0x71) 9901 $(fup 0x72) $DISABLE $*"
}

@test "PT: an event trace gives its events, and the state of the interrupt flag" {
	event_trace
	same '>70 71>90 90>71 73>' "$(decoded)"
	same 'tr strt|hw int (t)|iret (Dt)|tr end (D)' "$(printed flags)"
	trace-decode-aux --itrace=I t.data | trace-print -q --json | jq -c 'select(.type == "sample") | [.event, .ip[-2:], .fields[]]' >got
	diff - got <<-END
		["evt","71",1,1,14,0,"0xbad"]
		["iflag","71",0,1]
		["evt","90",2,1,0,0,"0x0"]
		["iflag","90",1,1]
		["iflag","72",0,0]
	END
}

@test "PT: data that do not fit their event are damage" {
	event_trace 025300 8:0xbad 02130200
	contains "$(decoded)" '73> [bad packet]'
}

@test "PT: a write to CR3 ends the trace, unless it has a packet of its own" {
	pt '' <<<"data 0 7 -1 9 $(sync_at 10) $(enable 0x80) $DISABLE $(enable 0x80) 0243 6:0x100 $DISABLE"
	same '>80 83> >80 84>' "$(decoded)"
}

@test "PT: a VM entry that ends the trace has run, on the processors that write a FUP for it" {
	local lines
	lines="data 0 7 -1 9 $(sync_at 10) $(enable 0x40) $(fup 0x40) $DISABLE"
	pt '' <<<"$lines"
	same 401040 "$(printed ip --itrace=i1i)"
	CPU=1 pt '' <<<"$lines"
	printed ip --itrace=i1i | lines_are ''
}

@test "PT: after an error, any packet with an address lets decoding go on" {
	pt '' <<<"data 0 7 -1 9 $(sync_at 10) $(enable 0x9000) $TAKEN 02b2 8:1 $(fup 0x71) $DISABLE"
	same '>00 [no code] >71 73>' "$(decoded)"
}

@test "PT: a return into missing code is not blamed on the code that is there" {
	pt '' <<-END
		record 1 2 7 0 1 4:7 4:7 8:$((USER + 0x9000)) 8:4096 8:0 =/absent
		data 0 7 -1 9 $(sync_at 10) $(enable 0x9000) $(tip 0x10) $TAKEN $(tip 0x10) $TAKEN $(tip 0x20) $DISABLE
	END
	same '>00 [/absent] >10 10> >10 10> >20 20>' "$(decoded)"
}

@test "PT: a trace without outcomes is decoded quickly" {
	CONFIG=$((1 << 55 | 0x2401)) pt '' <<<"data 0 7 -1 9 $(sync_at 10) $(enable 0x60) $(tip 0x20) $DISABLE"
	same '401060|401020' "$(printed ip --itrace=ie)"
}

@test "PT: G leaves out the interrupt that took a sample" {
	pt '' <<-END
		sample 7 0 30 $((USER + 0x10))
		data 0 7 -1 9 $(sync_at 10) $(enable 0) $(fup 0x10) $(tip 0 $KERNEL) $(fup 0x10 $KERNEL) $(tip 0x20 $KERNEL) $(tsc 40) $DISABLE
	END
	same '10 0a' "$(trace-decode-aux --itrace=G --kcore "$BATS_FILE_TMPDIR/kernel" t.data | trace-print -q --json |
		jq -r 'select(.type == "sample").stack[].ip[-2:]' | xargs)"
}

@test "PT: a transaction's abort is a branch" {
	pt '' <<<"data 0 7 -1 9 $(sync_at 10) $(enable 0x70) 9921 $(fup 0x71) 9922 $(fup 0x72) $(tip 0x20) $DISABLE"
	same 'tr strt 0|tx abrt 401072|tr end 401020' "$(printed flags,ip)"
	same '401071|401072' "$(printed ip --itrace=x)"
}

@test "PT: kernel code comes from kcore, or from a vmlinux wherever it was loaded" {
	pt '' <<<"data 0 7 -1 9 $(sync_at 10) $(enable 0x70) $(fup 0x71) $(tip 0 $KERNEL) $TAKEN $(tip 0x71) $DISABLE"
	same '>70 71>00 05>10 10>0a 0a>71 73>' "$(decoded --kcore "$BATS_FILE_TMPDIR/kernel")"
	same '>70 71>00 [[kernel.kallsyms]] >71 73>' "$(decoded)"
	SLIDE=0x200000 pt '' <<<"data 0 7 -1 9 $(sync_at 10) $(enable 0x200000 $KERNEL) $TAKEN $DISABLE"
	same '>00 05>10 10>0a 0a>' "$(decoded --vmlinux "$BATS_FILE_TMPDIR/kernel")"
}

@test "PT: a text poke changes the kernel's code from its time on" {
	pt '' <<-END
		record 20 1 0 0 50 8:$KERNEL 2:5 2:5 0f1f440000 e91b000000
		data 0 7 -1 9 $(sync_at 10) $(enable 0 $KERNEL) $TAKEN $DISABLE $(tsc 60) $(enable 0 $KERNEL) $DISABLE
	END
	same '>00 05>10 10>0a 0a> >00 00>20 20>' "$(decoded --kcore "$BATS_FILE_TMPDIR/kernel")"
}

@test "PT: a guest's code is found in its hypervisor, between VM entry and exit" {
	pt '' <<<"data 0 7 -1 9 $(sync_at 10) $(enable 0x40 $KERNEL) 0243 6:1 $(tip 0) $TAKEN $(fup 0xa) 0243 6:0 $(tip 0x20 $KERNEL) $DISABLE"
	same 'K tr strt|K vmentry|g call|g return|g vmexit|K tr end' \
		"$(printed misc,flags --guest-code --kcore "$BATS_FILE_TMPDIR/kernel")"
}

@test "PT: compiled code is read from the jitdump as it was at each time" {
	le() { for ((i = 0; i < $1; i++)); do printf '%b' "\\x$(printf %02x $(($2 >> 8 * i & 255)))"; done; }
	# load TIME CODE: four bytes of it.
	load_code() { le 4 0 && le 4 62 && le 8 "$1" && le 4 7 && le 4 7 && le 8 $USER && le 8 $USER && le 8 4 && le 8 "$1" && printf 'f\0%b' "$2"; }
	{
		le 4 0x4a695444 && le 4 1 && le 4 40 && le 4 62 && le 4 0 && le 4 7 && le 8 2 && le 8 0
		load_code 5 '\xff\xe0\x90\x90'
		load_code 50 '\x90\x90\xff\xe0'
	} >jit-7.dump
	MAPPED=//anon pt '' <<-END
		record 1 2 7 0 2 4:7 4:7 8:0x9000000 8:4096 8:0 =$PWD/jit-7.dump
		data 0 7 -1 9 $(sync_at 10) $(enable 0) $DISABLE $(tsc 60) $(enable 0) $DISABLE
	END
	same '>00 00> >00 02>' "$(decoded)"
}

# arm ETMIDR CPU AUX-FLAGS SIZE BYTES: a recording of 32-bit code. CPU 1 is absent.
arm() {
	need_library libopencsd
	printf '%s\n' '.globl _start; _start: nop; bl f; b g' '.org 0x10; f: bx lr' '.org 0x20; g: nop; bx lr' >arm.s
	clang --target=armv7-linux-gnueabi -fuse-ld=lld -static -nostdlib arm.s \
		-Wl,--build-id=none,-z,separate-code,-z,max-page-size=4096,-Ttext=$USER -o arm || skip 'needs clang and lld'
	make-trace script >t.data <<-END
		event armv7l 0 0
		record 70 0 0 0 0 8:3 8:1 4:2 4:8 8:0 8:0x3030303030303030 8:0 8:4 8:0 8:0x10 8:0 8:$1 \
			8:0x3030303030303030 8:2 8:4 8:0 8:0x14 8:0 8:$1
		record 1 2 7 0 1 4:7 4:7 8:$USER 8:4096 8:0x1000 =$PWD/arm
		data 0 7 $2 0 $5
		record 11 0 7 $2 9 8:0 8:$4 8:$3
	END
}

@test "CoreSight: PTM and ETMv3 give the same branches for the same run" {
	local expected='>00 04>10 10>08 08>20 24>'
	arm 0x411cf312 2 0x100 16 "000000000080 08 4:$USER 21 84 05 84 84"
	same "$expected" "$(decoded)"
	arm 0x410cf250 2 0x100 16 "000000000080 08 21 4:$USER 8c 05 8c 00"
	same "$expected" "$(decoded)"
}

@test "CoreSight: frames are shared out by ID, and an ID that no tracer has is an error" {
	# The bytes of the PTM test under ID 0x14, with two under 0x11 among them.
	arm 0x411cf312 2 0 32 '29 00 00 00 00 00 80 08 00 10 40 00 20 84 23 40  aa aa 29 05 84 84 01 00 00 00 00 00 00 00 00 00'
	same '>00 04>10 10>08 08>20 24> [unknown source]' "$(decoded)"
}

# etm4 SOURCE TRCIDR8 BYTES: raw ETMv4 of 32-bit code, after a synchronization and a context.
etm4() {
	need_library libopencsd
	clang --target=armv8a-linux-gnueabi -fuse-ld=lld -static -nostdlib -x assembler - <<<".globl _start; _start: $1" \
		-Wl,--build-id=none,-z,separate-code,-z,max-page-size=4096,-Ttext=$USER -o arm || skip 'needs clang and lld'
	local bytes=${3// /}
	bytes=0000000000000000000000800100048120$bytes
	make-trace script >t.data <<-END
		event aarch64 0 0
		record 70 0 0 0 0 8:3 8:1 4:1 4:8 8:0 8:0x4040404040404040 8:0 8:7 8:0 8:0x10 8:0x28000ea1 8:0x4100f422 8:0x488 8:$2 8:0
		record 1 2 7 0 1 4:7 4:7 8:$USER 8:4096 8:0x1000 =$PWD/arm
		data 0 7 0 0 $bytes
		record 11 0 7 0 9 8:0 8:$((${#bytes} / 2)) 8:0x100
	END
}

# Packets of ETMv4: an address in A32 code, by its offset, and atoms.
at() { printf '9a%02x084000' $(($1 >> 2)); }
E=f7 N=f6

@test "ETMv4: the branches of A32 and T32 are followed, and from one to the other" {
	etm4 'add r0, r1; bne 1f; isb; blx t
		.org 0x20; 1: pop {r4, pc}
		.org 0x40; .thumb; .type t, %function; t: cbz r0, 2f; nop; 2: beq.w 3f; nop; 3: bl 4f
		.org 0x60; 4: add.w r0, r1, r2; b.w 5f; 6: blx a
		.org 0x70; 5: b 6b
		.org 0x80; .arm; .type a, %function; a: ldr pc, [r0]' 0 "$(at 0) $N $E $E $E $E $E $E $E $E $E $(at 0x20) $E"
	same '>00 0c>40 40>44 44>4a 4a>60 64>70 70>68 68>80 80>20 20>' "$(decoded)"
	same 'tr strt|call|jcc|jcc|call|jmp|jmp|call|jmp|tr end return' "$(printed flags)"
}

CHOICES='bne 1f; bne 2f; 1: bne 2f; nop; 2: bx r0'

@test "ETMv4: what a tracer takes back, or never commits, is left out" {
	etm4 "$CHOICES" 4 "$(at 0) $E $E 2e02 $N $E 2d02 $E"
	same '>00 04>' "$(decoded)"
	etm4 "$CHOICES" 4 "$(at 0) $N 30 $N $E 2d03"
	same '>00 00>08 10>' "$(decoded)"
}

@test "ETMv4: taking back or committing more than was traced is damage" {
	local packet
	for packet in 2e05 2d05 2f01 "0602 $E 2d02"; do
		etm4 "$CHOICES" 4 "$(at 0) $E 2d01 0201 $E $packet"
		same '>00 00> [bad packet]' "$(decoded)"
	done
}

# spe MIDR: a load that missed, a mispredicted branch in the kernel, damage, and a store.
spe() {
	make-trace script >t.data <<-END
		event aarch64 $1 1
		record 79 0 0 0 0 8:0 8:2 8:1000 8:0 8:0 8:1
		record 70 0 0 0 0 8:4 8:8 8:1
		record 3 0 7 0 1 4:7 4:7 =seven
		data 0 7 0 0 b0 8:0x8000000000401000 4900 52 2:0x33e 99 2:12 98 2:345 b2 8:0x0a007fff00001234 9a 2:3 \
			b3 8:0x8000000087654321 430e 64 4:7 0000 71 8:100 \
			b0 8:0xa0ff800008001000 4a01 52 2:0x82 98 2:9 b1 8:0xa0ff800008002000 71 8:200 ${2-} \
			b0 8:0x8000000000401004 4901 52 2:0x16 98 2:5 b2 8:0x7fff00005678 71 8:300
	END
}

@test "SPE: a sample has its address, latencies, events and time" {
	spe 0x410fd0c0
	same '["seven",1200,"0x401000","0x7fff00001234",{"events":"0x33e","latency":345,"issue_latency":12,"translation_latency":3,"source":14}]' \
		"$(trace-decode-aux t.data | trace-print -q --json | jq -c 'select(.type == "sample") | [.comm, .time, .ip, .addr, .fields]' | sed -n 1p)"
	same 'branch-miss: ffff800008002000 ffff800008001000' "$(printed event,ip,addr --itrace=b)"
	same '401000|ffff800008001000|401004' "$(printed ip --itrace=i1i)"
	contains "$(trace-decode-aux --dump t.data)" 'LAT TOT 345'
}

@test "SPE: events, data sources and weights are perf's, on Neoverse and elsewhere" {
	need_command perf
	for midr in 0x00000000410fd0c0 0x00000000480fd010; do
		spe $midr
		perf script -i t.data --itrace=fmtaM -F event,ip,addr,data_src,weight | awk '{ print $1, $2, $3, $(NF - 1), $NF }' >theirs
		same 10 "$(wc -l <theirs)"
		trace-decode-aux --itrace=fmtaM t.data | trace-print -F event,ip,addr,data_src,weight |
			awk '{ print $1, $2, $3, $(NF - 1), $NF }' | diff theirs -
	done
}

@test "SPE: a damaged record is an error, and the next one is read" {
	spe 0x410fd0c0 'b0 8:1 ffff 01'
	same '00>34 [bad packet] 04>78' "$(decoded)"
}

@test "AUX data of another kind is refused" {
	printf 'record 70 0 0 0 0 8:2 8:8\ndata 0 7 -1 0 00\n' | make-trace script >t.data
	run -2 trace-decode-aux -o out t.data
	contains "$output" 'type 2 is not Intel PT, CoreSight or Arm SPE'
}
