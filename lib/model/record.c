/* The members of each type of record, and copying by them. */
#include "lib/model/record.h"

#include <linux/perf_event.h>

#define MEMBERS_MAX 8

#define NUMBER(name)                                                \
	{                                                           \
		MEMBER_NUMBER, offsetof(struct record, name), false \
	}
#define BYTES(name)                                                \
	{                                                          \
		MEMBER_BYTES, offsetof(struct record, name), false \
	}
#define OBJECT(name)                                                \
	{                                                           \
		MEMBER_OBJECT, offsetof(struct record, name), false \
	}
#define THREAD(name)                                                \
	{                                                           \
		MEMBER_THREAD, offsetof(struct record, name), false \
	}
#define OPTIONAL_THREAD(name)                                      \
	{                                                          \
		MEMBER_THREAD, offsetof(struct record, name), true \
	}

/* A new member goes at the end of its row, and is a number or bytes. */
static const struct record_member members[RECORD_TYPE_COUNT][MEMBERS_MAX + 1] = {
	[RECORD_MMAP] = { THREAD(mmap.owner), OBJECT(mmap.object), NUMBER(mmap.start),
			  NUMBER(mmap.size), NUMBER(mmap.offset), NUMBER(mmap.prot),
			  NUMBER(mmap.flags), NUMBER(mmap.is_mmap2) },
	[RECORD_COMM] = { THREAD(comm.owner), BYTES(comm.name) },
	[RECORD_FORK] = { THREAD(task.child), THREAD(task.parent) },
	[RECORD_EXIT] = { THREAD(task.child), THREAD(task.parent) },
	[RECORD_SWITCH] = { OPTIONAL_THREAD(context_switch.other) },
	[RECORD_KSYMBOL] = { NUMBER(ksymbol.address), NUMBER(ksymbol.size), NUMBER(ksymbol.kind),
			     NUMBER(ksymbol.flags), BYTES(ksymbol.name) },
	[RECORD_TEXT_POKE] = { NUMBER(text_poke.address), BYTES(text_poke.before),
			       BYTES(text_poke.after) },
	[RECORD_LOST] = { NUMBER(lost.count), NUMBER(lost.id), NUMBER(lost.samples_only) },
	[RECORD_AUX_DATA] = { NUMBER(aux_data.queue), NUMBER(aux_data.offset),
			      NUMBER(aux_data.reference), NUMBER(aux_data.remaining),
			      BYTES(aux_data.data) },
	[RECORD_PERF] = { NUMBER(perf.kind), BYTES(perf.body) },
	[RECORD_FEATURE] = { NUMBER(feature.kind), BYTES(feature.data) },
	[RECORD_NOTICE] = { NUMBER(notice.kind), NUMBER(notice.count), BYTES(notice.subject),
			    BYTES(notice.detail), NUMBER(notice.address), NUMBER(notice.code) },
	[RECORD_COMMAND] = { BYTES(command.arguments) },
};

const struct record_member *record_members(enum record_type type)
{
	return members[type];
}

/* Lists where the record points to bytes, and returns how many such places it has. */
static size_t list_views(struct record *record, struct bytes **views)
{
	size_t count = 0;

	views[count++] = &record->tail;
	if (record->type == RECORD_SAMPLE)
		for (size_t i = 0; i < ARRAY_SIZE(record->sample.blobs); i++)
			views[count++] = &record->sample.blobs[i];
	for (const struct record_member *member = members[record->type]; member->kind; member++)
		if (member->kind == MEMBER_BYTES)
			views[count++] = &record_member_at(record, member, struct bytes);
	return count;
}

struct record *record_clone(const struct record *record)
{
	struct record copy = *record;
	struct bytes *views[1 + ARRAY_SIZE(copy.sample.blobs) + MEMBERS_MAX];
	size_t count = list_views(&copy, views);
	size_t branches_size = copy.type == RECORD_SAMPLE ?
				       copy.sample.branch_count * sizeof(struct branch) :
				       0;
	size_t size = sizeof(copy) + branches_size;

	for (size_t i = 0; i < count; i++)
		size += views[i]->size;

	struct record *clone = xmalloc(size);
	uint8_t *at = (uint8_t *)(clone + 1);

	if (branches_size)
		copy.sample.branches = memcpy(at, copy.sample.branches, branches_size);
	at += branches_size;
	for (size_t i = 0; i < count; i++) {
		views[i]->data = views[i]->size ? memcpy(at, views[i]->data, views[i]->size) : NULL;
		at += views[i]->size;
	}
	*clone = copy;
	return clone;
}

struct weights record_weights(const struct record *record)
{
	uint64_t word = record->sample.weight;

	if (!(record->event->attr.sample_type & PERF_SAMPLE_WEIGHT_STRUCT))
		return (struct weights){ word };
	return (struct weights){ (uint32_t)word, true, (uint16_t)(word >> 32),
				 (uint16_t)(word >> 48) };
}
