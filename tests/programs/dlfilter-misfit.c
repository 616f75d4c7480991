/*
 * A plugin that strains its host. Its first --dlarg says how:
 *
 *   start, early, event, stop   that function fails with -ENOSPC
 *   sizes                       it calls resolve_address() with an older and a later structure
 *   write                       it writes to descriptor 1 itself
 *   names                       it keeps the first name that it is given, and prints it at the end
 *   prefix                      it prints in front of each sample, as dlfilter-show-cycles.so does
 */
#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "filters/perf_dlfilter.h"

#define UNTOUCHED 0xa5

struct perf_dlfilter_fns perf_dlfilter_fns;

static const char *mode, *first_name;

static int is(const char *name)
{
	return !strcmp(mode, name);
}

static int honours_size(__u64 ip, __u32 size, void *ctx)
{
	union {
		struct perf_dlfilter_al al;
		unsigned char bytes[256];
	} room;

	memset(&room, UNTOUCHED, sizeof(room));
	room.al.size = size;
	if (perf_dlfilter_fns.resolve_address(ctx, ip, &room.al) || room.al.size != size ||
	    strcmp(room.al.sym, perf_dlfilter_fns.resolve_ip(ctx)->sym) != 0)
		return 0;
	for (size_t at = size < sizeof(room.al) ? size : sizeof(room.al); at < sizeof(room); at++)
		if (room.bytes[at] != UNTOUCHED)
			return 0;
	perf_dlfilter_fns.al_cleanup(ctx, &room.al);
	return 1;
}

int start(void **data, void *ctx)
{
	int count;

	mode = perf_dlfilter_fns.args(ctx, &count)[0];
	return is("start") ? -ENOSPC : 0;
}

int filter_event_early(void *data, const struct perf_dlfilter_sample *sample, void *ctx)
{
	return is("early") ? -ENOSPC : 0;
}

int filter_event(void *data, const struct perf_dlfilter_sample *sample, void *ctx)
{
	if (is("sizes"))
		return !honours_size(sample->ip, offsetof(struct perf_dlfilter_al, addr), ctx) ||
		       !honours_size(sample->ip, offsetof(struct perf_dlfilter_al, priv), ctx) ||
		       !honours_size(sample->ip, 256, ctx);
	if (is("write"))
		return write(STDOUT_FILENO, "written\n", 8) != 8;
	if (is("names") && !first_name)
		first_name = perf_dlfilter_fns.resolve_ip(ctx)->sym;
	if (is("prefix"))
		printf("%llu|", sample->time);
	return is("event") ? -ENOSPC : 0;
}

int stop(void *data, void *ctx)
{
	if (first_name)
		puts(first_name);
	return is("stop") ? -ENOSPC : 0;
}
