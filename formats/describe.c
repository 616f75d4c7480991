/* Words for the coded parts of records. */
#include "formats/describe.h"

#include <linux/perf_event.h>
#include <sys/mman.h>

#include "lib/field/wall_time.h"

#define NAME_AT(names, index, otherwise) \
	((index) < ARRAY_SIZE(names) && (names)[index] ? (names)[index] : (otherwise))

enum record_group record_group_of(const struct record *record)
{
	switch (record->type) {
	case RECORD_COMM:
	case RECORD_FORK:
	case RECORD_EXIT: return GROUP_TASK;
	case RECORD_MMAP: return GROUP_MMAP;
	case RECORD_SWITCH: return GROUP_SWITCH;
	case RECORD_LOST: return GROUP_LOST;
	case RECORD_KSYMBOL: return GROUP_BPF;
	case RECORD_TEXT_POKE: return GROUP_TEXT_POKE;
	case RECORD_PERF: break;
	default: return GROUP_NONE;
	}
	switch (record->perf.kind) {
	case PERF_RECORD_NAMESPACES: return GROUP_NAMESPACE;
	case PERF_RECORD_CGROUP: return GROUP_CGROUP;
	case PERF_RECORD_BPF_EVENT: return GROUP_BPF;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE: return GROUP_THROTTLE;
	default: return GROUP_NONE;
	}
}

void cgroup_names_deinit(struct cgroup_names *names)
{
	strings_deinit(&names->paths);
	table_deinit(&names->groups);
}

void cgroup_names_add(struct cgroup_names *names, const struct record *record)
{
	struct cursor body = record_perf_body(record);
	const uint64_t key[] = { record->machine->id, cursor_u64(&body) };
	uint32_t row = table_intern(&names->groups, &key);

	names->groups.rows[row].path = strings_intern(&names->paths,
						      bytes_until_nul(cursor_rest(&body)));
}

struct bytes cgroup_names_find(struct cgroup_names *names, const struct record *record)
{
	const uint64_t key[] = { record->machine->id, record->sample.cgroup };
	uint32_t row = table_find(&names->groups, &key);

	return strings_get(&names->paths, row ? names->groups.rows[row].path : 0);
}

struct bytes describe_host(const struct machine *machine)
{
	return bytes_of_string(machine_host(machine)->hostname);
}

const char *describe_namespace(uint64_t index)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };

	return NAME_AT(names, index, "UNKNOWN");
}

void describe_protection(const struct record_mmap *mmap, struct buffer *out)
{
	buffer_put_byte(out, mmap->prot & PROT_READ ? 'r' : '-');
	buffer_put_byte(out, mmap->prot & PROT_WRITE ? 'w' : '-');
	buffer_put_byte(out, mmap->prot & PROT_EXEC ? 'x' : '-');
	buffer_put_byte(out, mmap->flags & MAP_SHARED ? 's' : 'p');
}

void describe_wall_time(const struct record *record, bool nanoseconds, struct buffer *out)
{
	uint64_t time;

	wall_time_of(record, &time);
	wall_time_put(out, time, nanoseconds ? 9 : 6);
}

static const char *branch_kind(uint64_t flags)
{
	enum { CALL = SAMPLE_FLAG_CALL, RETURN = SAMPLE_FLAG_RETURN, INT = SAMPLE_FLAG_INTERRUPT };

	switch (flags ^ SAMPLE_FLAG_BRANCH) {
	case 0: return "jmp";
	case SAMPLE_FLAG_CONDITIONAL: return "jcc";
	case CALL: return "call";
	case RETURN: return "return";
	case CALL | INT: return "int";
	case RETURN | INT: return "iret";
	case CALL | SAMPLE_FLAG_SYSCALL: return "syscall";
	case RETURN | SAMPLE_FLAG_SYSCALL: return "sysret";
	case SAMPLE_FLAG_ASYNC: return "async";
	case CALL | INT | SAMPLE_FLAG_ASYNC: return "hw int";
	case SAMPLE_FLAG_TX_ABORT: return "tx abrt";
	case SAMPLE_FLAG_TRACE_BEGIN: return "tr strt";
	case SAMPLE_FLAG_TRACE_END: return "tr end";
	case CALL | SAMPLE_FLAG_VM_ENTRY: return "vmentry";
	case CALL | SAMPLE_FLAG_VM_EXIT: return "vmexit";
	default: return NULL;
	}
}

static void put_flag_letters(uint64_t flags, struct buffer *out)
{
	static const char letters[] = "bcrosyiABExghDt";

	for (unsigned int bit = 0; flags >> bit && bit < 32; bit++)
		if (flags & BIT(bit))
			buffer_put_byte(out, bit < strlen(letters) ? (uint8_t)letters[bit] : '?');
}

void describe_sample_flags(uint64_t flags, bool padded, struct buffer *out)
{
	enum { WIDTH = 21, STATES = SAMPLE_FLAG_IN_TX | 3 << 13 /* interrupts off, toggled */ };
	uint64_t states = flags & STATES, rest = flags ^ states;
	uint64_t edge = branch_kind(rest)	       ? 0 :
			rest & SAMPLE_FLAG_TRACE_BEGIN ? SAMPLE_FLAG_TRACE_BEGIN :
							 rest & SAMPLE_FLAG_TRACE_END;
	const char *kind = branch_kind(rest ^ edge);
	size_t start = out->size;
	size_t suffix = kind && states ? 2 + (size_t)__builtin_popcountll(states) : 0;

	if (kind && edge)
		buffer_put_string(out, edge == SAMPLE_FLAG_TRACE_BEGIN ? "tr strt " :
				       padded			       ? "tr end  " :
									 "tr end ");
	if (kind)
		buffer_put_string(out, kind);
	else
		put_flag_letters(flags, out);
	buffer_fill(out, ' ', padded ? WIDTH - min(WIDTH, out->size - start + suffix) : !!suffix);
	if (suffix) {
		buffer_put_byte(out, '(');
		put_flag_letters(states, out);
		buffer_put_byte(out, ')');
	}
}

/* Appends the names of the bits that are set, with "or" before each unless it comes at `start`. */
static void put_alternatives(uint64_t bits, const char *const *names, size_t start,
			     struct buffer *out)
{
	for (; *names; names++, bits >>= 1)
		if ((bits & 1) && **names)
			buffer_printf(out, "%s%s", out->size > start ? " or " : "", *names);
}

/* Ends a list of levels. Bits 1 and 2 are the outcome, for caches and TLBs alike. */
static void put_outcome(uint64_t bits, size_t start, struct buffer *out)
{
	buffer_printf(out, "%s%s%s", out->size == start ? "N/A" : "",
		      bits & PERF_MEM_LVL_HIT ? " hit" : "",
		      bits & PERF_MEM_LVL_MISS ? " miss" : "");
}

static void put_memory_level(uint64_t source, struct buffer *out)
{
	static const char *const levels[] = {
		"N/A",
		"",
		"",
		"L1",
		"LFB/MAB",
		"L2",
		"L3",
		"Local RAM",
		"Remote RAM (1 hop)",
		"Remote RAM (2 hops)",
		"Remote Cache (1 hop)",
		"Remote Cache (2 hops)",
		"I/O",
		"Uncached",
		NULL,
	};
	static const char *const numbered[] = {
		NULL,	"L1",	    "L2",  "L3",  "L4",	       "L2 MHB",  "Memory-side Cache",
		"L0",	"Uncached", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM",
		"PMEM", "N/A",
	};
	static const char *const distances[] = { "", "core, same node ", "node, same socket ",
						 "socket, same board ", "board " };
	uint64_t bits = source >> PERF_MEM_LVL_SHIFT, hops = source >> PERF_MEM_HOPS_SHIFT & 7;
	const char *level = numbered[source >> PERF_MEM_LVLNUM_SHIFT & 15];
	size_t start = out->size;

	buffer_put_string(out, source & BIT(PERF_MEM_REMOTE_SHIFT) ? "Remote " : "");
	buffer_put_string(out, NAME_AT(distances, hops, ""));

	size_t list_start = out->size;

	put_alternatives(hops ? 0 : bits, levels, list_start, out);
	put_alternatives(1, (const char *const[]){ level, NULL }, list_start, out);
	put_outcome(bits, start, out);
}

void describe_data_source(uint64_t source, struct buffer *out)
{
	static const char *const operations[] = { "N/A", "LOAD", "STORE", "PFETCH", "EXEC", "No" };
	static const char *const snoops[] = { "N/A",  "None", "Hit",  "Miss",
					      "HitM", "Fwd",  "Peer", NULL };
	static const char *const tlbs[] = { "N/A", "", "", "L1", "L2", "Walker", "Fault", NULL };
	uint64_t lock = source >> PERF_MEM_LOCK_SHIFT, block = source >> PERF_MEM_BLK_SHIFT & 7;
	uint64_t snoop = (source >> PERF_MEM_SNOOP_SHIFT & 31) |
			 (source >> PERF_MEM_SNOOPX_SHIFT & 3) << 5;

	buffer_printf(out, "|OP %s|LVL ", operations[__builtin_ctzll(source | BIT(5))]);
	put_memory_level(source, out);
	buffer_put_string(out, "|SNP ");
	put_alternatives(snoop ? snoop : PERF_MEM_SNOOP_NA, snoops, out->size, out);
	buffer_put_string(out, "|TLB ");

	size_t start = out->size;

	put_alternatives(source >> PERF_MEM_TLB_SHIFT, tlbs, start, out);
	put_outcome(source >> PERF_MEM_TLB_SHIFT, start, out);
	buffer_printf(out, "|LCK %s|BLK ",
		      lock & PERF_MEM_LOCK_NA	  ? "N/A" :
		      lock & PERF_MEM_LOCK_LOCKED ? "Yes" :
						    "No");
	if (!block || (block & PERF_MEM_BLK_NA))
		buffer_put_string(out, " N/A");
	else
		buffer_printf(out, "%s%s", block & PERF_MEM_BLK_DATA ? " Data" : "",
			      block & PERF_MEM_BLK_ADDR ? " Addr" : "");
}

const char *describe_register(const struct machine *machine, unsigned int bit)
{
	const struct arch *arch = machine->arch;

	for (const char *const *name = arch ? arch->sampled_registers : NULL; name && *name; name++)
		if (!bit--)
			return *name;
	return NULL;
}

struct branch_facts describe_branch(const struct branch *branch)
{
	/* Type 15 says that one of the types after it is in a second bit field. */
	static const char *const types[] = {
		"",	  "COND",    "UNCOND", "IND",	     "CALL",	   "IND_CALL",
		"RET",	  "SYSCALL", "SYSRET", "COND_CALL",  "COND_RET",   "ERET",
		"IRQ",	  "SERROR",  "NO_TX",  "FAULT_ALGN", "FAULT_DATA", "FAULT_INST",
		"ARCH_1", "ARCH_2",  "ARCH_3", "ARCH_4",     "ARCH_5",
	};
	static const char *const speculations[] = { "", "SPEC_WRONG_PATH", "NON_SPEC_CORRECT_PATH",
						    "SPEC_CORRECT_PATH" };
	static const char *const privileges[] = { "", "user", "kernel", "hypervisor" };
	uint64_t flags = branch->flags, type = flags >> 20 & 15;

	type += type == 15 ? flags >> 26 & 15 : 0;
	return (struct branch_facts){
		.mispredicted = flags & 1,
		.predicted = flags & 2,
		.in_transaction = flags & 4,
		.aborted = flags & 8,
		.cycles = (uint16_t)(flags >> 4),
		.type = NAME_AT(types, type, ""),
		.speculation = speculations[flags >> 24 & 3],
		.privilege = NAME_AT(privileges, flags >> 30 & 7, ""),
	};
}
