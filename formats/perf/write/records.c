/* Encodes records as perf.data has them. */
#include "formats/perf/write/state.h"
#include "lib/model/chain.h"

static void put_thread(struct perf_encoder to, const struct thread *thread)
{
	perf_put_u32(to, thread ? (uint32_t)thread->pid : 0);
	perf_put_u32(to, thread ? (uint32_t)thread->tid : 0);
}

static void put_if(struct perf_encoder to, uint64_t wanted, uint64_t value)
{
	if (wanted)
		perf_put_u64(to, value);
}

static void put_cpu(struct perf_encoder to, uint64_t type, const struct record *record)
{
	if (!(type & PERF_SAMPLE_CPU))
		return;
	perf_put_u32(to, record->cpu);
	perf_put_u32(to, 0);
}

static void put_words(struct perf_encoder to, struct bytes words)
{
	for (size_t at = 0; at + 8 <= words.size; at += 8)
		perf_put_u64(to, load_le64(words.data + at));
}

static void put_padded(struct perf_encoder to, struct bytes bytes, size_t size)
{
	buffer_put_bytes(to.out, bytes);
	buffer_fill(to.out, 0, size - bytes.size);
}

static size_t round_up_to_word(size_t size)
{
	return (size + 7) / 8 * 8;
}

static void put_branches(const struct perf_writer *writer, const struct record *record)
{
	const struct sample *sample = &record->sample;
	uint64_t type = record->event->attr.branch_sample_type;
	struct perf_encoder to = writer->to;

	perf_put_u64(to, sample->branch_count);
	put_if(to, type & PERF_SAMPLE_BRANCH_HW_INDEX, sample->branch_index);
	for (size_t i = 0; i < sample->branch_count; i++) {
		const struct branch *branch = &sample->branches[i];

		perf_put_u64(to, model_frame(writer->model, branch->from)->address);
		perf_put_u64(to, model_frame(writer->model, branch->to)->address);
		perf_put_u64(to, to.big_endian ? perf_swap_branch_flags(branch->flags, true) :
						 branch->flags);
	}
	for (size_t i = 0; i < sample->branch_count; i++)
		put_if(to, type & PERF_BRANCH_HAS_COUNTERS, sample->branches[i].counters);
}

static void put_registers(struct perf_encoder to, uint64_t abi, struct bytes words)
{
	perf_put_u64(to, words.size ? abi : 0);
	put_words(to, words);
}

/* A dump that has been unwound is left out, or perf would add its frames a second time. */
static void put_dump(struct perf_encoder to, const struct sample *sample)
{
	struct bytes dump = sample->stack_end > STACK_END_RECORDED ? (struct bytes){} :
								     sample->dump;

	perf_put_u64(to, round_up_to_word(dump.size));
	put_padded(to, dump, round_up_to_word(dump.size));
	put_if(to, dump.size, dump.size);
}

/* ID 0 stands for the first event, so a sample that had no ID can do without one. */
static uint64_t sample_id(struct perf_writer *writer, const struct written_event *written,
			  const struct sample *sample)
{
	uint32_t row = table_find(&writer->ids, &sample->id);

	if (row ? writer->ids.rows[row].event == written->event :
		  !sample->id && written == writer->events.items)
		return sample->id;
	return written->ids.items[0];
}

static void put_sample_lists(struct perf_writer *writer, uint64_t type, const struct record *record)
{
	const struct sample *sample = &record->sample;
	struct perf_encoder to = writer->to;

	if (type & PERF_SAMPLE_CALLCHAIN) {
		writer->words.size = 0;
		chain_put_stack(writer->model, sample->stack, &writer->words);
		perf_put_u64(to, writer->words.size / 8);
		put_words(to, buffer_view(&writer->words));
	}
	if (type & PERF_SAMPLE_RAW) {
		size_t size = round_up_to_word(4 + sample->raw.size) - 4;

		perf_put_u32(to, (uint32_t)size);
		put_padded(to, sample->raw, size);
	}
	if (type & PERF_SAMPLE_BRANCH_STACK)
		put_branches(writer, record);
	if (type & PERF_SAMPLE_REGS_USER)
		put_registers(to, sample->user_abi, sample->user_regs);
	if (type & PERF_SAMPLE_STACK_USER)
		put_dump(to, sample);
}

static void put_sample(struct perf_writer *writer, const struct written_event *written,
		       const struct record *record)
{
	const struct sample *sample = &record->sample;
	struct perf_encoder to = writer->to;
	uint64_t type = written->sample_type;

	perf_put_u64(to, sample_id(writer, written, sample));
	put_if(to, type & PERF_SAMPLE_IP, model_frame(writer->model, sample->ip)->address);
	if (type & PERF_SAMPLE_TID)
		put_thread(to, record->thread);
	put_if(to, type & PERF_SAMPLE_TIME, record->time);
	put_if(to, type & PERF_SAMPLE_ADDR, sample->addr);
	put_if(to, type & PERF_SAMPLE_STREAM_ID, sample->stream_id);
	put_cpu(to, type, record);
	put_if(to, type & PERF_SAMPLE_PERIOD, sample_period(sample));
	put_sample_lists(writer, type, record);
	put_if(to, type & PERF_SAMPLE_WEIGHT_TYPE, sample->weight);
	put_if(to, type & PERF_SAMPLE_DATA_SRC, sample->data_src);
	put_if(to, type & PERF_SAMPLE_TRANSACTION, sample->transaction);
	if (type & PERF_SAMPLE_REGS_INTR)
		put_registers(to, sample->intr_abi, sample->intr_regs);
	put_if(to, type & PERF_SAMPLE_PHYS_ADDR, sample->phys_addr);
	put_if(to, type & PERF_SAMPLE_CGROUP, sample->cgroup);
	put_if(to, type & PERF_SAMPLE_DATA_PAGE_SIZE, sample->data_page_size);
	put_if(to, type & PERF_SAMPLE_CODE_PAGE_SIZE, sample->code_page_size);
	if (type & PERF_SAMPLE_AUX) {
		perf_put_u64(to, round_up_to_word(sample->aux.size));
		buffer_put_bytes(to.out, sample->aux);
	}
}

static void put_mmap(struct perf_encoder to, const struct record *record)
{
	const struct record_mmap *mmap = &record->mmap;
	const struct object_identity *file = &mmap->object->identity;
	size_t id_size = min(file->build_id.size, PERF_BUILD_ID_SIZE);

	put_thread(to, mmap->owner);
	perf_put_u64(to, mmap->start);
	perf_put_u64(to, mmap->size);
	perf_put_u64(to, mmap->offset);
	if (mmap->is_mmap2 && (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)) {
		buffer_put_le32(to.out, (uint32_t)id_size);
		put_padded(to, bytes_of(file->build_id.data, id_size), PERF_BUILD_ID_SIZE);
	} else if (mmap->is_mmap2) {
		perf_put_u32(to, file->major);
		perf_put_u32(to, file->minor);
		perf_put_u64(to, file->inode);
		perf_put_u64(to, file->inode_generation);
	}
	if (mmap->is_mmap2) {
		perf_put_u32(to, (uint32_t)mmap->prot);
		perf_put_u32(to, (uint32_t)mmap->flags);
	}
	perf_put_name(to, file->path);
}

static void put_aux_data(struct perf_encoder to, const struct record *record)
{
	const struct record_aux_data *aux = &record->aux_data;
	size_t start = perf_begin_record(to, PERF_TOOL_AUXTRACE, 0);

	perf_put_u64(to, round_up_to_word(aux->data.size));
	perf_put_u64(to, aux->offset);
	perf_put_u64(to, aux->reference);
	perf_put_u32(to, (uint32_t)aux->queue);
	perf_put_u32(to, record->thread ? (uint32_t)record->thread->tid : UINT32_MAX);
	perf_put_u32(to, record->has_cpu ? record->cpu : UINT32_MAX);
	perf_end_record(to, start);
	put_padded(to, aux->data, round_up_to_word(aux->data.size));
}

/* perf stops at a record that it does not know, and at another session's IDs and maps. */
static uint32_t kind_passed_on(const struct perf_writer *writer, const struct record *record)
{
	uint64_t kind = record->perf.kind;

	if (kind <= PERF_RECORD_AUX_OUTPUT_HW_ID)
		return kind == PERF_RECORD_SAMPLE ? 0 : (uint32_t)kind;
	return kind >= PERF_TOOL_ID_INDEX && kind <= PERF_TOOL_TIME_CONV &&
			       kind != PERF_TOOL_AUXTRACE && record->machine == writer->machine ?
		       (uint32_t)kind :
		       0;
}

/* 0 if the format has no such record. */
static uint32_t kind_of(const struct perf_writer *writer, const struct record *record)
{
	switch (record->type) {
	case RECORD_SAMPLE: return PERF_RECORD_SAMPLE;
	case RECORD_MMAP: return record->mmap.is_mmap2 ? PERF_RECORD_MMAP2 : PERF_RECORD_MMAP;
	case RECORD_COMM: return PERF_RECORD_COMM;
	case RECORD_FORK: return PERF_RECORD_FORK;
	case RECORD_EXIT: return PERF_RECORD_EXIT;
	case RECORD_SWITCH:
		return record->context_switch.other ? PERF_RECORD_SWITCH_CPU_WIDE :
						      PERF_RECORD_SWITCH;
	case RECORD_KSYMBOL: return PERF_RECORD_KSYMBOL;
	case RECORD_TEXT_POKE: return PERF_RECORD_TEXT_POKE;
	case RECORD_LOST:
		return record->lost.samples_only ? PERF_RECORD_LOST_SAMPLES : PERF_RECORD_LOST;
	case RECORD_PERF: return kind_passed_on(writer, record);
	default: return 0;
	}
}

static void put_body(struct perf_encoder to, const struct record *record)
{
	switch (record->type) {
	case RECORD_MMAP: put_mmap(to, record); break;
	case RECORD_COMM:
		put_thread(to, record->comm.owner);
		perf_put_name(to, record->comm.name);
		break;
	case RECORD_FORK:
	case RECORD_EXIT:
		perf_put_u32(to, (uint32_t)record->task.child->pid);
		perf_put_u32(to, (uint32_t)record->task.parent->pid);
		perf_put_u32(to, (uint32_t)record->task.child->tid);
		perf_put_u32(to, (uint32_t)record->task.parent->tid);
		perf_put_u64(to, record->time);
		break;
	case RECORD_SWITCH:
		if (record->context_switch.other)
			put_thread(to, record->context_switch.other);
		break;
	case RECORD_KSYMBOL:
		perf_put_u64(to, record->ksymbol.address);
		perf_put_u32(to, (uint32_t)record->ksymbol.size);
		perf_put_u16(to, (uint16_t)record->ksymbol.kind);
		perf_put_u16(to, (uint16_t)record->ksymbol.flags);
		perf_put_name(to, record->ksymbol.name);
		break;
	case RECORD_TEXT_POKE:
		perf_put_u64(to, record->text_poke.address);
		perf_put_u16(to, (uint16_t)record->text_poke.before.size);
		perf_put_u16(to, (uint16_t)record->text_poke.after.size);
		buffer_put_bytes(to.out, record->text_poke.before);
		buffer_put_bytes(to.out, record->text_poke.after);
		break;
	case RECORD_LOST:
		put_if(to, !record->lost.samples_only, record->lost.id);
		perf_put_u64(to, record->lost.count);
		break;
	default: buffer_put_bytes(to.out, record->perf.body); break;
	}
}

/* A record with no time gets the latest, so that sorting leaves it where it is. */
static void put_sample_id(const struct perf_writer *writer, const struct written_event *written,
			  const struct record *record)
{
	struct perf_encoder to = writer->to;
	uint64_t type = written->sample_type;

	if (type & PERF_SAMPLE_TID)
		put_thread(to, record->thread);
	put_if(to, type & PERF_SAMPLE_TIME, record->has_time ? record->time : writer->time);
	put_if(to, type & PERF_SAMPLE_STREAM_ID, 0);
	put_cpu(to, type, record);
	perf_put_u64(to, written->ids.items[0]);
}

bool perf_put_record(struct perf_writer *writer, const struct record *record)
{
	uint32_t kind = kind_of(writer, record);
	struct perf_encoder to = writer->to;

	if (record->type == RECORD_AUX_DATA)
		put_aux_data(to, record);
	if (!kind || !writer->events.count)
		return true;

	const struct written_event *written =
		&writer->events.items[record->event ? record->event->id - 1 : 0];
	size_t start = perf_begin_record(to, kind, record->misc);

	if (kind == PERF_RECORD_SAMPLE) {
		put_sample(writer, written, record);
		return perf_end_record(to, start);
	}
	put_body(to, record);
	buffer_fill(to.out, 0, -(to.out->size - start) % 8);
	if (kind < PERF_TOOL_FIRST)
		put_sample_id(writer, written, record);
	return perf_end_record(to, start);
}
