tracepipe-stream(5)

# NAME

tracepipe-stream - the binary stream between tracepipe's commands

# DESCRIPTION

This is version 1 of the format. A stored stream opens in every later release.

A stream is a header and a series of records, the last of which is an end record.
It is the same on every host. A file may hold several streams, one after the
other, and may be compressed as a whole with zstd; *trace-cat -z* adds zstd's
checksums.

These encodings are used:

*varint*
	An unsigned number of up to 64 bits, in LEB128: seven bits a byte, lowest
	first, and the top bit set in all bytes but the last. A member is a varint
	unless this page says otherwise.

*signed*
	A varint that holds 2n for n >= 0, and -2n-1 for n < 0.

*blob*
	A varint length and that many bytes. Text is a blob with no NUL at its
	end, and need not be UTF-8. An empty one means not recorded.

*words*
	A blob of little-endian 64-bit numbers.

A pid or tid is its 32 bits as a varint, so -1 is 4294967295.

# FRAMING

The header has 12 bytes: the magic _89 54 52 50 49 50 45 0a_ and the version, as
a little-endian 32-bit number.

A record is a varint _tag_ and a blob, its body. The tag is twice the record's
type, plus 1 if it is marked must-understand.

*1 end*
	A little-endian 64-bit count of the bytes from the start of the header to
	the start of this record. It is written only on success. If it is missing
	or wrong, the stream was cut. A header may follow, and starts a segment in
	which all numbering and state begin anew.

*2 reset*
	Empty. Forgets every thread, object, string, function, scope, location,
	frame and stack definition, so that their numbers start from 1 again.
	Machines, events, and what earlier records have said of names and address
	spaces, stay. Only a machine whose end record has come is forgotten, with
	its guests and events; their numbers are not used again.

*3 segment*
	Empty. Another recording follows, with machines of its own, and time may
	start over. Numbering goes on.

*14 reset of stacks*
	Empty. Forgets only the stack definitions. *trace-cat* writes it once a
	stream has some two million of them. Release 0.1 does not know it, and
	refuses such a stream.

# DEFINITIONS

Each type of definition has its own numbers, from 1 in the order of the records.
0 means none. A record refers only to earlier definitions. A writer sends one
when a record first needs it. A definition other than a string or a stack may end
in tagged fields, each a varint tag and a blob. As with records, the tag is twice
the field's type, plus 1 if it must be understood.

*4 machine*
	host machine, or 0 unless this is a guest; pid of a guest's process
	(signed); 1 if big-endian; architecture as *uname -m* prints it (text);
	host name (text); kernel release (text); clock ID; wall-clock time and
	recording-clock time of one instant, in nanoseconds, or 0.

	Field 1 is a label of a host: key (text); value (text). There may be 256.

*5 event*
	machine; name (text); perf_event_attr, made little-endian, at its recorded
	size (blob); a count and that many kernel IDs; tracefs format (text); a
	count and that many fields.

	A field is name (text), type, place, offset, size, and the size of an item
	if it is an array of numbers, else 0. Types: 0 unsigned, 1 signed,
	2 unsigned and shown in hexadecimal, 3 string, 4 bytes. Places: 0 in the
	sample's _raw_, where size 0 reaches to its end; 1 where the 32 bits at
	that offset point, as size << 16 | offset; 2 the same, with the offset
	counted from after those bits; 3 in the sample's _added_.

*6 thread*
	machine; pid; tid.

*7 object*
	machine; kind; path as recorded (text); build ID (blob); device major and
	minor; inode; inode generation; base; pid.

	The kind says what an offset in the object is. 0, a file: the file offset.
	1, a kernel: the address less _base_, which is the address of the symbol
	that ends the path, as in _[kernel.kallsyms]\_text_. 2, a module, and 5, a
	BPF program or other ksymbol: the address less _base_. 3, the vDSO: the
	offset in its image. 4, JIT memory of process _pid_, and 6, anything else:
	the address. 7, an interpreter's source file: any number that tells its
	locations apart.

*8 string*
	The body is the text.

*9 function*
	name (string); start, as an offset in the object; size; ELF binding.

	Field 2 is its language: 0 machine code, which is the default; 1 Python.

*10 scope*
	A source line in a function body: the scope into which the body was
	inlined, or 0 for the real function's; name of the inlined function
	(string); file (string); line.

	Field 3 has what compilers need: the first line of the function; the
	line's discriminator; the function's mangled name (string), or 0 if that is
	its name.

*11 location*
	object, or 0 if the offset is an address that nothing mapped; code
	generation, which tells apart code that had one address at different
	times, and has bit 31 set where a filter has trimmed the inlined frames;
	offset; a byte of flags. Its low two bits say how far names were
	looked up: 0 not yet, 1 in symbol tables, 2 in debug information too.
	Unless they are 0, function and innermost scope follow. With bit 2, the
	address in the binary follows, less the offset (signed).

*12 frame*
	location; run-time address; flags. Bits 0 to 2 are perf's CPU mode. Bit 3
	marks a return address, whose location is that of the address less 1. The
	bits from 4 up say how it was found: 0 recorded, 1 sampled registers,
	2 call-frame information, 3 frame pointer, 4 stitched, 5 LBR, 6 decoded,
	7 the function's instructions, 8 by BPF in the kernel, 9 an interpreter.

*13 stack*
	A caller stack, or 0, and then frames to the end of the body. Each frame
	defines one stack, whose leaf it is, and whose caller is the one before.

# RECORDS

A record of type 16 or more starts with an envelope: a byte of flags, then those
of these members whose bit is set.

[- Bit
:- Member
|  0
:  time in nanoseconds, less that of the last record that had one (signed)
|  1
:  thread that was running
|  2
:  CPU
|  3
:  event
|  4
:  machine; without it, the thread's, or else the event's
|  5
:  none: the record is late

Records come in time order within a segment, except for AUX data and those
marked late. A reader replays mmap, comm, fork, exit and ksymbol records to know
each thread's name and address space; every stage passes them on.

In types 17 to 30, the _misc_ bits of perf's record header follow the envelope,
and then these members:

*17 mmap*
	thread; object; start; size; file offset; protection; flags; 1 if it was
	an MMAP2 record. With a kernel CPU mode it maps into the kernel of the
	object's machine.

*18 comm*
	thread; name (text). Bit 13 of _misc_ marks an exec.

*19 fork*, *20 exit*
	thread; parent thread.

*21 switch*
	the next or previous thread, or 0. Bit 13 of _misc_ marks a switch out,
	and bit 14 a preemption.

*22 ksymbol*
	address; size; type; flags; name (text).

*23 text poke*
	address; old bytes (blob); new bytes (blob).

*24 lost*
	count; kernel ID; 1 if it was a LOST\_SAMPLES record. perf reports one
	loss in both forms, so the total is the larger of the two sums. With bit 15
	of _misc_, perf's filter dropped the samples on purpose.

*25 AUX data*
	buffer index; offset of the first byte; perf's reference; how many bytes
	of the same perf record the next ones carry; data (blob).

*26 perf record*
	Any other record of perf's: its type; its body, less header and sample
	ID, in the machine's byte order (blob).

*27 feature*
	The number of a header feature of perf.data; its bytes, in the machine's
	byte order (blob).

*28 notice*
	kind; count; subject (text); detail (text); address; code. Kinds:
	0 warning, 1 missing binary, 2 wrong build, 3 damaged binary, 5 decode
	error, 6 salvaged input, 7 failed command, whose wait status is the code,
	8 a CPU and 9 a process that was not recorded.

*29 command*
	The command line of a stage (blob), with a NUL after each word.

*30 machine end*
	None. Nothing more comes from the envelope's machine, a host, or from its
	guests, so a reader may free them. It is left out at the end of a stream.

# SAMPLES

Type *16* is a sample, and its envelope has an event. Four values are remembered
for each event, start as 0, and are sent only when they change. After the
envelope comes a byte, whose bits 0 to 3 say which of them follow, in this order:

- perf's _misc_ bits, of which the low three are the CPU mode;
- the set of fields that the sample has, as bits;
- why its stack ends: 0 no stack, 1 recorded, 2 root, 3 dump-too-short,
  4 no-file, 5 wrong-build, 6 no-cfi, 7 bad-cfi, 8 max-stack, 9 stack-switch,
  10 bad-address;
- its period.

With bit 4 of that byte, field 0 is left out, and is the stack's leaf frame. Then
come the fields, in the order of their bits:

*0* ip, *1* stack, *2* target
	A frame; a stack, 0 if the chain was recorded empty; and the frame of a
	branch's target or of a data address.

*3* branches
	A count, then for each branch, newest first: source frame, target frame,
	perf's flag bits, counters.

*4* period
	No bytes: the remembered period holds.

*5* to *23*, numbers
	addr, id, stream\_id, weight, data\_src, transaction, phys\_addr, cgroup,
	data\_page\_size, code\_page\_size, branch flags as in perf's dlfilter
	header, instruction count, cycle count, machine\_pid, vcpu, the branch
	stack's hardware index, ABI of the user registers, ABI of the interrupt
	registers, reserved size of the stack dump.

*24* raw, *25* added
	Blobs that hold the event's typed fields: the kernel's payload, in the
	machine's byte order, and a little-endian one that a stage has added.

*26* read
	Words, as the attr's read\_format lays them out.

*27* chain
	Words: the call chain as it was recorded. It is sent only if it is not
	the stack's recorded frames, with one context marker before each run of a
	CPU mode.

*28* user registers, *29* interrupt registers
	Words, one for each bit of the attr's mask.

*30* stack dump, *31* AUX sample, *32* instruction
	Blobs. A dump has only its live bytes, from the stack pointer up.

The rest of the body is fields of later releases, each a varint tag and a blob.

# ROOM TO GROW

A later release may add the following without a new version. Whatever has an odd
tag must be understood: a reader that does not refuses the stream, as it does a
newer version.

Records and sample fields
	One of an unknown type holds no definition numbers outside its envelope,
	and is passed on unchanged. So are bytes after a record's known members.

Fields of definitions
	One of an unknown type is dropped, since it may hold definition numbers.
	What must not be lost gets an odd tag.

Definitions
	Type 15 is free, and must be understood.

Values
	Each of these lists may grow to 255, and a reader passes on a value that it
	does not know. Such a stack end counts as a cut. In such an object, an
	offset is the address less _base_, and no file is looked for. Such a field
	type is shown as bytes, and a field in such a place is absent. Such a
	notice fails *--strict*. A frame's origin, a language and a binding are
	only shown.

A new bit in an envelope, a sample's first byte, its set of fields or a
location's flags needs a new version.

# LIMITS

A reader refuses a record of more than 256 MiB, more than 8,388,608 machines or
events, and between two resets more than 8,388,608 definitions of one type or
256 MiB of strings. tracepipe's own commands reset well before that, and fail
rather than write what could not be read.

# SEE ALSO

*tracepipe*(7), *trace-cat*(1), *perf\_event\_open*(2)
