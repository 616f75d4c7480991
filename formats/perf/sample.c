/* Decodes PERF_RECORD_SAMPLE. */
#include "formats/perf/kinds.h"
#include "formats/perf/session.h"
#include "lib/model/chain.h"

#define BRANCH_ENTRY_SIZE 24

/* Reads 64-bit words as little-endian ones. session->words has room for the whole record. */
static struct bytes read_words(struct perf_session *session, struct cursor *body, uint64_t count)
{
	struct bytes words = cursor_array(body, count, 8);

	if (likely(!body->big_endian))
		return words;

	const uint8_t *start = session->words.data + session->words.size;

	for (size_t at = 0; at < words.size; at += 8)
		buffer_put_le64(&session->words, load_u64(words.data + at, true));
	return bytes_of(start, words.size);
}

static ALWAYS_INLINE void read_number(struct cursor *body, uint64_t present, struct sample *sample,
				      enum sample_field field)
{
	if (present)
		sample_set_number(sample, field, cursor_u64(body));
}

/* How many words the counter values at the cursor take. */
static uint64_t count_words(struct cursor body, uint64_t format)
{
	uint64_t times = !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
			 !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	uint64_t per_member = 1 + !!(format & PERF_FORMAT_ID) + !!(format & PERF_FORMAT_LOST);

	if (!(format & PERF_FORMAT_GROUP))
		return times + per_member;

	uint64_t members = cursor_u64(&body);

	return 1 + times + min(members, UINT16_MAX) * per_member;
}

static bool ends_with_cookie(struct bytes chain, bool big_endian, uint64_t *cookie)
{
	if (chain.size < 16 ||
	    load_u64(chain.data + chain.size - 16, big_endian) != CHAIN_USER_DEFERRED)
		return false;
	*cookie = load_u64(chain.data + chain.size - 8, big_endian);
	return true;
}

bool perf_sample_awaits_chain(struct perf_session *session, struct bytes record)
{
	const uint64_t before = PERF_SAMPLE_ID_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR |
				PERF_SAMPLE_PERIOD;
	const struct event *event = perf_record_event(session, record);
	struct cursor body = perf_record_body(session, (struct perf_raw){ record });
	uint64_t cookie;

	if (perf_record_type(session, record) != PERF_RECORD_SAMPLE || !event ||
	    !(event->attr.sample_type & PERF_SAMPLE_CALLCHAIN))
		return false;
	cursor_array(&body, (uint64_t)__builtin_popcountll(event->attr.sample_type & before), 8);
	if (event->attr.sample_type & PERF_SAMPLE_READ)
		cursor_array(&body, count_words(body, event->attr.read_format), 8);
	return ends_with_cookie(cursor_array(&body, cursor_u64(&body), 8), body.big_endian,
				&cookie) &&
	       !deferred_chains_find(&session->deferred, cookie);
}

/* Puts the user part in place of a cookie, if the record that has it has come. */
static struct bytes complete_chain(struct perf_session *session, struct bytes chain)
{
	uint64_t cookie;
	const struct deferred_chain *user = ends_with_cookie(chain, false, &cookie) ?
						    deferred_chains_find(&session->deferred,
									 cookie) :
						    NULL;

	if (!user)
		return chain;
	session->chain.size = 0;
	buffer_put(&session->chain, chain.data, chain.size - 16);
	if (user->words.size && load_le64(user->words.data) != PERF_CONTEXT_USER)
		buffer_put_le64(&session->chain, PERF_CONTEXT_USER);
	buffer_put_bytes(&session->chain, user->words);
	return buffer_view(&session->chain);
}

static void read_chain(struct perf_session *session, struct cursor *body, struct record *record)
{
	struct bytes chain = read_words(session, body, cursor_u64(body));

	if (unlikely(session->defers_chains))
		chain = complete_chain(session, chain);
	/* A branch stack may add to the stack, and without an address the leaf stands in. */
	if ((session->model->unneeded & NEED_EVERY_STACK) && record->sample.ip &&
	    !(record->event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK))
		chain_postpone(&record->sample, chain);
	else
		chain_to_stack(session->model, &session->stack, record, chain);
}

/* A branch's ends have no mode of their own, and may lie on the other side of the sample's. */
static frame_id resolve_branch_end(struct perf_session *session, const struct record *record,
				   uint64_t address)
{
	bool in_guest = record_mode(record) >= MODE_GUEST_KERNEL;
	struct frame frame = { .address = address, .mode = in_guest ? MODE_GUEST_USER : MODE_USER };
	const struct space *space = model_space(session->model, record->machine, record->thread,
						frame.mode);

	if (!space_find(space, address)) {
		enum cpu_mode mode = in_guest ? MODE_GUEST_KERNEL : MODE_KERNEL;
		const struct space *kernel = model_space(session->model, record->machine,
							 record->thread, mode);

		if (space_find(kernel, address)) {
			frame.mode = mode;
			space = kernel;
		}
	}
	return model_resolve(session->model, space, frame);
}

static void add_lbr_frame(struct perf_session *session, frame_id end)
{
	struct frame frame = *model_frame(session->model, end);

	frame.origin = FRAME_LBR;
	stack_builder_add(&session->stack, model_intern_frame(session->model, frame));
}

/* The hardware's list of open calls takes the place of the user part of the chain. */
static void use_lbr_stack(struct perf_session *session, struct sample *sample)
{
	struct model *model = session->model;

	session->chain.size = 0;
	if (!sample_has(sample, SAMPLE_CHAIN)) {
		chain_put_recorded(model, sample, &session->chain);
		sample_set_bytes(sample, SAMPLE_CHAIN, buffer_view(&session->chain));
	}
	stack_for_each(id, model, sample->stack)
		if (model_frame(model, model_stack(model, id)->frame)->mode != MODE_USER)
			stack_builder_add(&session->stack, model_stack(model, id)->frame);
	add_lbr_frame(session, sample->branches[0].to);
	for (size_t i = 0; i < sample->branch_count; i++)
		add_lbr_frame(session, sample->branches[i].from);
	sample->fields |= BIT(SAMPLE_STACK);
	sample->stack = stack_builder_finish(&session->stack, model);
	sample->stack_end = STACK_END_RECORDED;
}

static void read_branches(struct perf_session *session, struct cursor *body, struct record *record)
{
	struct sample *sample = &record->sample;
	uint64_t type = record->event->attr.branch_sample_type;
	uint64_t count = cursor_u64(body);

	read_number(body, type & PERF_SAMPLE_BRANCH_HW_INDEX, sample, SAMPLE_BRANCH_INDEX);

	struct cursor entries = cursor_over(cursor_array(body, count, BRANCH_ENTRY_SIZE), 0,
					    body->big_endian);

	session->branches.count = 0;
	while (cursor_left(&entries)) {
		struct branch branch = { .from = resolve_branch_end(session, record,
								    cursor_u64(&entries)) };

		branch.to = resolve_branch_end(session, record, cursor_u64(&entries));
		branch.flags = cursor_u64(&entries);
		if (body->big_endian)
			branch.flags = perf_swap_branch_flags(branch.flags, false);
		if (type & PERF_BRANCH_HAS_COUNTERS)
			branch.counters = cursor_u64(body);
		vector_push(&session->branches, branch);
	}
	sample->fields |= BIT(SAMPLE_BRANCHES);
	sample->branches = session->branches.items;
	sample->branch_count = session->branches.count;
	if ((type & PERF_SAMPLE_BRANCH_CALL_STACK) && sample->branch_count)
		use_lbr_stack(session, sample);
}

/* With SIMD registers, their counts and contents follow the others, and stay in the same run. */
static void read_registers(struct perf_session *session, struct cursor *body, uint64_t mask,
			   struct sample *sample, enum sample_field abi_field,
			   enum sample_field field)
{
	uint64_t abi = cursor_u64(body);
	uint64_t count = abi ? (uint64_t)__builtin_popcountll(mask) : 0;

	if (abi & PERF_REGS_HAVE_SIMD) {
		struct cursor ahead = *body;

		cursor_skip(&ahead, 8 * count++);
		for (int kind = 0; kind < 2; kind++) { /* vectors, then predicates */
			uint64_t registers = cursor_u16(&ahead);

			count += registers * cursor_u16(&ahead);
		}
	}
	sample_set_number(sample, abi_field, abi);
	sample_set_bytes(sample, field, read_words(session, body, count));
}

static void read_dump(struct cursor *body, struct sample *sample)
{
	uint64_t size = cursor_u64(body);
	struct bytes dump = cursor_bytes(body, size);
	uint64_t live = size ? cursor_u64(body) : 0;

	if (live > dump.size)
		cursor_fail(body);
	sample_set_number(sample, SAMPLE_DUMP_SIZE, size);
	sample_set_bytes(sample, SAMPLE_DUMP, bytes_of(dump.data, min(live, dump.size)));
}

/* The fields up to the period, which all have one word. */
static void read_fixed_part(struct perf_session *session, struct cursor *body,
			    struct record *record)
{
	const struct event_attr *attr = &record->event->attr;
	struct sample *sample = &record->sample;
	uint64_t type = attr->sample_type;

	read_number(body, type & PERF_SAMPLE_IDENTIFIER, sample, SAMPLE_ID);

	struct frame ip = { .address = type & PERF_SAMPLE_IP ? cursor_u64(body) : 0,
			    .mode = record_mode(record) };

	if (type & PERF_SAMPLE_TID)
		record->thread = perf_read_thread(session, body);
	if (type & PERF_SAMPLE_IP) {
		sample->fields |= BIT(SAMPLE_IP);
		sample->ip = model_resolve(
			session->model,
			model_space(session->model, record->machine, record->thread, ip.mode), ip);
	}
	record->has_time = type & PERF_SAMPLE_TIME;
	if (record->has_time)
		record->time = cursor_u64(body);
	read_number(body, type & PERF_SAMPLE_ADDR, sample, SAMPLE_ADDR);
	read_number(body, type & PERF_SAMPLE_ID, sample, SAMPLE_ID);
	read_number(body, type & PERF_SAMPLE_STREAM_ID, sample, SAMPLE_STREAM_ID);
	record->has_cpu = type & PERF_SAMPLE_CPU;
	if (record->has_cpu) {
		record->cpu = cursor_u32(body);
		cursor_skip(body, 4);
	}
	/* A fixed period is recorded once, in the attr. */
	if ((type & PERF_SAMPLE_PERIOD) || (attr->period && !(attr->flags & EVENT_FREQ))) {
		sample->fields |= BIT(SAMPLE_PERIOD);
		sample->period = type & PERF_SAMPLE_PERIOD ? cursor_u64(body) : attr->period;
	}
}

/* perf's BPF program reports a task that slept while another runs, so the payload says which. */
static void read_off_cpu(struct perf_session *session, struct record *record)
{
	struct cursor raw = cursor_over(record->sample.raw, 0, session->machine->big_endian);
	struct cursor thread = raw;
	struct sample *sample = &record->sample;

	cursor_skip(&raw, 8);

	uint64_t period = cursor_u64(&raw);
	struct bytes chain = read_words(session, &raw, cursor_u64(&raw));
	uint64_t cgroup = cursor_u64(&raw);

	if (raw.failed)
		return;
	record->thread = perf_read_thread(session, &thread);
	record->misc = (record->misc & ~PERF_RECORD_MISC_CPUMODE_MASK) | MODE_USER;
	sample_drop(sample, SAMPLE_RAW);
	sample_drop(sample, SAMPLE_CHAIN);
	sample_set_number(sample, SAMPLE_CGROUP, cgroup);
	chain_to_stack(session->model, &session->stack, record, chain);
	sample->period = period;
	sample->ip = model_stack(session->model, sample->stack)->frame;
	sample->fields &= ~BIT(SAMPLE_IP);
	sample->fields |= BIT(SAMPLE_PERIOD) | (sample->ip ? BIT(SAMPLE_IP) : 0);
}

/* What some kinds of event mean by their fields. */
static void interpret(struct perf_session *session, struct record *record)
{
	const struct event_attr *attr = &record->event->attr;
	struct sample *sample = &record->sample;

	if (sample_has(sample, SAMPLE_ADDR) && event_addr_is_place(attr)) {
		sample->fields |= BIT(SAMPLE_TARGET);
		sample->target = resolve_branch_end(session, record, sample->addr);
	}
	if (sample->raw.size && event_is_off_cpu(record->event))
		read_off_cpu(session, record);
}

struct error *perf_decode_sample(struct perf_session *session, struct cursor *body,
				 struct record *record)
{
	const struct event_attr *attr = &record->event->attr;
	struct sample *sample = &record->sample;
	uint64_t type = attr->sample_type;

	if (unlikely(body->big_endian)) {
		session->words.size = 0;
		buffer_reserve(&session->words, cursor_left(body));
	}
	read_fixed_part(session, body, record);
	if (type & PERF_SAMPLE_READ)
		sample_set_bytes(sample, SAMPLE_READ,
				 read_words(session, body, count_words(*body, attr->read_format)));
	if (type & PERF_SAMPLE_CALLCHAIN)
		read_chain(session, body, record);
	if (type & PERF_SAMPLE_RAW)
		sample_set_bytes(sample, SAMPLE_RAW, cursor_bytes(body, cursor_u32(body)));
	if (type & PERF_SAMPLE_BRANCH_STACK)
		read_branches(session, body, record);
	if (type & PERF_SAMPLE_REGS_USER)
		read_registers(session, body, attr->user_regs, sample, SAMPLE_USER_ABI,
			       SAMPLE_USER_REGS);
	if (type & PERF_SAMPLE_STACK_USER)
		read_dump(body, sample);
	read_number(body, type & PERF_SAMPLE_WEIGHT_TYPE, sample, SAMPLE_WEIGHT);
	read_number(body, type & PERF_SAMPLE_DATA_SRC, sample, SAMPLE_DATA_SRC);
	read_number(body, type & PERF_SAMPLE_TRANSACTION, sample, SAMPLE_TRANSACTION);
	if (type & PERF_SAMPLE_REGS_INTR)
		read_registers(session, body, attr->intr_regs, sample, SAMPLE_INTR_ABI,
			       SAMPLE_INTR_REGS);
	read_number(body, type & PERF_SAMPLE_PHYS_ADDR, sample, SAMPLE_PHYS_ADDR);
	read_number(body, type & PERF_SAMPLE_CGROUP, sample, SAMPLE_CGROUP);
	read_number(body, type & PERF_SAMPLE_DATA_PAGE_SIZE, sample, SAMPLE_DATA_PAGE_SIZE);
	read_number(body, type & PERF_SAMPLE_CODE_PAGE_SIZE, sample, SAMPLE_CODE_PAGE_SIZE);
	if (type & PERF_SAMPLE_AUX)
		sample_set_bytes(sample, SAMPLE_AUX, cursor_bytes(body, cursor_u64(body)));
	if (type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_RAW))
		interpret(session, record);
	return cursor_check(body, "sample");
}
