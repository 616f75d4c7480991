/* How long the host takes over what its guests make it do. */
#include "lib/kvm/exits.h"

#include <inttypes.h>

enum { MMIO_READ = 1, MMIO_WRITE };

enum step { STEP_UNSEEN, STEP_OTHER, STEP_ENTRY, STEP_EXIT, STEP_MMIO, STEP_PIO, STEP_COUNT };

struct kvm_layout {
	enum step step;
	const struct event_field *fields[2];
};

/* The fields of an exit are the architecture's. */
static const struct {
	const char *event, *fields[2];
} steps[STEP_COUNT] = {
	[STEP_ENTRY] = { "kvm:kvm_entry", { "vcpu_id", "" } },
	[STEP_EXIT] = { "kvm:kvm_exit", { "", "" } },
	[STEP_MMIO] = { "kvm:kvm_mmio", { "gpa", "type" } },
	[STEP_PIO] = { "kvm:kvm_pio", { "port", "rw" } },
};

void kvm_exits_deinit(struct kvm_exits *exits)
{
	for (uint32_t row = 1; row <= exits->totals.count; row++) {
		free(exits->totals.rows[row].name);
		durations_deinit(&exits->totals.rows[row].durations);
	}
	table_deinit(&exits->totals);
	table_deinit(&exits->vcpus);
	memo_deinit(&exits->layouts);
	number_list_deinit(&exits->pids);
	number_list_deinit(&exits->vcpu_numbers);
}

static const struct arch_kvm *kvm_of(const struct event *event)
{
	return event->machine->arch ? event->machine->arch->kvm : NULL;
}

/* perf may have put modifiers after the name. */
static bool is_step(const struct event *event, enum step step)
{
	size_t length = strlen(steps[step].event);

	return !strncmp(event->name, steps[step].event, length) &&
	       (!event->name[length] || strchr(":/", event->name[length]));
}

static const struct kvm_layout *layout_of(struct kvm_exits *exits, const struct event *event)
{
	struct kvm_layout *layout = memo_at(&exits->layouts, 1, event->id);

	if (likely(layout->step != STEP_UNSEEN))
		return layout;
	layout->step = STEP_OTHER;
	for (enum step step = STEP_ENTRY; step < STEP_COUNT && kvm_of(event); step++) {
		if (!is_step(event, step))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(layout->fields); i++)
			layout->fields[i] = event_find_field(event,
							     step == STEP_EXIT ?
								     kvm_of(event)->fields[i] :
								     steps[step].fields[i]);
		if (layout->fields[0] || step == STEP_ENTRY)
			layout->step = step;
	}
	return layout;
}

struct error *kvm_exits_check(struct kvm_exits *exits, const struct model *model)
{
	uint64_t missing = BIT(STEP_ENTRY) | BIT(exits->view == KVM_IOPORT ? STEP_PIO : STEP_EXIT) |
			   (exits->view == KVM_MMIO ? BIT(STEP_MMIO) : 0);

	vector_for_each(event, &model->events) {
		if (is_step(*event, STEP_ENTRY) && !kvm_of(*event))
			return error_new(
				"only the exits of x86 and arm64 can be read, and not of %s",
				(*event)->machine->arch_name ?: "an unknown machine");
		missing &= ~BIT(layout_of(exits, *event)->step);
	}
	return missing ? error_new("the input lacks the event %s: record it with -e 'kvm:kvm_*'",
				   steps[__builtin_ctzll(missing)].event) :
			 NULL;
}

static char *name_of(enum kvm_view view, struct kvm_cause cause)
{
	if (view == KVM_MMIO)
		return xasprintf("%#" PRIx64 ":%s", cause.code, cause.is_write ? "W" : "R");
	if (view == KVM_IOPORT)
		return xasprintf("%#" PRIx64 ":%s", cause.code, cause.is_write ? "POUT" : "PIN");

	const char *name = cause.kvm->name(cause.code);

	return name ? xstrdup(name) : xasprintf("unknown-0x%" PRIx32, (uint32_t)cause.code);
}

static void begin(struct kvm_vcpu *vcpu, uint64_t time, const struct kvm_cause *cause)
{
	vcpu->is_timing = true;
	vcpu->start = time;
	vcpu->has_cause = cause;
	if (cause)
		vcpu->cause = *cause;
}

static void end(struct kvm_exits *exits, struct kvm_vcpu *vcpu, uint64_t time)
{
	bool counts = vcpu->is_timing && vcpu->has_cause && time >= vcpu->start &&
		      (!exits->vcpu_numbers.count ||
		       number_list_has(&exits->vcpu_numbers, vcpu->number));

	vcpu->is_timing = false;
	if (!counts)
		return;

	uint32_t row = table_intern(&exits->totals, &vcpu->cause);
	struct kvm_total *total = &exits->totals.rows[row];

	if (!total->name)
		total->name = name_of(exits->view, vcpu->cause);
	durations_add(&total->durations, time - vcpu->start);
}

/* For what tells its cause only at its end. */
static void end_with(struct kvm_exits *exits, struct kvm_vcpu *vcpu, uint64_t time,
		     const struct kvm_cause *cause)
{
	if (vcpu->is_timing && !vcpu->has_cause)
		begin(vcpu, vcpu->start, cause);
	end(exits, vcpu, time);
}

/* arm64's tracepoints have no number. QEMU names its threads, and others start them in order. */
static int guess_number(const struct kvm_exits *exits, const struct thread *thread)
{
	struct bytes comm = bytes_of_string(thread->comm);
	int earlier = 0;

	if (bytes_start_with(comm, "CPU ") && bytes_end_with(comm, "/KVM"))
		return (int)strtol(thread->comm + strlen("CPU "), NULL, 10);
	for (uint32_t row = 1; row <= exits->vcpus.count; row++) {
		const struct kvm_vcpu *other = &exits->vcpus.rows[row];

		earlier += other->machine == thread->machine && other->pid == thread->pid &&
			   other->number >= 0;
	}
	return earlier;
}

static struct kvm_vcpu *vcpu_of(struct kvm_exits *exits, const struct thread *thread)
{
	uint32_t known = exits->vcpus.count, row = table_intern(&exits->vcpus, &thread->serial);

	if (row > known)
		exits->vcpus.rows[row] = (struct kvm_vcpu){ thread->serial, thread->machine,
							    thread->pid, -1 };
	return &exits->vcpus.rows[row];
}

static void add_mmio(struct kvm_exits *exits, struct kvm_vcpu *vcpu, uint64_t time,
		     uint64_t address, uint64_t type)
{
	struct kvm_cause cause = { address, type == MMIO_WRITE };

	if (type == MMIO_WRITE) {
		begin(vcpu, time, &cause);
	} else if (type == MMIO_READ) {
		end_with(exits, vcpu, time, &cause);
	}
}

static void add_sample(struct kvm_exits *exits, const struct record *record,
		       const struct kvm_layout *layout)
{
	struct kvm_vcpu *vcpu = vcpu_of(exits, record->thread);
	const struct arch_kvm *kvm = kvm_of(record->event);
	struct field_value values[2] = {};

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		if (layout->fields[i] && !event_read_field(record->event, layout->fields[i],
							   &record->sample, &values[i]))
			return;

	uint64_t first = values[0].number, second = values[1].number;

	if (exits->side == KVM_AS_PERF)
		exits->side = exits->view == KVM_VMEXIT && kvm->perf_times_guest ? KVM_GUEST :
										   KVM_HOST;
	if (layout->step == STEP_ENTRY) {
		if (layout->fields[0])
			vcpu->number = (int)first;
		else if (vcpu->number < 0)
			vcpu->number = guess_number(exits, record->thread);
		if (exits->side == KVM_GUEST)
			begin(vcpu, record->time, NULL);
		else
			end(exits, vcpu, record->time);
	} else if (layout->step == STEP_EXIT && exits->view == KVM_VMEXIT) {
		struct kvm_cause cause = { .code = kvm->reason(first, second), .kvm = kvm };

		if (exits->side == KVM_GUEST)
			end_with(exits, vcpu, record->time, &cause);
		else
			begin(vcpu, record->time, &cause);
	} else if (layout->step == STEP_EXIT) {
		begin(vcpu, record->time, NULL);
	} else if (layout->step == STEP_MMIO && exits->view == KVM_MMIO) {
		add_mmio(exits, vcpu, record->time, first, second);
	} else if (layout->step == STEP_PIO && exits->view == KVM_IOPORT) {
		begin(vcpu, record->time, &(struct kvm_cause){ first, second != 0 });
	}
}

void kvm_exits_add(struct kvm_exits *exits, const struct record *record)
{
	/* The next entry may not be the one that ends what is being timed. */
	if (record_is_loss(record) || record->type == RECORD_SEGMENT)
		for (uint32_t row = 1; row <= exits->vcpus.count; row++)
			exits->vcpus.rows[row].is_timing = false;
	if (record->type != RECORD_SAMPLE || !record->thread ||
	    (exits->pids.count && !number_list_has(&exits->pids, record->thread->pid)))
		return;

	const struct kvm_layout *layout = layout_of(exits, record->event);

	if (layout->step != STEP_OTHER)
		add_sample(exits, record, layout);
}

static double measure(const struct kvm_total *total, enum kvm_order order)
{
	switch (order) {
	case KVM_BY_COUNT: return (double)total->durations.count;
	case KVM_BY_TOTAL: return (double)total->durations.total;
	case KVM_BY_MEAN: return durations_mean(&total->durations);
	case KVM_BY_MIN: return (double)total->durations.least;
	case KVM_BY_MAX: return (double)total->durations.most;
	default: return 0;
	}
}

static int compare_totals(const void *a, const void *b, void *order)
{
	const struct kvm_total *x = a, *y = b;
	double first = measure(x, *(enum kvm_order *)order);
	double second = measure(y, *(enum kvm_order *)order);

	return compare(second, first) ?: strcmp(x->name, y->name);
}

void kvm_exits_sort(struct kvm_exits *exits, enum kvm_order order)
{
	if (exits->totals.count)
		qsort_r(exits->totals.rows + 1, exits->totals.count, sizeof(*exits->totals.rows),
			compare_totals, &order);
}
