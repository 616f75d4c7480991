/*
 * Loads a BPF object that the build has embedded, for files that are built with libbpf:
 *
 *	static const uint8_t image[] = {
 *	#include "lib/NAME/NAME.bpf.inc"
 *	};
 *
 * Nothing is pinned, so all of it goes when the process does.
 */
#pragma once

#include <bpf/libbpf.h>

#include "lib/record/counter.h"

/* Zeroed, it is empty. */
struct loader {
	struct bpf_object *object;
	VECTOR(struct bpf_link *) links;
};

/* `settings` become the object's one constant variable, unless they are empty. */
MUST_CHECK struct error *loader_open(struct loader *loader, struct bytes image,
				     struct bytes settings);

/* Has the kernel verify it. Maps can be sized between loader_open() and this. */
MUST_CHECK struct error *loader_load(struct loader *loader);
void loader_deinit(struct loader *loader);

MUST_CHECK struct error *loader_set(struct loader *loader, const char *map, uint32_t key,
				    const void *value);

/*
 * An event for bpf_perf_event_output(). The kernel adds thread, time, and whatever else is asked.
 */
struct counter_request loader_output_event(const char *name);

/* Fills a BPF_MAP_TYPE_PERF_EVENT_ARRAY, by CPU, with the descriptors of such an event. */
MUST_CHECK struct error *loader_set_output(struct loader *loader, const char *map,
					   const struct counter *counter);

/* Takes over what a bpf_program__attach*() gave. For NULL, it explains errno. */
MUST_CHECK struct error *loader_keep(struct loader *loader, struct bpf_link *link,
				     const char *what);

/* Attaches each program whose section says where, in the order of the source. */
MUST_CHECK struct error *loader_attach_all(struct loader *loader);
void loader_detach(struct loader *loader);

/* How often the kernel skipped a program because it was already running on that CPU. */
uint64_t loader_misses(const struct loader *loader);

/* For current_pid() in namespace.bpf.h. */
struct pid_namespace;
MUST_CHECK struct error *loader_find_namespace(struct pid_namespace *ours);
