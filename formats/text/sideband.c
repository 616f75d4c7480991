/* The text of records that are not samples. */
#include <inttypes.h>
#include <linux/perf_event.h>

#include "formats/text/parts.h"
#include "lib/base/text.h"

#define POKE_ROW_SIZE 16

static void put_mmap(const struct record *record, struct buffer *out)
{
	const struct record_mmap *mmap = &record->mmap;
	const struct object_identity *file = &mmap->object->identity;

	buffer_printf(out, "MMAP%s %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64,
		      mmap->is_mmap2 ? "2" : "", mmap->owner->pid, mmap->owner->tid, mmap->start,
		      mmap->size, mmap->offset);
	if (!mmap->is_mmap2) {
		buffer_put_string(out, record->misc & PERF_RECORD_MISC_MMAP_DATA ? "]: r" : "]: x");
	} else if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		buffer_put_string(out, " <");
		buffer_put_hex_bytes(out, build_id_view(&file->build_id));
		buffer_put_string(out, ">]: ");
	} else {
		buffer_printf(out, " %02x:%02x %" PRIu64 " %" PRIu64 "]: ", file->major,
			      file->minor, file->inode, file->inode_generation);
	}
	if (mmap->is_mmap2)
		describe_protection(mmap, out);
	buffer_put_byte(out, ' ');
	text_escape(out, file->path, NULL);
}

static void put_switch(const struct record *record, struct buffer *out)
{
	const struct thread *other = record->context_switch.other;
	bool leaves = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	bool preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;

	buffer_printf(out, "SWITCH%s %-11s", other ? "_CPU_WIDE" : "",
		      !leaves	? "IN" :
		      preempted ? "OUT preempt" :
				  "OUT");
	if (other)
		buffer_printf(out, "  %s pid/tid: %5d/%-5d", leaves ? "next" : "prev", other->pid,
			      other->tid);
}

static void put_poked_bytes(const char *label, struct bytes bytes, struct buffer *out)
{
	for (size_t i = 0; i < bytes.size; i++) {
		if (i % POKE_ROW_SIZE == 0)
			buffer_printf(out, "\n%15s bytes:", label);
		buffer_printf(out, " %02x", bytes.data[i]);
	}
}

static void put_namespaces(struct cursor *body, struct buffer *out)
{
	int32_t pid = (int32_t)cursor_u32(body), tid = (int32_t)cursor_u32(body);
	uint64_t count = cursor_u64(body);

	buffer_printf(out, "NAMESPACES %d/%d - nr_namespaces: %" PRIu64 "\n\t\t[", pid, tid, count);
	for (uint64_t i = 0; i < count && cursor_left(body); i++) {
		uint64_t device = cursor_u64(body), inode = cursor_u64(body);

		buffer_printf(out, "%s%" PRIu64 "/%s: %" PRIu64 "/%#" PRIx64,
			      !i    ? "" :
			      i % 4 ? ", " :
				      ", \n\t\t ",
			      i, describe_namespace(i), device, inode);
	}
	buffer_put_byte(out, ']');
}

static void put_perf_record(const struct record *record, struct buffer *out)
{
	struct cursor body = record_perf_body(record);

	switch (record->perf.kind) {
	case PERF_RECORD_NAMESPACES: put_namespaces(&body, out); break;
	case PERF_RECORD_CGROUP:
		buffer_printf(out, "CGROUP cgroup: %" PRIu64 " ", cursor_u64(&body));
		text_escape(out, bytes_until_nul(cursor_rest(&body)), NULL);
		break;
	case PERF_RECORD_BPF_EVENT:
		buffer_printf(out, "BPF_EVENT type %u", cursor_u16(&body));
		buffer_printf(out, ", flags %u", cursor_u16(&body));
		buffer_printf(out, ", id %u", cursor_u32(&body));
		break;
	case PERF_RECORD_THROTTLE: buffer_put_string(out, "THROTTLE"); break;
	default: buffer_put_string(out, "UNTHROTTLE"); break;
	}
}

void text_put_sideband(const struct text_line *line, struct buffer *out)
{
	const struct record *record = line->record;

	buffer_put_string(out, "PERF_RECORD_");
	switch (record->type) {
	case RECORD_MMAP: put_mmap(record, out); break;
	case RECORD_SWITCH: put_switch(record, out); break;
	case RECORD_COMM:
		buffer_put_string(out, record->misc & PERF_RECORD_MISC_COMM_EXEC ? "COMM exec: " :
										   "COMM: ");
		text_escape(out, record->comm.name, NULL);
		buffer_printf(out, ":%d/%d", record->comm.owner->pid, record->comm.owner->tid);
		break;
	case RECORD_FORK:
	case RECORD_EXIT:
		buffer_printf(out, "%s(%d:%d):(%d:%d)",
			      record->type == RECORD_FORK ? "FORK" : "EXIT",
			      record->task.child->pid, record->task.child->tid,
			      record->task.parent->pid, record->task.parent->tid);
		break;
	case RECORD_LOST:
		buffer_printf(out, "LOST%s lost %" PRIu64,
			      record->lost.samples_only ? "_SAMPLES" : "", record->lost.count);
		break;
	case RECORD_KSYMBOL:
		buffer_printf(out,
			      "KSYMBOL addr %" PRIx64 " len %" PRIu64 " type %" PRIu64
			      " flags 0x%" PRIx64 " name ",
			      record->ksymbol.address, record->ksymbol.size, record->ksymbol.kind,
			      record->ksymbol.flags);
		text_escape(out, record->ksymbol.name, NULL);
		break;
	case RECORD_TEXT_POKE:
		buffer_printf(out, "TEXT_POKE %" PRIx64 "  old len %zu new len %zu",
			      record->text_poke.address, record->text_poke.before.size,
			      record->text_poke.after.size);
		put_poked_bytes("Old", record->text_poke.before, out);
		put_poked_bytes("New", record->text_poke.after, out);
		break;
	default: put_perf_record(record, out); break;
	}
}

void text_put_trace_error(const struct text_line *line, struct buffer *out)
{
	const struct record *record = line->record;
	uint64_t time = print_time(line->printer->options, record);

	buffer_printf(
		out,
		" instruction trace error type 1 time %llu.%09llu cpu %d pid %d tid %d ip %#" PRIx64
		" code %" PRIu64 ": ",
		time / NSEC_PER_SEC, time % NSEC_PER_SEC, record->has_cpu ? (int)record->cpu : -1,
		record->thread->pid, record->thread->tid, record->notice.address,
		record->notice.code);
	text_escape(out, record->notice.subject, NULL);
	buffer_put_string(out, ": ");
	text_escape(out, record->notice.detail, NULL);
	buffer_put_byte(out, '\n');
}
