/*
 * Keeps a window of samples around those in a trigger function. A plugin cannot take back a sample
 * that it has dropped, so what led up to the trigger is printed instead.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "perf_dlfilter.h"
#include "support.h"

struct perf_dlfilter_fns perf_dlfilter_fns;

struct dropped {
	__u64 time, ip;
	__s32 tid;
	char function[108];
};

static const char *trigger;
static unsigned long after = 10, before = 10;
static unsigned long left; /* of the window that is open */
static struct dropped *ring; /* holds the last `before` of the `dropped_count` */
static unsigned long dropped_count;

const char *filter_description(const char **long_description)
{
	*long_description =
		"--dlarg FUNCTION [--dlarg AFTER [--dlarg BEFORE]]: keeps each sample in\n"
		"FUNCTION and the AFTER that follow it, and prints a line for each of the\n"
		"BEFORE that led up to it. Both are 10 unless given.";
	return "Keep a window around a trigger function";
}

int start(void **data, void *ctx)
{
	int count;
	char **arguments = perf_dlfilter_fns.args(ctx, &count);

	if (count < 1 || count > 3 || !argument_count(arguments, count, 1, &after) ||
	    !argument_count(arguments, count, 2, &before)) {
		fputs("usage: --dlfilter dlfilter-window.so --dlarg FUNCTION "
		      "[--dlarg AFTER [--dlarg BEFORE]]\n",
		      stderr);
		return -EINVAL;
	}
	trigger = arguments[0];
	ring = before ? calloc(before, sizeof(*ring)) : NULL;
	return ring || !before ? 0 : -ENOMEM;
}

static void remember(const struct perf_dlfilter_sample *sample, const char *function)
{
	struct dropped *slot = &ring[dropped_count++ % before];

	*slot = (struct dropped){ sample->time, sample->ip, sample->tid };
	strncpy(slot->function, function, sizeof(slot->function) - 1);
}

static void print_lead_up(void)
{
	for (unsigned long i = dropped_count > before ? dropped_count - before : 0;
	     i < dropped_count; i++) {
		const struct dropped *slot = &ring[i % before];

		printf("before %s: %d %llu.%09llu %llx ", trigger, slot->tid,
		       slot->time / 1000000000ULL, slot->time % 1000000000ULL,
		       (unsigned long long)slot->ip);
		print_name(slot->function);
		putchar('\n');
	}
	dropped_count = 0;
}

int filter_event(void *data, const struct perf_dlfilter_sample *sample, void *ctx)
{
	const char *function = function_of(perf_dlfilter_fns.resolve_ip(ctx));

	if (!strcmp(function, trigger)) {
		print_lead_up();
		left = after;
		return 0;
	}
	if (left) {
		left--;
		return 0;
	}
	if (before)
		remember(sample, function);
	return 1;
}

int stop(void *data, void *ctx)
{
	free(ring);
	return 0;
}
