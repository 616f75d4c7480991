/*
 * Writes a perf.data in pipe mode that is large in one way, with COUNT samples of period 1.
 * usage: make-load processes|mappings|stacks COUNT
 *
 *   processes  each forks from pid 1, runs /bin/pN as pN, is sampled there and exits
 *   mappings   pid 1 maps /lib/mN, each below the last, and is then sampled in each
 *   stacks     pid 1 has a stack of 12 frames in 4 libraries, never the same twice
 */
#include <stdio.h>
#include <unistd.h>

#include "formats/perf/layout.h"
#include "lib/base/sink.h"
#include "lib/model/event.h"

#define PAGE 0x1000ULL
#define TOP 0x7f0000000000
#define STACK_DEPTH 12

static struct sink sink;
static struct buffer *const out = &sink.buffer;
static uint64_t now, records;

static size_t begin(uint32_t type, uint16_t misc)
{
	buffer_put_le32(out, type);
	buffer_put_le16(out, misc);
	buffer_put_le16(out, 0);
	return out->size - PERF_RECORD_HEADER_SIZE;
}

static void end(size_t start)
{
	store_le16(out->data + start + 6, (uint16_t)(out->size - start));
	if (++records % 4096 == 0) {
		begin(PERF_TOOL_FINISHED_ROUND, 0);
		store_le16(out->data + out->size - 2, PERF_RECORD_HEADER_SIZE);
	}
	sink_poll(&sink);
}

static void put_thread(uint32_t pid)
{
	buffer_put_le32(out, pid);
	buffer_put_le32(out, pid);
}

static void end_with_id(size_t start, uint32_t pid)
{
	buffer_fill(out, 0, -(out->size - start) % 8);
	put_thread(pid);
	buffer_put_le64(out, now += 1000);
	end(start);
}

static void put_header(void)
{
	uint8_t attr[PERF_ATTR_SIZE_VER0] = {
		PERF_TYPE_SOFTWARE, [4] = PERF_ATTR_SIZE_VER0, [16] = 1
	};

	store_le64(attr + 24,
		   PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN);
	store_le64(attr + 40, EVENT_SAMPLE_ID_ALL);
	buffer_put_string(out, PERF_MAGIC);
	buffer_put_le64(out, PERF_PIPE_HEADER_SIZE);

	size_t start = begin(PERF_TOOL_ATTR, 0);

	buffer_put(out, attr, sizeof(attr));
	end(start);
}

static void put_task(uint32_t type, uint32_t pid)
{
	size_t start = begin(type, 0);

	for (int i = 0; i < 2; i++) {
		buffer_put_le32(out, pid);
		buffer_put_le32(out, 1);
	}
	buffer_put_le64(out, now);
	end_with_id(start, pid);
}

static void put_exec(uint32_t pid, uint32_t number)
{
	size_t start = begin(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC);

	put_thread(pid);
	buffer_printf(out, "p%u%c", number, '\0');
	end_with_id(start, pid);
}

static void put_mmap(uint32_t pid, uint64_t address, const char *prefix, uint32_t number)
{
	size_t start = begin(PERF_RECORD_MMAP, PERF_RECORD_MISC_USER);

	put_thread(pid);
	buffer_put_le64(out, address);
	buffer_put_le64(out, PAGE);
	buffer_put_le64(out, 0);
	buffer_printf(out, "%s%u%c", prefix, number, '\0');
	end_with_id(start, pid);
}

static void put_sample(uint32_t pid, const uint64_t *addresses, size_t count)
{
	size_t start = begin(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);

	buffer_put_le64(out, addresses[0]);
	put_thread(pid);
	buffer_put_le64(out, now += 1000);
	buffer_put_le64(out, count + 1);
	buffer_put_le64(out, PERF_CONTEXT_USER);
	for (size_t i = 0; i < count; i++)
		buffer_put_le64(out, addresses[i]);
	end(start);
}

static void put_processes(uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		uint32_t pid = 2 + i % 32000; /* IDs come round again, as the kernel's do */
		uint64_t address = TOP - 64 * PAGE * i;

		put_task(PERF_RECORD_FORK, pid);
		put_exec(pid, i);
		for (uint32_t library = 1; library < 8; library++)
			put_mmap(pid, address + library * PAGE, "/lib/m", library);
		put_mmap(pid, address, "/bin/p", i);
		put_sample(pid, &address, 1);
		put_task(PERF_RECORD_EXIT, pid);
	}
}

static void put_mappings(uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		put_mmap(1, TOP - PAGE * i, "/lib/m", i);
	for (uint32_t i = 0; i < count; i++)
		put_sample(1, &(uint64_t){ TOP - PAGE * i }, 1);
}

/* The sample's number in base 4 picks the libraries, with its lowest digit at the leaf. */
static void put_stacks(uint32_t count)
{
	uint64_t addresses[STACK_DEPTH];

	for (uint32_t library = 0; library < 4; library++)
		put_mmap(1, TOP + PAGE * library, "/lib/m", library);
	for (uint32_t i = 0; i < count; i++) {
		for (size_t level = 0; level < STACK_DEPTH; level++)
			addresses[level] = TOP + PAGE * (i >> 2 * level & 3) + 1 +
					   (i >> 2 * STACK_DEPTH);
		put_sample(1, addresses, STACK_DEPTH);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*put)(uint32_t count);
	} kinds[] = { { "processes", put_processes },
		      { "mappings", put_mappings },
		      { "stacks", put_stacks } };

	for (size_t i = 0; argc == 3 && i < ARRAY_SIZE(kinds); i++) {
		if (strcmp(argv[1], kinds[i].name) != 0)
			continue;
		sink_init(&sink, STDOUT_FILENO);
		put_header();
		put_exec(1, 1);
		kinds[i].put((uint32_t)strtoul(argv[2], NULL, 10));
		return sink_finish(&sink) ? EXIT_FAILURE : EXIT_SUCCESS;
	}
	fputs("usage: make-load processes|mappings|stacks COUNT\n", stderr);
	return EXIT_FAILURE;
}
