/* Adds up cycles by function, and prints the totals at the end. */
#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

#include "perf_dlfilter.h"
#include "support.h"

struct perf_dlfilter_fns perf_dlfilter_fns;

struct total {
	const char *event, *function, *object; /* in the same block of memory */
	unsigned long long cycles, periods, samples;
};

static void *tree;
static struct total **totals;
static size_t total_count;
static bool drops, has_cycles;

const char *filter_description(const char **long_description)
{
	*long_description =
		"Prints cycles, samples, event, function and object, largest first. Cycles are\n"
		"a hardware trace's counts, or without any, the periods of each event.\n"
		"--dlarg drop: drops the samples, so that only the totals are left.";
	return "Add up cycles by function";
}

int start(void **data, void *ctx)
{
	int count;
	char **arguments = perf_dlfilter_fns.args(ctx, &count);

	drops = count == 1 && !strcmp(arguments[0], "drop");
	if (!count || drops)
		return 0;
	fputs("usage: --dlfilter dlfilter-function-cycles.so [--dlarg drop]\n", stderr);
	return -EINVAL;
}

static int by_names(const void *left, const void *right)
{
	const struct total *a = left, *b = right;

	return strcmp(a->function, b->function)	    ?:
		       strcmp(a->object, b->object) ?:
						      strcmp(a->event, b->event);
}

static const char *copy_name(char **to, const char *name)
{
	char *copy = *to;

	*to = stpcpy(copy, name) + 1;
	return copy;
}

static struct total *add_total(const struct total *key)
{
	struct total **grown = realloc(totals, (total_count + 1) * sizeof(*totals));

	if (!grown)
		return NULL;
	totals = grown;

	struct total *total = calloc(1, sizeof(*total) + strlen(key->event) +
						strlen(key->function) + strlen(key->object) + 3);

	if (!total)
		return NULL;
	totals[total_count++] = total;

	char *names = (char *)(total + 1);

	total->event = copy_name(&names, key->event);
	total->function = copy_name(&names, key->function);
	total->object = copy_name(&names, key->object);
	return tsearch(total, &tree, by_names) ? total : NULL;
}

int filter_event(void *data, const struct perf_dlfilter_sample *sample, void *ctx)
{
	const struct perf_dlfilter_al *place = perf_dlfilter_fns.resolve_ip(ctx);
	struct total key = { sample->event, function_of(place),
			     place && place->dso ? place->dso : UNKNOWN };
	struct total **found = tfind(&key, &tree, by_names);
	struct total *total = found ? *found : add_total(&key);

	if (!total)
		return -ENOMEM;
	total->samples++;
	total->periods += sample->period;
	total->cycles += sample->cyc_cnt;
	has_cycles |= sample->cyc_cnt != 0;
	return drops;
}

static unsigned long long weight_of(const struct total *total)
{
	return has_cycles ? total->cycles : total->periods;
}

static int by_event_and_weight(const void *left, const void *right)
{
	const struct total *a = *(struct total *const *)left, *b = *(struct total *const *)right;
	int heavier_first = (weight_of(a) < weight_of(b)) - (weight_of(a) > weight_of(b));

	return strcmp(a->event, b->event) ?: heavier_first ?: by_names(a, b);
}

int stop(void *data, void *ctx)
{
	if (total_count)
		qsort(totals, total_count, sizeof(*totals), by_event_and_weight);
	for (size_t i = 0; i < total_count; i++) {
		const struct total *total = totals[i];
		const char *names[] = { total->event, total->function, total->object };

		printf("%llu\t%llu", weight_of(total), total->samples);
		for (size_t column = 0; column < sizeof(names) / sizeof(*names); column++) {
			putchar('\t');
			print_name(names[column]);
		}
		putchar('\n');
		tdelete(total, &tree, by_names);
		free(totals[i]);
	}
	free(totals);
	return 0;
}
