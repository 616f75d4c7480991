/*
 * Address filters, as `perf record --filter` spells them:
 *
 *	filter|start|stop|tracestop START [/ SIZE] [@ FILE] [, ...]
 *
 * START and SIZE are numbers or symbols. Numbers are offsets in FILE, or without one, addresses
 * in the kernel. Parse, resolve, and then hand them to the kernel or to address_gate.h.
 */
#pragma once

#include "lib/base/error.h"
#include "lib/binary/binary.h"

enum address_action {
	ADDRESS_FILTER, /* trace only inside the range */
	ADDRESS_START, /* begin on reaching the address */
	ADDRESS_STOP, /* pause on reaching the address */
	ADDRESS_TRACESTOP, /* end on entering the range */
};

#define OCCURRENCE_ONLY (-1) /* the name must be unique */
#define OCCURRENCE_GLOBAL 0

struct address_symbol {
	char *name; /* NULL where a number was given */
	int occurrence; /* from 1, in order of address; or one of the above */
};

struct address_filter {
	enum address_action action;
	struct address_symbol first, last; /* the range ends where `last` does */
	char *file; /* as typed; NULL for the kernel */

	/* Complete once resolved. A start or stop that names a function has its extent here. */
	uint64_t start, size;
	uint64_t given_size;
	char *real_path; /* NULL if the file is not on this machine */
	struct build_id build_id;
	bool is_left_open; /* its symbols are to be found in a pack, once a recording says where */
};

static inline bool address_filter_has_symbols(const struct address_filter *filter)
{
	return filter->first.name || filter->last.name;
}

/* Zeroed, it is empty. */
struct address_filters {
	VECTOR(struct address_filter) all;
	struct finder finder;
	struct binary *kernel; /* in which kernel names were looked up, or NULL */
};

void address_filters_deinit(struct address_filters *filters);

/* Appends the filters of a text. It opens no file. */
MUST_CHECK struct error *address_filters_parse(struct address_filters *filters, const char *text);

/* Turns symbols into numbers. Kernel names come from --vmlinux, --kallsyms or /proc/kallsyms. */
MUST_CHECK struct error *address_filters_resolve(struct address_filters *filters,
						 const struct search_paths *paths);

/* Sets `start` and `size` by the symbols of another binary. */
MUST_CHECK struct error *address_filter_resolve_in(struct binary *binary,
						   struct address_filter *filter);

/* A kernel that has only the symbols of that file. */
MUST_CHECK struct error *address_open_kallsyms(const char *path, struct binary **kernel);

/* Appends resolved filters as PERF_EVENT_IOC_SET_FILTER takes them. */
void address_filters_put(const struct address_filters *filters, struct buffer *out);
