/* A sample as a plugin sees it. */
#include "lib/dlfilter/view.h"

#include "lib/model/chain.h"

/* Room for the members that a plugin with a later <linux/perf_event.h> may read. */
#define ATTR_ROOM 512

#define DATA_SRC_UNKNOWN                                                                           \
	(PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) | PERF_MEM_S(SNOOP, NA) | PERF_MEM_S(LOCK, NA) | \
	 PERF_MEM_S(TLB, NA))

void sample_view_deinit(struct sample_view *view)
{
	buffer_deinit(&view->chain);
	vector_deinit(&view->branches);
	for (size_t i = 0; i < view->attrs.memo.count; i++)
		free(view->attrs.slots[i]);
	memo_deinit(&view->attrs);
}

struct perf_event_attr *sample_view_attr(struct sample_view *view, const struct event *event)
{
	struct perf_event_attr **attr = memo_at(&view->attrs, 0, event->id);

	if (!*attr) {
		struct buffer copy = {};

		buffer_put_bytes(&copy, event->attr_bytes);
		buffer_fill(&copy, 0, ATTR_ROOM);
		*attr = (struct perf_event_attr *)copy.data;
	}
	return *attr;
}

static uint64_t number_or(const struct sample *sample, enum sample_field field, uint64_t absent)
{
	return sample_has(sample, field) ? sample->numbers[field - SAMPLE_FIRST_NUMBER] : absent;
}

static void set_chain(struct sample_view *view, const struct model *model,
		      const struct sample *sample)
{
	view->chain.size = 0;
	chain_put_recorded(model, sample, &view->chain);
	buffer_reserve(&view->chain, 1); /* an empty chain is not a missing one */

	__u64 *words = (__u64 *)view->chain.data;

	view->sample.raw_callchain = words;
	view->sample.raw_callchain_nr = view->chain.size / sizeof(*words);
	for (size_t i = 0; i < view->sample.raw_callchain_nr; i++)
		words[i] = le64toh(words[i]);
}

static void set_branches(struct sample_view *view, const struct model *model,
			 const struct sample *sample)
{
	vector_reserve(&view->branches, 3 * sample->branch_count + 1);

	uint64_t *word = view->branches.items;

	view->sample.brstack = (const struct perf_branch_entry *)word;
	view->sample.brstack_nr = sample->branch_count;
	for (size_t i = 0; i < sample->branch_count; i++) {
		*word++ = model_frame(model, sample->branches[i].from)->address;
		*word++ = model_frame(model, sample->branches[i].to)->address;
		*word++ = sample->branches[i].flags;
	}
}

/* Whether `addr` is a branch's target or a page fault's address, and so may have a symbol. */
static bool addr_is_a_place(const struct record *record)
{
	const struct event_attr *attr = &record->event->attr;

	/* A sample of instructions may fall on a branch, and has its flags then. */
	if (attr->type == PERF_TYPE_HARDWARE && attr->config == PERF_COUNT_HW_INSTRUCTIONS)
		return false;
	return record->sample.target || (record->sample.flags & SAMPLE_FLAG_BRANCH);
}

void sample_view_set(struct sample_view *view, const struct model *model,
		     const struct record *record)
{
	const struct sample *sample = &record->sample;
	const struct event_attr *attr = &record->event->attr;
	uint64_t weights = attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT ? sample->weight >> 32 : 0;

	view->sample = (struct perf_dlfilter_sample){
		.size = sizeof(view->sample),
		.ins_lat = (uint16_t)weights,
		.p_stage_cyc = (uint16_t)(weights >> 16),
		.ip = model_frame(model, sample->ip)->address,
		.pid = record->thread ? record->thread->pid : -1,
		.tid = record->thread ? record->thread->tid : -1,
		.time = record->has_time ? record->time : UINT64_MAX,
		.addr = number_or(sample, SAMPLE_ADDR, model_frame(model, sample->target)->address),
		.id = number_or(sample, SAMPLE_ID, UINT64_MAX),
		.stream_id = number_or(sample, SAMPLE_STREAM_ID, UINT64_MAX),
		.period = sample_has(sample, SAMPLE_PERIOD) ? sample->period : attr->period,
		.weight = sample->weight - (weights << 32),
		.transaction = sample->transaction,
		.insn_cnt = sample->insn_count,
		.cyc_cnt = sample->cycle_count,
		.cpu = record->has_cpu ? (int32_t)record->cpu : -1,
		.flags = (uint32_t)sample->flags,
		.data_src = number_or(sample, SAMPLE_DATA_SRC, DATA_SRC_UNKNOWN),
		.phys_addr = sample->phys_addr,
		.data_page_size = sample->data_page_size,
		.code_page_size = sample->code_page_size,
		.cgroup = sample->cgroup,
		.cpumode = record_mode(record),
		.addr_correlates_sym = addr_is_a_place(record),
		.misc = record->misc,
		.raw_size = (uint32_t)sample->raw.size,
		.raw_data = sample->raw.data,
		.event = record->event->name,
		.machine_pid = (int32_t)sample->machine_pid,
		.vcpu = (int32_t)number_or(sample, SAMPLE_VCPU, UINT64_MAX),
	};
	if (sample_has(sample, SAMPLE_STACK) || sample_has(sample, SAMPLE_CHAIN))
		set_chain(view, model, sample);
	if (sample_has(sample, SAMPLE_BRANCHES))
		set_branches(view, model, sample);
}
