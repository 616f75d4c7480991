/* trace-record --call-graph bpf: joins the unwinder in the kernel to a live recording. */
#include "cmd/kernel_unwind/unwinding.h"

#include "lib/base/duration.h"
#include "lib/object/host.h"

#define DUMP_FIELDS ((uint64_t)(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER))

/*
 * A walk stops at the first rule that it lacks, so misses come one after another, and each reaches
 * us two rounds later. After a miss, rounds are therefore short for this long.
 */
#define HURRY_TIME (NSEC_PER_SEC / 10)
#define HURRIED_ROUND_MILLISECONDS 3

/* With no miss for this long, rounds are long, since waking up is most of what we then cost. */
#define CALM_TIME (2 * NSEC_PER_SEC)
#define CALM_ROUND_MILLISECONDS 200

/* At a low rate, waking the pipeline in every round costs more than the samples do. */
#define FLUSH_INTERVAL (NSEC_PER_SEC / 2)

/* Each process has its stacks at other addresses, so deep ones soon fill tables of any size. */
#define TABLE_CAP (1U << 18)

/* ---- Setting up ---- */

static struct error *load(struct program **program, struct program_options options,
			  const struct hooked_event *events, size_t count)
{
	options.arch = host_arch();
	options.always_dumps = getenv("TRACEPIPE_BPF_DUMPS");

	struct error *error = program_create(program, &options, events, count);

	if (!error)
		return NULL;

	struct error *advice = error_new(
		"--call-graph bpf: %s; --call-graph dwarf works without it", error->message);

	error_free(error);
	return advice;
}

struct error *kernel_unwinding_check(void)
{
	struct program *program;
	struct error *error = load(&program, (struct program_options){},
				   &(struct hooked_event){ .hook = HOOK_COUNTER }, 1);

	program_destroy(program);
	return error;
}

/* Only a kprobe or a uprobe has a field for its address. */
static enum program_hook hook_for(const struct event_spec *spec)
{
	if (!spec->format)
		return HOOK_COUNTER;
	return strstr(spec->format, " __probe_ip;") || strstr(spec->format, " __probe_func;") ?
		       HOOK_PROBE :
		       HOOK_TRACEPOINT;
}

struct error *kernel_unwinding_add_event(struct kernel_unwinding *unwinding, struct live *live,
					 const struct event_spec *spec,
					 const struct counter_request *request,
					 struct event **event)
{
	struct counter_request lean = *request;

	lean.attr.sample_type &= ~DUMP_FIELDS;
	TRY(live_reader_add_event(&live->reader, &lean, event));
	if (!(request->attr.sample_type & DUMP_FIELDS))
		return NULL;

	/* The stream describes the samples as we pass them on. We decode them as they come. */
	struct perf_event_attr attr = live_reader_counter(&live->reader, *event)->attr;

	attr.sample_type |= DUMP_FIELDS;
	event_set_attr(*event, bytes_of(&attr, sizeof(attr)));
	(*event)->attr.sample_type &= ~DUMP_FIELDS;
	vector_push(&unwinding->events, (struct unwound_event){ *event, hook_for(spec) });
	return NULL;
}

static struct error *attach(struct kernel_unwinding *unwinding, const struct sampling *sampling)
{
	struct live *live = unwinding->live;
	size_t count = unwinding->events.count;
	AUTO_FREE struct hooked_event *hooked = xcalloc(count, sizeof(*hooked));

	for (size_t i = 0; i < count; i++)
		hooked[i] = (struct hooked_event){
			live_reader_counter(&live->reader, unwinding->events.items[i].event),
			unwinding->events.items[i].hook
		};
	TRY(load(&unwinding->program,
		 (struct program_options){ .dump_size = sampling->dump_size,
					   .is_system_wide = live->target.is_system_wide },
		 hooked, count));
	for (size_t i = 0; i < count; i++)
		TRY(error_wrap(program_attach(unwinding->program, &hooked[i]), "cannot record %s",
			       unwinding->events.items[i].event->name));
	return NULL;
}

static struct error *add_output(struct kernel_unwinding *unwinding, const struct sampling *sampling,
				bool with_dumps)
{
	struct live_reader *reader = &unwinding->live->reader;
	struct counter_request request = program_output_request(with_dumps);
	struct event **event = &unwinding->outputs[with_dumps];

	if (with_dumps)
		TRY(sampling_add_stacks(sampling, &request.attr));
	request.attr.sample_type &= ~(uint64_t)(PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN);
	TRY(live_reader_add_event(reader, &request, event));
	return program_set_output(unwinding->program, with_dumps,
				  live_reader_counter(reader, *event));
}

/* ---- Reading ---- */

static int round_milliseconds(const struct kernel_unwinding *unwinding)
{
	uint64_t now = duration_now(), quiet = now - unwinding->last_miss;

	if (quiet < HURRY_TIME)
		return HURRIED_ROUND_MILLISECONDS;
	/* A long round would overshoot the end of --for. */
	if (quiet < CALM_TIME || now + CALM_TIME > unwinding->live->deadline)
		return ROUND_MILLISECONDS;
	return CALM_ROUND_MILLISECONDS;
}

static void complete(struct kernel_unwinding *unwinding, struct record *record)
{
	const struct stack_report *report = joiner_complete(&unwinding->joiner, record);

	if (!report)
		return;
	if (report->flags & REPORT_LACKS_RULES &&
	    supplier_ask(unwinding->supplier, record, &report->miss))
		unwinding->last_miss = duration_now();
	if (report->flags & REPORT_MET_JIT && record->thread->leader->jitdump)
		program_memory(unwinding->program)->has_jitdump[report->process % JITDUMP_SLOTS] =
			(uint32_t)report->process;
}

static bool is_output(const struct kernel_unwinding *unwinding, const struct record *record)
{
	return (record->type == RECORD_SAMPLE || record->type == RECORD_EVENT) &&
	       (record->event == unwinding->outputs[0] || record->event == unwinding->outputs[1]);
}

static bool next_record(void *context, struct record *record)
{
	struct kernel_unwinding *unwinding = context;

	for (;;) {
		if (!unwinding->source.next(unwinding->source.context, record))
			return false;
		if (!is_output(unwinding, record))
			break;
		if (record->type == RECORD_SAMPLE)
			joiner_take(&unwinding->joiner, record);
	}
	if (record_is_loss(record))
		joiner_forget(&unwinding->joiner, record);
	vector_for_each(each, &unwinding->events)
		if (record->type == RECORD_SAMPLE && record->event == each->event)
			complete(unwinding, record);
	return true;
}

static struct error *on_step(struct live *live, enum live_step step, void *context)
{
	struct kernel_unwinding *unwinding = context;

	if (step == LIVE_STEP_START)
		unwinding->last_miss = duration_now();
	live->recorder.round_milliseconds = round_milliseconds(unwinding);
	supplier_report(unwinding->supplier, &live->stage->model.notices);
	return NULL;
}

struct error *kernel_unwinding_start(struct kernel_unwinding *unwinding, struct live *live,
				     const struct sampling *sampling)
{
	struct stage *stage = live->stage;

	if (!unwinding->events.count)
		return NULL;
	unwinding->live = live;
	live->flush_interval = FLUSH_INTERVAL;
	stage->model.table_cap = min(stage->model.table_cap, TABLE_CAP);
	TRY(attach(unwinding, sampling));
	TRY(add_output(unwinding, sampling, false));
	TRY(add_output(unwinding, sampling, true));
	unwinding->supplier = supplier_create(unwinding->program,
					      live->reader.session.machine->arch,
					      &stage->line.search, stage->model.table_cap);
	unwinding->joiner = (struct joiner){ &stage->model,
					     program_memory(unwinding->program)->described };
	assert(!stage->source.keep);
	unwinding->source = stage->source;
	stage->source = (struct record_source){ .next = next_record, .context = unwinding };
	live_add_hook(live, on_step, unwinding);
	return NULL;
}

void kernel_unwinding_deinit(struct kernel_unwinding *unwinding)
{
	supplier_destroy(unwinding->supplier);
	joiner_deinit(&unwinding->joiner);
	program_destroy(unwinding->program);
	vector_deinit(&unwinding->events);
}
