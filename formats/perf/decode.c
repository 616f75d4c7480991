/* Decodes perf's records, other than the fields of samples. */
#include <sys/mman.h>

#include "formats/perf/features.h"

/* Takes the sample ID off the end of a kernel record's body. */
static void read_sample_id(struct perf_session *session, struct cursor *body, struct record *record)
{
	const struct event_attr *attr = &record->event->attr;
	uint64_t type = attr->flags & EVENT_SAMPLE_ID_ALL ?
				attr->sample_type & PERF_SAMPLE_ID_FIELDS :
				0;
	size_t size = 8 * (size_t)__builtin_popcountll(type);

	if (size > cursor_left(body))
		return;

	struct cursor id = *body;

	id.at = body->end -= size;

	struct cursor thread = id;

	cursor_skip(&id, type & PERF_SAMPLE_TID ? 8 : 0);
	record->time = type & PERF_SAMPLE_TIME ? cursor_u64(&id) : 0;
	record->has_time = record->time && record->time != UINT64_MAX;
	/* What perf makes up itself has zeroes here. */
	if ((type & PERF_SAMPLE_TIME) && !record->has_time) {
		record->time = 0;
		return;
	}
	if (type & PERF_SAMPLE_TID)
		record->thread = perf_read_thread(session, &thread);
	cursor_skip(&id, type & PERF_SAMPLE_ID ? 8 : 0);
	cursor_skip(&id, type & PERF_SAMPLE_STREAM_ID ? 8 : 0);
	record->has_cpu = type & PERF_SAMPLE_CPU;
	record->cpu = record->has_cpu ? cursor_u32(&id) : 0;
}

/* perf does not always pad a name in front of a sample ID, so the NUL may be gone. */
static struct bytes read_name(struct cursor *body)
{
	return bytes_until_nul(cursor_rest(body));
}

static void read_file_identity(struct cursor *body, uint16_t misc, struct object_identity *identity)
{
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		uint8_t size = cursor_u8(body);

		cursor_skip(body, 3);

		struct bytes id = cursor_bytes(body, PERF_BUILD_ID_SIZE);

		identity->build_id = build_id_from(bytes_of(id.data, min(id.size, size)));
		return;
	}
	identity->major = cursor_u32(body);
	identity->minor = cursor_u32(body);
	identity->inode = cursor_u64(body);
	identity->inode_generation = cursor_u64(body);
}

/* A 32-bit process has a vDSO of its own. Without a build ID, only perf's name for it says so. */
static void identify_vdso32(struct perf_session *session, struct object_identity *identity)
{
	struct bytes path = identity->path;

	identity->path = bytes_of_string("[vdso32]");
	perf_find_build_id(session, identity);
	if (identity->build_id.size)
		identity->path = path;
}

static void decode_mmap(struct perf_session *session, struct cursor *body, bool is_mmap2,
			struct record *record)
{
	struct record_mmap *mmap = &record->mmap;
	struct object_identity identity = { .machine = session->origin };
	enum cpu_mode mode = record_mode(record);

	record->type = RECORD_MMAP;
	mmap->owner = perf_read_thread(session, body);
	mmap->start = cursor_u64(body);
	mmap->size = cursor_u64(body);
	mmap->offset = cursor_u64(body);
	mmap->is_mmap2 = is_mmap2;
	mmap->prot = record->misc & PERF_RECORD_MISC_MMAP_DATA ? PROT_READ : PROT_READ | PROT_EXEC;
	if (is_mmap2) {
		read_file_identity(body, record->misc, &identity);
		mmap->prot = cursor_u32(body);
		mmap->flags = cursor_u32(body);
	}
	identity.path = read_name(body);
	identity.kind = object_classify(identity.path, mode_is_kernel(mode),
					mmap->prot & PROT_EXEC);
	if (mode == MODE_GUEST_KERNEL && !session->origin->host)
		identity.machine = model_intern_guest(session->model, session->machine,
						      mmap->owner->pid);
	if (identity.kind == OBJECT_KERNEL)
		identity.base = mmap->offset;
	else if (identity.kind == OBJECT_MODULE)
		identity.base = mmap->start;
	else if (identity.kind == OBJECT_JIT)
		identity.pid = mmap->owner->pid;
	if (identity.kind == OBJECT_VDSO && mmap->start <= UINT32_MAX && identity.machine->arch &&
	    identity.machine->arch->compat)
		identify_vdso32(session, &identity);
	else if (!identity.build_id.size && identity.kind != OBJECT_JIT)
		perf_find_build_id(session, &identity);
	mmap->object = model_intern_object(session->model, &identity);
}

static void decode_task(struct perf_session *session, struct cursor *body, struct record *record)
{
	int32_t pid = (int32_t)cursor_u32(body), parent_pid = (int32_t)cursor_u32(body);
	int32_t tid = (int32_t)cursor_u32(body), parent_tid = (int32_t)cursor_u32(body);

	record->task.child = model_intern_thread(session->model, session->origin, pid, tid);
	record->task.parent = model_intern_thread(session->model, session->origin, parent_pid,
						  parent_tid);
}

static void decode_ksymbol(struct cursor *body, struct record_ksymbol *symbol)
{
	symbol->address = cursor_u64(body);
	symbol->size = cursor_u32(body);
	symbol->kind = cursor_u16(body);
	symbol->flags = cursor_u16(body);
	symbol->name = read_name(body);
}

static void decode_text_poke(struct cursor *body, struct record_text_poke *poke)
{
	poke->address = cursor_u64(body);

	uint16_t size_before = cursor_u16(body), size_after = cursor_u16(body);

	poke->before = cursor_bytes(body, size_before);
	poke->after = cursor_bytes(body, size_after);
}

static void decode_body(struct perf_session *session, uint32_t kind, struct cursor *body,
			struct record *record)
{
	switch (kind) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		decode_mmap(session, body, kind == PERF_RECORD_MMAP2, record);
		break;
	case PERF_RECORD_COMM:
		record->type = RECORD_COMM;
		record->comm.owner = perf_read_thread(session, body);
		record->comm.name = read_name(body);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		record->type = kind == PERF_RECORD_FORK ? RECORD_FORK : RECORD_EXIT;
		decode_task(session, body, record);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		record->type = RECORD_SWITCH;
		if (kind == PERF_RECORD_SWITCH_CPU_WIDE)
			record->context_switch.other = perf_read_thread(session, body);
		break;
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		record->type = RECORD_LOST;
		record->lost.samples_only = kind == PERF_RECORD_LOST_SAMPLES;
		record->lost.id = kind == PERF_RECORD_LOST ? cursor_u64(body) : 0;
		record->lost.count = cursor_u64(body);
		break;
	case PERF_RECORD_KSYMBOL:
		record->type = RECORD_KSYMBOL;
		decode_ksymbol(body, &record->ksymbol);
		break;
	case PERF_RECORD_TEXT_POKE:
		record->type = RECORD_TEXT_POKE;
		decode_text_poke(body, &record->text_poke);
		break;
	default:
		record->type = RECORD_PERF;
		record->perf = (struct record_perf){ kind, cursor_rest(body) };
		break;
	}
}

/* The records that perf inject --guest-data has merged in are told apart by their IDs. */
static void find_origin(struct perf_session *session, struct perf_raw raw, struct record *record)
{
	uint32_t kind = perf_record_type(session, raw.bytes);
	const struct perf_id *id = kind < PERF_TOOL_FIRST ? perf_record_id(session, raw.bytes) :
							    NULL;

	session->origin = session->machine;
	if (!id || !id->machine_pid)
		return;
	session->origin = model_intern_guest(session->model, session->machine, id->machine_pid);
	if (kind == PERF_RECORD_SAMPLE) {
		sample_set_number(&record->sample, SAMPLE_MACHINE_PID, (uint64_t)id->machine_pid);
		sample_set_number(&record->sample, SAMPLE_VCPU, (uint32_t)id->vcpu);
	}
}

struct error *perf_decode(struct perf_session *session, struct perf_raw raw, struct record *record)
{
	struct cursor body = perf_record_body(session, raw);
	uint32_t kind = perf_record_type(session, raw.bytes);

	record_clear(record);
	record->misc = perf_record_misc(session, raw.bytes);
	if (unlikely(session->has_guest_ids))
		find_origin(session, raw, record);
	record->machine = session->origin;
	record->event = kind < PERF_TOOL_FIRST ? perf_record_event(session, raw.bytes) : NULL;
	if (kind == PERF_RECORD_SAMPLE) {
		record->type = RECORD_SAMPLE;
		if (!record->event)
			return error_damaged(raw.offset,
					     "a sample belongs to none of the recording's events");
		return perf_decode_sample(session, &body, record);
	}
	if (record->event)
		read_sample_id(session, &body, record);
	decode_body(session, kind, &body, record);
	return cursor_check(&body, "perf record");
}
