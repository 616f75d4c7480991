/* Records that are not samples, as JSON. */
#include <linux/perf_event.h>

#include "formats/json/json.h"
#include "formats/json/members.h"

const char *json_sideband_type(const struct record *record)
{
	static const char *const types[RECORD_TYPE_COUNT] = {
		[RECORD_MMAP] = "mmap",	      [RECORD_COMM] = "comm",
		[RECORD_FORK] = "fork",	      [RECORD_EXIT] = "exit",
		[RECORD_SWITCH] = "switch",   [RECORD_LOST] = "lost",
		[RECORD_KSYMBOL] = "ksymbol", [RECORD_TEXT_POKE] = "text_poke",
	};
	static const char *const kinds[] = {
		[PERF_RECORD_THROTTLE] = "throttle",	 [PERF_RECORD_UNTHROTTLE] = "unthrottle",
		[PERF_RECORD_NAMESPACES] = "namespaces", [PERF_RECORD_BPF_EVENT] = "bpf",
		[PERF_RECORD_CGROUP] = "cgroup",
	};

	return record->type == RECORD_PERF ? kinds[record->perf.kind] : types[record->type];
}

static void put_thread(const char *key, const struct thread *thread, struct buffer *out)
{
	json_open(out, key, '{');
	json_signed(out, "pid", thread->pid);
	json_signed(out, "tid", thread->tid);
	buffer_put_byte(out, '}');
}

static void put_mmap(const struct record_mmap *mmap, struct buffer *out)
{
	const struct object_identity *file = &mmap->object->identity;

	put_thread("thread", mmap->owner, out);
	json_hex(out, "start", mmap->start);
	json_hex(out, "size", mmap->size);
	json_hex(out, "offset", mmap->offset);
	json_open_string(out, "prot");
	describe_protection(mmap, out);
	buffer_put_byte(out, '"');
	json_bytes(out, "path", file->path);
	if (file->build_id.size)
		json_hex_bytes(out, "build_id", build_id_view(&file->build_id));
}

static void put_perf_record(const struct record *record, struct buffer *out)
{
	struct cursor body = record_perf_body(record);

	switch (record->perf.kind) {
	case PERF_RECORD_NAMESPACES:
		json_open(out, "thread", '{');
		json_signed(out, "pid", (int32_t)cursor_u32(&body));
		json_signed(out, "tid", (int32_t)cursor_u32(&body));
		buffer_put_byte(out, '}');
		json_open(out, "namespaces", '[');
		for (uint64_t i = 0, count = cursor_u64(&body); i < count && cursor_left(&body);
		     i++) {
			json_open(out, NULL, '{');
			json_string(out, "name", describe_namespace(i));
			json_unsigned(out, "dev", cursor_u64(&body));
			json_unsigned(out, "inode", cursor_u64(&body));
			buffer_put_byte(out, '}');
		}
		buffer_put_byte(out, ']');
		break;
	case PERF_RECORD_CGROUP:
		json_unsigned(out, "cgroup_id", cursor_u64(&body));
		json_bytes(out, "cgroup", bytes_until_nul(cursor_rest(&body)));
		break;
	case PERF_RECORD_BPF_EVENT:
		json_bool(out, "unload", cursor_u16(&body) == PERF_BPF_EVENT_PROG_UNLOAD);
		cursor_skip(&body, 2);
		json_unsigned(out, "id", cursor_u32(&body));
		json_hex_bytes(out, "tag", cursor_bytes(&body, 8));
		break;
	default: break;
	}
}

void json_put_sideband(const struct record *record, struct buffer *out)
{
	switch (record->type) {
	case RECORD_MMAP: put_mmap(&record->mmap, out); break;
	case RECORD_COMM:
		put_thread("thread", record->comm.owner, out);
		json_bytes(out, "name", record->comm.name);
		json_bool(out, "exec", record->misc & PERF_RECORD_MISC_COMM_EXEC);
		break;
	case RECORD_FORK:
	case RECORD_EXIT:
		put_thread("thread", record->task.child, out);
		put_thread("parent", record->task.parent, out);
		break;
	case RECORD_SWITCH:
		json_bool(out, "out", record->misc & PERF_RECORD_MISC_SWITCH_OUT);
		json_bool(out, "preempted", record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
		if (record->context_switch.other)
			put_thread("other", record->context_switch.other, out);
		break;
	case RECORD_LOST:
		json_unsigned(out, "count", record->lost.count);
		json_bool(out, "samples_only", record->lost.samples_only);
		break;
	case RECORD_KSYMBOL:
		json_hex(out, "addr", record->ksymbol.address);
		json_unsigned(out, "size", record->ksymbol.size);
		json_bytes(out, "name", record->ksymbol.name);
		json_bool(out, "unload",
			  record->ksymbol.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER);
		break;
	case RECORD_TEXT_POKE:
		json_hex(out, "addr", record->text_poke.address);
		json_hex_bytes(out, "before", record->text_poke.before);
		json_hex_bytes(out, "after", record->text_poke.after);
		break;
	default: put_perf_record(record, out); break;
	}
}
