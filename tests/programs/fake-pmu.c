/*
 * Preloaded into trace-record, it plays the PMUs of tests/record-hardware.bats:
 *
 * - A hardware event counts time. One that names its PMU is refused, as by Arm's before Linux 6.6.
 * - A hardware trace writes 1,000 lines such as "cpu0 0000000042" whenever it is disabled.
 * - The CPUs in the bit mask $FAKE_SINKLESS can have no AUX ring, as with CoreSight.
 */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(function) ((typeof(&(function)))dlsym(RTLD_NEXT, #function))
#define FDS_MAX 4096
#define LINE_SIZE 16
#define LINES 1000

enum { INTEL_PT = 8, ARM_SPE, CS_ETM };

static struct tracer {
	unsigned int type;
	int cpu;
	struct perf_event_mmap_page *control;
	char *ring;
	size_t size, lines;
} tracers[FDS_MAX];

static struct tracer *tracer_at(long fd)
{
	return fd >= 0 && fd < FDS_MAX && tracers[fd].type >= INTEL_PT ? &tracers[fd] : NULL;
}

static long open_event(struct perf_event_attr attr, const long *words)
{
	unsigned int type = attr.type;

	if (type == PERF_TYPE_HARDWARE && attr.config >> PERF_PMU_TYPE_SHIFT) {
		errno = ENOENT;
		return -1;
	}
	if (type == PERF_TYPE_HARDWARE || type >= INTEL_PT) {
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = type >= INTEL_PT ? PERF_COUNT_SW_DUMMY : PERF_COUNT_SW_CPU_CLOCK;
	}

	long fd = REAL(syscall)(SYS_perf_event_open, &attr, words[1], words[2], words[3], words[4]);

	if (fd >= 0 && fd < FDS_MAX)
		tracers[fd] = (struct tracer){ type, (int)words[2] < 0 ? 0 : (int)words[2] };
	return fd;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
long syscall(long number, ...)
{
	va_list arguments;

	va_start(arguments, number);

	void *first = va_arg(arguments, void *);
	long words[6] = { (long)first };

	for (int i = 1; i < 6; i++)
		words[i] = va_arg(arguments, long);
	va_end(arguments);
	if (number == SYS_perf_event_open)
		return open_event(*(struct perf_event_attr *)first, words);
	return REAL(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

void *mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
	struct tracer *tracer = tracer_at(fd);

	if (!tracer || !offset) {
		address = REAL(mmap64)(address, size, protection, flags, fd, offset);
		if (tracer)
			tracer->control = address;
		return address;
	}
	if (strtol(getenv("FAKE_SINKLESS") ?: "0", NULL, 10) >> tracer->cpu % 64 & 1) {
		errno = ENOMEM;
		return MAP_FAILED;
	}
	tracer->size = size;
	tracer->ring = REAL(mmap64)(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
				    -1, 0);
	return tracer->ring;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* The head of Intel PT's ring starts over at each lap. The others go on counting. */
static void flush(struct tracer *tracer)
{
	for (int i = 0; i < LINES; i++, tracer->lines++) {
		char line[64];

		snprintf(line, sizeof(line), "cpu%d %010zu\n", tracer->cpu, tracer->lines);
		memcpy(tracer->ring + tracer->lines * LINE_SIZE % tracer->size, line, LINE_SIZE);
	}
	tracer->control->aux_head = tracer->lines * LINE_SIZE;
	if (tracer->type == INTEL_PT)
		tracer->control->aux_head %= tracer->size;
}

int ioctl(int fd, unsigned long request, ...)
{
	struct tracer *tracer = tracer_at(fd);
	va_list arguments;

	va_start(arguments, request);

	void *argument = va_arg(arguments, void *);

	va_end(arguments);
	if (tracer && tracer->ring && request == PERF_EVENT_IOC_DISABLE)
		flush(tracer);
	return REAL(ioctl)(fd, request, argument);
}
