/* KVM exits under VMX, of which we have no recording, and the summary of durations. */
#include "lib/kvm/exits.h"

#include "tests/support/test.h"

struct guest {
	struct model model;
	struct kvm_exits exits;
	struct event *entry, *exit;
};

static struct event *add_event(struct model *model, const char *name, const char *first)
{
	struct event *event = model_add_event(model, model->machines.items[0]);

	event_set_name(event, bytes_of_string(name));
	event_add_field(event, bytes_of_string(first), (struct event_field){ .size = 4 });
	event_add_field(event, bytes_of_string("isa"),
			(struct event_field){ .offset = 4, .size = 4 });
	return event;
}

static void add(struct guest *guest, struct event *event, int tid, uint64_t time, uint32_t value)
{
	uint32_t raw[] = { htole32(value), htole32(1) };
	struct record record = { .type = RECORD_SAMPLE, .time = time, .event = event };

	record.thread = model_intern_thread(&guest->model, event->machine, 1, tid);
	record.sample.raw = bytes_of(raw, sizeof(raw));
	kvm_exits_add(&guest->exits, &record);
}

/* The numbers are those of Intel's manual, volume 3, appendix C. */
TEST(vmx_exits_are_named_without_their_flags_and_paired_by_thread)
{
	struct guest guest = {};

	model_init(&guest.model);
	machine_set_arch(model_add_machine(&guest.model), bytes_of_string("x86_64"));
	guest.entry = add_event(&guest.model, "kvm:kvm_entry", "vcpu_id");
	guest.exit = add_event(&guest.model, "kvm:kvm_exit", "exit_reason");
	add(&guest, guest.exit, 2, 100, 48);
	add(&guest, guest.exit, 3, 110, 0x80000000 | 33);
	add(&guest, guest.entry, 3, 130, 1);
	add(&guest, guest.entry, 2, 170, 0);
	add(&guest, guest.exit, 2, 200, 999);
	add(&guest, guest.entry, 2, 205, 0);
	add(&guest, guest.exit, 2, 300, 12);
	kvm_exits_add(&guest.exits, &(struct record){ .type = RECORD_LOST });
	add(&guest, guest.entry, 2, 900, 0);
	kvm_exits_sort(&guest.exits, KVM_BY_TOTAL);

	const struct kvm_total *rows = guest.exits.totals.rows;

	CHECK_EQUAL(3, guest.exits.totals.count);
	CHECK_TEXT("EPT_VIOLATION", rows[1].name);
	CHECK_EQUAL(70, rows[1].durations.total);
	CHECK_TEXT("INVALID_STATE", rows[2].name);
	CHECK_EQUAL(20, rows[2].durations.total);
	CHECK_TEXT("unknown-0x3e7", rows[3].name);
	kvm_exits_deinit(&guest.exits);
	model_deinit(&guest.model);
}

TEST(a_percentile_is_within_a_hundredth_at_any_scale)
{
	for (unsigned int shift = 0; shift < 56; shift++) {
		struct durations durations = {};

		for (uint64_t i = 1; i <= 200; i++)
			durations_add(&durations, i << shift);
		for (unsigned int percent = 1; percent <= 100; percent++) {
			uint64_t exact = (uint64_t)percent * 2 << shift;
			uint64_t found = durations_percentile(&durations, percent);

			CHECK(max(exact, found) - min(exact, found) <= exact / 100);
		}
		durations_deinit(&durations);
	}
}
