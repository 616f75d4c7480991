/* Address filters: their text, and what they let pass. */
#include "lib/filter/address_gate.h"
#include "tests/support/test.h"

#define LIBRARY "/nonexistent/libx.so"
#define BASE 0x7f0000000000 /* where the library is mapped... */
#define MAPPED_FROM 0x3000 /* ...from this offset, for one page */
#define PAGE 0x1000

struct bench {
	struct model model;
	struct address_filters filters;
	struct search_paths paths;
	struct address_gate *gate;
	struct record record;
};

static void enter_process(struct bench *bench, int32_t pid)
{
	struct machine *machine = bench->model.machines.items[0];
	struct object_identity identity = { .machine = machine, .path = bytes_of_string(LIBRARY) };
	struct thread *thread = model_intern_thread(&bench->model, machine, pid, pid);

	bench->record = (struct record){ .type = RECORD_MMAP,
					 .machine = machine,
					 .thread = thread,
					 .misc = MODE_USER,
					 .mmap = { thread,
						   model_intern_object(&bench->model, &identity),
						   BASE, PAGE, MAPPED_FROM } };
	model_apply(&bench->model, &bench->record);
}

static void bench_init(struct bench *bench, const char *text)
{
	*bench = (struct bench){};
	model_init(&bench->model);
	model_add_machine(&bench->model);
	enter_process(bench, 1);
	CHECK_OK(address_filters_parse(&bench->filters, text));
	CHECK_OK(address_filters_resolve(&bench->filters, &bench->paths));
	bench->gate = address_gate_create(&bench->model, &bench->filters, &bench->paths);
}

static void bench_deinit(struct bench *bench)
{
	address_gate_destroy(bench->gate);
	address_filters_deinit(&bench->filters);
	model_deinit(&bench->model);
}

static frame_id frame_at(struct bench *bench, int64_t from_base)
{
	return model_resolve(&bench->model, thread_space(bench->record.thread),
			     (struct frame){ .address = BASE + from_base, .mode = MODE_USER });
}

static bool sample_passes(struct bench *bench, int64_t at)
{
	bench->record.sample = (struct sample){ .ip = frame_at(bench, at) };
	return address_gate_passes(bench->gate, &bench->record);
}

static bool branch_passes(struct bench *bench, int64_t from, int64_t to)
{
	bench->record.sample = (struct sample){ .ip = frame_at(bench, from),
						.target = frame_at(bench, to),
						.flags = SAMPLE_FLAG_BRANCH };
	return address_gate_passes(bench->gate, &bench->record);
}

TEST(filters_are_written_as_the_kernel_takes_them)
{
	struct bench bench;
	AUTO_BUFFER struct buffer text = {};

	bench_init(&bench, " filter 4096 / 0x20 @ " LIBRARY " start 0x10@" LIBRARY
			   ", stop 0xffffffff81000000,tracestop 0x30/8");
	address_filters_put(&bench.filters, &text);
	CHECK_TEXT("filter 0x1000/0x20@" LIBRARY ",start 0x10@" LIBRARY
		   ",stop 0xffffffff81000000,stop 0x30/0x8",
		   buffer_string(&text));
	bench_deinit(&bench);
}

TEST(a_range_counts_from_the_start_of_the_file_and_not_of_the_mapping)
{
	struct bench bench;

	bench_init(&bench, "filter 0x3100/0x10@" LIBRARY " filter 0x200/0x10@" LIBRARY);
	for (int64_t at = 0; at < PAGE; at++)
		CHECK_EQUAL(at >= 0x100 && at < 0x110, sample_passes(&bench, at));
	bench_deinit(&bench);
}

TEST(a_range_is_clipped_to_what_is_mapped)
{
	struct bench bench;

	bench_init(&bench, "filter 0x2000/0x3000@libx.so");
	for (int64_t at = -PAGE; at < 2 * PAGE; at++)
		CHECK_EQUAL(at >= 0 && at < PAGE, sample_passes(&bench, at));
	bench_deinit(&bench);
}

TEST(a_branch_passes_if_either_end_is_in_the_range)
{
	struct bench bench;

	bench_init(&bench, "filter 0x3100/0x10@" LIBRARY);
	CHECK(!branch_passes(&bench, 0x10, 0x20));
	CHECK(branch_passes(&bench, 0x30, 0x100));
	CHECK(branch_passes(&bench, 0x10f, 0x35));
	CHECK(!branch_passes(&bench, 0x40, 0x110));
	bench_deinit(&bench);
}

TEST(start_and_stop_act_on_addresses_that_a_thread_runs_through)
{
	struct bench bench;

	bench_init(&bench, "start 0x3100@" LIBRARY ", stop 0x3200@" LIBRARY);
	CHECK(!branch_passes(&bench, 0x10, 0x180)); /* jumps over the start */
	CHECK(!branch_passes(&bench, 0x190, 0xf0));
	CHECK(branch_passes(&bench, 0x120, 0x300)); /* ran from 0xf0 through the start */
	enter_process(&bench, 2);
	CHECK(!branch_passes(&bench, 0x310, 0x1f0));
	enter_process(&bench, 1);
	CHECK(branch_passes(&bench, 0x310, 0x1f0));
	CHECK(!branch_passes(&bench, 0x210, 0x400)); /* ran through the stop */
	CHECK(branch_passes(&bench, 0x410, 0x100)); /* lands on the start */
	bench_deinit(&bench);
}

TEST(nothing_passes_after_a_tracestop)
{
	struct bench bench;

	bench_init(&bench, "tracestop 0x3200/0x10@" LIBRARY " start 0x3100@" LIBRARY);
	CHECK(sample_passes(&bench, 0x100));
	CHECK(sample_passes(&bench, 0x210));
	CHECK(!sample_passes(&bench, 0x208));
	CHECK(!sample_passes(&bench, 0x100));
	bench_deinit(&bench);
}
