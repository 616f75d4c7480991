/* Rings against a simulated kernel, and the live kernel's clock. */
#include "lib/record/ring.h"

#include <sys/prctl.h>
#include <unistd.h>

#include "formats/live/reader.h"
#include "lib/base/file.h"
#include "tests/support/test.h"

#define SIZE 4096

static uint8_t byte_at(uint64_t offset)
{
	return (uint8_t)hash_mix(1, offset);
}

/* Writes as the kernel does: at the head, and never past the tail. */
static void produce(uint8_t *area, __u64 *head, uint64_t tail)
{
	for (uint64_t left = test_random_below(SIZE - (*head - tail) + 1); left; left--, ++*head)
		area[*head % SIZE] = byte_at(*head);
}

static void check_contents(const struct buffer *taken, uint64_t size)
{
	CHECK_EQUAL(size, taken->size);
	for (uint64_t at = 0; at < size; at++)
		CHECK_EQUAL(byte_at(at), taken->data[at]);
}

TEST(records_come_out_once_and_in_order_across_the_wrap)
{
	struct perf_event_mmap_page control = {};
	uint8_t data[SIZE];
	struct ring ring = { &control, data, .data_size = SIZE };
	AUTO_BUFFER struct buffer taken = {};

	for (int round = 0; round < 300; round++) {
		produce(data, &control.data_head, control.data_tail);
		if (round % 3)
			ring_take(&ring, &taken);
	}
	check_contents(&taken, control.data_head);
}

TEST(aux_bytes_become_records_with_their_cpu_and_offset)
{
	struct perf_event_mmap_page control = {};
	uint8_t data[SIZE], aux[SIZE];
	struct recorder_ring cpu = { .cpu = 5, .ring = { &control, data, aux, SIZE, SIZE } };
	AUTO_BUFFER struct buffer taken = {};
	struct recorder recorder;
	struct live_reader reader;
	struct model model;
	struct record record;

	model_init(&model);
	recorder_init(&recorder, &(struct target){}, (struct recorder_options){}, &model.notices);
	live_reader_init(&reader, &model, &recorder, bytes_of("", 0));
	vector_push(&recorder.rings, cpu);
	for (int round = 0; round < 100; round++) {
		produce(aux, &control.aux_head, control.aux_tail);
		CHECK_OK(live_reader_stop(&reader));
		CHECK_OK(live_reader_next(&reader, &record));
		if (record.type == RECORD_END)
			continue;
		CHECK(record.type == RECORD_AUX_DATA && record.cpu == 5);
		CHECK_EQUAL(taken.size, record.aux_data.offset);
		buffer_put_bytes(&taken, record.aux_data.data);
	}
	CHECK(control.aux_head > 10 * SIZE);
	check_contents(&taken, control.aux_head);
	recorder.rings.items[0].ring = (struct ring){};
	live_reader_deinit(&reader);
	recorder_deinit(&recorder);
	model_deinit(&model);
}

static uint64_t time_of(const struct perf_event_mmap_page *control, uint64_t counter)
{
	AUTO_BUFFER struct buffer body = {};
	uint64_t time = 0;

	CHECK(aux_put_time_conv(control, &body));

	struct machine machine = { .time_conv = buffer_view(&body),
				   .big_endian = __BYTE_ORDER == __BIG_ENDIAN };

	CHECK(machine_time_of_tsc(&machine, counter, &time));
	return time;
}

TEST(the_conversion_in_the_stream_is_that_of_the_control_page)
{
	/* A counter of 4 GHz. */
	struct perf_event_mmap_page control = { .time_shift = 31, .time_mult = 1 << 29 };
	AUTO_BUFFER struct buffer body = {};

	CHECK(!aux_put_time_conv(&control, &body));
	control.cap_user_time_zero = true;
	control.time_zero = 7;
	CHECK_EQUAL(7 + 1000 * NSEC_PER_SEC, time_of(&control, 4000 * NSEC_PER_SEC));
}

TEST(a_live_records_time_lies_between_the_counters_around_it)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.exclude_kernel = true,
		.comm = true,
		.sample_id_all = true,
	};
	AUTO_CLOSE int fd = perf_event_open(&attr, 0, -1);
	AUTO_BUFFER struct buffer taken = {};
	struct ring ring;
	uint64_t time;

	if (fd < 0 || !ring_map(&ring, fd, (size_t)getpagesize()))
		test_skip("may not record here");
	if (!ring.control->cap_user_time_zero || !aux_read_counter())
		test_skip("this kernel offers no conversion from the time-stamp counter");

	uint64_t before = aux_read_counter();

	CHECK(!prctl(PR_SET_NAME, "renamed"));

	uint64_t after = aux_read_counter();

	ring_take(&ring, &taken);
	CHECK(taken.size > sizeof(time));
	memcpy(&time, taken.data + taken.size - sizeof(time), sizeof(time));
	CHECK(time_of(ring.control, before) <= time && time <= time_of(ring.control, after));
	ring_unmap(&ring);
}
