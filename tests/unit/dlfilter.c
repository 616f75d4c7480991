/* What a plugin sees of the members that only hardware traces and guests fill in. */
#include "lib/dlfilter/view.h"
#include "tests/support/test.h"

TEST(a_decoded_branch_of_a_guest_keeps_its_members)
{
	struct model model;
	struct sample_view view = {};
	struct record record = { .type = RECORD_SAMPLE };

	model_init(&model);
	record.event = model_add_event(&model, model_add_machine(&model));
	record.sample.target = model_intern_frame(&model, (struct frame){ .address = 0x1234 });
	sample_set_number(&record.sample, SAMPLE_FLAGS, SAMPLE_FLAG_BRANCH | SAMPLE_FLAG_VM_EXIT);
	sample_set_number(&record.sample, SAMPLE_MACHINE_PID, 77);
	sample_set_number(&record.sample, SAMPLE_VCPU, 0);
	sample_set_number(&record.sample, SAMPLE_INSN_COUNT, 5);
	sample_set_number(&record.sample, SAMPLE_CYCLE_COUNT, 6);
	sample_view_set(&view, &model, &record);

	CHECK_EQUAL(PERF_DLFILTER_FLAG_BRANCH | PERF_DLFILTER_FLAG_VMEXIT, view.sample.flags);
	CHECK_EQUAL(0x1234, view.sample.addr);
	CHECK(view.sample.addr_correlates_sym);
	CHECK_EQUAL(77, view.sample.machine_pid);
	CHECK_EQUAL(0, view.sample.vcpu);
	CHECK_EQUAL(5, view.sample.insn_cnt);
	CHECK_EQUAL(6, view.sample.cyc_cnt);
	sample_view_deinit(&view);
	model_deinit(&model);
}
