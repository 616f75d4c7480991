#!/usr/bin/env bats
# Names in kernels, modules, BPF programs and guests. tests/programs/named.c stands in for them.
load common
load recordings
load names

# The kernel is linked at LINKED, and the recorded boot put it at BOOTED.
LINKED=0x1000000 BOOTED=0xffffffff9a000000 MODULE=0xffffffffc0100000

build_vmlinux() {
	gcc -O2 -g -no-pie -Wl,-Ttext=$LINKED,--defsym=_text=$LINKED -o vmlinux "$NAMED" "$@"
}

# address_of SYMBOL FILE BASE
address_of() {
	printf '%x' $((0x$(nm "$2" | awk -v name="$1" '$3 == name { print $1 }') + $3))
}

# A sample in mid of ./vmlinux, as perf.data, and then the lines of standard input.
sample_vmlinux() {
	{
		echo "map $BOOTED 100000 $(build_id vmlinux) [kernel.kallsyms]_text"
		echo "sample $(address_of mid vmlinux $((BOOTED - LINKED)))"
		cat
	} | make-kernel-samples >perf.data
}

# list_symbols BASE: of ./vmlinux, in a boot that put it there.
list_symbols() {
	local name
	for name in _text leaf mid main; do
		echo "$(address_of $name vmlinux $(($1 - LINKED))) T $name"
	done
}

leaves() {
	sed 's/^[^;]*;//; s/ [0-9]*$//' folded | xargs
}

@test "the running kernel's functions have the names that perf gives" {
	need_recording
	need_command jq
	record perf.data --no-bpf-event -e cpu-clock:k -c 100000 dd if=/dev/zero of=/dev/null count=50000 status=none ||
		skip "perf may not record the kernel here"
	[[ $(head -c 16 /proc/kallsyms) != 0000000000000000 ]] || skip "kallsyms hides its addresses"
	name
	perf script -F ip,sym -i perf.data | awk '$2 != "[unknown]" { print $1, $2 }' | sort -u >expected
	trace-print -F ip,sym named.trace | awk '{ print $1, $2 }' | sort -u >actual
	[[ -s expected ]]
	comm -23 expected actual | diff /dev/null -
}

@test "another kernel gets no names from ours" {
	local text
	text=$(awk '$3 == "_text" { print $1 }' /proc/kallsyms)
	printf '%s\n' "map $text 100000 0123456789abcdef [kernel.kallsyms]_text" "sample $text" | make-kernel-samples >perf.data
	name
	same '[kernel.kallsyms]' "$(leaves)"
	warned_once 'not the one running here'
}

@test "kallsyms of another boot is moved to the recorded one, as saved on any system" {
	build_vmlinux
	sample_vmlinux </dev/null
	list_symbols 0xffffffff85000000 >kallsyms
	name --kallsyms kallsyms
	same mid "$(leaves)"
	{ printf '\357\273\277' && sed 's/$/\r/' kallsyms; } >saved
	name --kallsyms saved
	same mid "$(leaves)"
	sed 's/^[0-9a-f]*/0000000000000000/' kallsyms >hidden
	name --kallsyms hidden
	warned_once 'shows no addresses'
}

@test "a kallsyms that is compressed is read, and one that is no use is told by its cause" {
	build_vmlinux
	sample_vmlinux </dev/null
	list_symbols $BOOTED | gzip >kallsyms.gz
	name --kallsyms kallsyms.gz
	same mid "$(leaves)"
	head -c 40 kallsyms.gz >cut.gz
	name --kallsyms cut.gz
	warned_once 'cut.gz: unexpected end of file'
	: >empty
	name --kallsyms empty
	warned_once 'empty is empty'
	name --kallsyms vmlinux
	warned_once 'vmlinux is not in the format of /proc/kallsyms'
}

@test "a kallsyms that is cut gives no wrong name, and a warning" {
	build_vmlinux
	sample_vmlinux <<<"sample $(address_of leaf vmlinux $((BOOTED - LINKED + 4)))"
	{ echo "${BOOTED#0x} T _stext" && list_symbols $BOOTED && echo 'ffffffff9a0fffff T _etext'; } | sort >whole
	name --kallsyms whole
	same 'leaf mid' "$(leaves)"
	same '' "$(cat warnings)"
	sed '/ leaf$/q' whole >short
	name --kallsyms short
	same '[kernel.kallsyms]' "$(leaves)"
	warned_once 'short is cut short'
	run -1 trace-symbolize --strict --kallsyms short -o out perf.data
	tail -n 1 whole >end
	name --kallsyms end
	warned_once 'end has no symbol near some addresses'
}

@test "the servers are asked for a kernel and its modules, unless kallsyms has all that is wanted" {
	sample_module
	list_symbols $BOOTED >kallsyms
	serve vmlinux debuginfo
	serve my-mod.ko debuginfo
	rm vmlinux my-mod.ko
	trace-symbolize -q --names-only --kallsyms kallsyms -o out perf.data
	[[ ! -e client ]]
	name
	same 'leaf;inner main mid' "$(leaves)"
	same '' "$(cat warnings)"
}

@test "kallsyms is looked for no more often for many addresses than for one" {
	need_command strace
	local count offset
	for count in 1 50; do
		{
			echo "map $BOOTED 100000 0123456789abcdef [kernel.kallsyms]_text"
			for ((offset = 0; offset < count; offset++)); do
				printf 'sample %x\n' $((BOOTED + offset))
			done
		} | make-kernel-samples >perf.data
		# The leak checker does not run under strace.
		DEBUGINFOD_URLS='' ASAN_OPTIONS=detect_leaks=0 strace -o calls -e openat \
			trace-symbolize -q --names-only -o out perf.data
		grep -c /sys/kernel/notes calls >"opens-$count"
	done
	diff opens-1 opens-50
}

@test "vmlinux gives names, lines and inlined calls despite KASLR, unless it is another build" {
	build_vmlinux
	sample_vmlinux <<<"sample $(address_of leaf vmlinux $((BOOTED - LINKED + 20)))"
	name --vmlinux vmlinux
	same 'leaf;inner mid' "$(leaves)"
	put vmlinux "debug/boot/vmlinux-0.0-test"
	name --debug-dir debug
	same 'leaf;inner mid' "$(leaves)"
	build_vmlinux -Dmid=impostor
	name --vmlinux vmlinux
	run -1 grep impostor folded
	contains "$(cat warnings)" 'vmlinux: not the build that was recorded'
}

# A sample in leaf of a module, whose .text is followed by .text.startup, and one in main there.
sample_module() {
	build_vmlinux
	gcc -O2 -g -c -o module.o "$NAMED"
	ld -r --build-id -o my-mod.ko module.o
	local size
	size=$(size -A my-mod.ko | awk '$1 == ".text" { print $2 }')
	sample_vmlinux <<-END
		map $MODULE 2000 $(build_id my-mod.ko) /lib/modules/0.0-test/my-mod.ko$1
		sample $(address_of leaf my-mod.ko $((MODULE + 20)))
		sample $(printf %x $((MODULE + (size + 15) / 16 * 16)))
	END
}

@test "a module's file is laid out and relocated, also if it is compressed" {
	need_command xz
	sample_module .xz
	xz my-mod.ko
	put my-mod.ko.xz root/lib/modules/0.0-test/my-mod.ko.xz
	name --symfs root --vmlinux vmlinux
	same 'leaf;inner main mid' "$(leaves)"
	same '' "$(cat warnings)"
	name --vmlinux vmlinux
	warned_once 'my-mod.ko.xz: not found'
}

@test "kallsyms names a module only if it has that module there" {
	sample_module
	{ list_symbols $BOOTED && printf '%x t in_module\t[my_mod]\n' $MODULE; } >kallsyms
	name --kallsyms kallsyms
	same 'in_module mid' "$(leaves)"
	sed -i 's/my_mod/another/' kallsyms
	name --kallsyms kallsyms
	same '[my-mod.ko] mid' "$(leaves)"
	warned_once 'does not have this module'
}

@test "BPF programs at one address keep their own names" {
	make-kernel-samples >perf.data <<-END
		bpf ffffffffc0000000 100 - bpf_prog_1_first
		sample ffffffffc0000010
		bpf ffffffffc0000000 100 - bpf_prog_2_second
		sample ffffffffc0000010
	END
	name
	same 'bpf_prog_1_first bpf_prog_2_second' "$(leaves)"
}

@test "a guest's kernel is named by each of the guest options, and never by the host's" {
	build_vmlinux
	make-kernel-samples <<<"guest $(address_of mid vmlinux 0)" >perf.data
	mkdir -p mount/proc
	list_symbols $LINKED >mount/proc/kallsyms
	local option
	for option in --guestkallsyms=mount/proc/kallsyms --guestvmlinux=vmlinux --guestmount=mount; do
		name $option
		same mid "$(leaves)"
	done
	name --kallsyms mount/proc/kallsyms --vmlinux vmlinux
	same '[unknown]' "$(leaves)"
}

@test "a real guest's samples have the names that perf kvm gives" {
	lab_recordings
	trace-symbolize -q --guestkallsyms x86_64-kvm/guest.kallsyms x86_64-kvm/guest.data | trace-fold -q --weight samples >folded
	same 84 "$(sed -n 's/.*;guest_kernel_spin //p' folded)"
}

@test "a pack holds kallsyms, for its owner alone, and the files of the kernel and its modules" {
	sample_module
	list_symbols $BOOTED >kallsyms
	chmod 600 kallsyms
	put my-mod.ko root/lib/modules/0.0-test/my-mod.ko
	trace-info --pack pack --symfs root --kallsyms kallsyms perf.data
	same 600 "$(stat -c %a "pack/$(id_path vmlinux)/kallsyms")"
	name --buildid-dir pack
	same 'leaf;inner main mid' "$(leaves)"
}

@test "--guest-code names a guest's samples from its hypervisor's program, as perf does" {
	need_shared recordings/x86_64-kvm
	local from=$SHARED/recordings/x86_64-kvm
	ln -s "$from" out
	trace-symbolize -q --guest-code --symfs . "$from/guest-code.data" | trace-print -q -F misc,ip,sym,symoff |
		awk '$1 == "g" { print $2, $3 }' >ours
	awk '$3 == "KGg" { print $7, $8 }' "$from/guest-code.script.txt" | diff - ours
	same 332 "$(grep -c guest_user_spin ours)"
}
