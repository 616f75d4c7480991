/* The time order of perf's records, against sorting them all. */
#include "formats/perf/order.h"
#include "tests/support/test.h"

#define CPUS 5

/* A sample with a time, a number that says when it was written, and padding. */
struct timed {
	uint64_t time, number;
};

struct fixture {
	struct model model;
	struct perf_session session;
	struct perf_order order;
	VECTOR(struct timed) added, taken;
};

static void fixture_init(struct fixture *fixture)
{
	uint8_t attr[PERF_ATTR_SIZE_VER0] = {};

	*fixture = (struct fixture){ .order.session = &fixture->session };
	model_init(&fixture->model);
	perf_session_init(&fixture->session, &fixture->model, false);
	store_le64(attr + 24, PERF_SAMPLE_TIME);
	store_le64(attr + 40, EVENT_SAMPLE_ID_ALL);
	perf_session_add_event(&fixture->session, bytes_of(attr, sizeof(attr)), bytes_of("", 0));
}

static void add(struct fixture *fixture, uint64_t time, uint16_t size)
{
	static uint8_t record[UINT16_MAX];

	store_le32(record, PERF_RECORD_SAMPLE);
	store_le16(record + 6, size);
	store_le64(record + 8, time);
	store_le64(record + size - 8, fixture->added.count);
	vector_push(&fixture->added, (struct timed){ time, fixture->added.count });
	CHECK_OK(perf_order_add(&fixture->order, (struct perf_raw){ bytes_of(record, size) }, time,
				true));
}

static void take_ready(struct fixture *fixture)
{
	while (perf_order_is_ready(&fixture->order)) {
		struct bytes record = perf_order_take(&fixture->order).bytes;

		vector_push(&fixture->taken,
			    (struct timed){ load_le64(record.data + 8),
					    load_le64(record.data + record.size - 8) });
	}
}

static int by_time_then_number(const void *a, const void *b)
{
	const struct timed *left = a, *right = b;

	return left->time != right->time ? compare(left->time, right->time) :
					   compare(left->number, right->number);
}

static void finish_and_check(struct fixture *fixture)
{
	perf_order_drain(&fixture->order);
	take_ready(fixture);
	vector_sort(&fixture->added, by_time_then_number);
	CHECK_EQUAL(fixture->added.count, fixture->taken.count);
	for (size_t i = 0; i < fixture->taken.count; i++)
		CHECK_EQUAL(fixture->added.items[i].number, fixture->taken.items[i].number);
	vector_deinit(&fixture->added);
	vector_deinit(&fixture->taken);
	perf_order_deinit(&fixture->order);
	perf_session_deinit(&fixture->session);
	model_deinit(&fixture->model);
}

TEST(rounds_give_a_stable_time_order_and_hold_back_only_the_last)
{
	struct fixture fixture;
	uint64_t clocks[CPUS] = {}, now = 1;

	fixture_init(&fixture);
	for (int round = 0; round < 200; round++) {
		size_t before = fixture.added.count;

		/* Time goes on while perf reads one buffer after the other. */
		for (size_t cpu = 0; cpu < CPUS; cpu++) {
			now += test_random_below(30);
			while (clocks[cpu] < now)
				add(&fixture, clocks[cpu] = min(now, clocks[cpu] + 1 + cpu), 24);
		}
		perf_order_end_round(&fixture.order);
		take_ready(&fixture);
		CHECK(fixture.taken.count >= before);
	}
	finish_and_check(&fixture);
}

TEST(input_with_no_rounds_waits_on_disk_and_comes_out_in_order)
{
	struct fixture fixture;

	fixture_init(&fixture);
	for (int i = 0; i < 2000; i++)
		add(&fixture, 1 + test_random_below(500), 60000);
	CHECK(fixture.order.spool.has_file);
	finish_and_check(&fixture);
}
