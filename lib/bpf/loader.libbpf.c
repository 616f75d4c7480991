/* Loads a BPF object that the build has embedded. */
#include "lib/bpf/loader.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "lib/bpf/namespace.h"

#define INITIAL_PID_NAMESPACE 0xeffffffc
#define KERNEL_MINOR_BITS 20

static struct error *refusal(const char *action, const char *what)
{
	if (errno == EPERM)
		return error_new("cannot %s %s: not permitted: it needs CAP_BPF and CAP_PERFMON, "
				 "which root has",
				 action, what);
	return error_errno("cannot %s %s (TRACEPIPE_BPF_LOG=1 shows why)", action, what);
}

struct error *loader_open(struct loader *loader, struct bytes image, struct bytes settings)
{
	if (!getenv("TRACEPIPE_BPF_LOG"))
		libbpf_set_print(NULL);
	loader->object = bpf_object__open_mem(image.data, image.size, NULL);
	if (!loader->object)
		return refusal("open", "the BPF program");
	if (settings.size &&
	    bpf_map__set_initial_value(bpf_object__find_map_by_name(loader->object, ".rodata"),
				       settings.data, settings.size))
		return refusal("set up", "the BPF program");
	return NULL;
}

struct error *loader_load(struct loader *loader)
{
	return bpf_object__load(loader->object) ? refusal("load", "the BPF program") : NULL;
}

void loader_deinit(struct loader *loader)
{
	loader_detach(loader);
	bpf_object__close(TAKE(loader->object));
}

struct error *loader_set(struct loader *loader, const char *map, uint32_t key, const void *value)
{
	int fd = bpf_object__find_map_fd_by_name(loader->object, map);

	return bpf_map_update_elem(fd, &key, value, BPF_ANY) ?
		       error_errno("cannot fill the BPF map '%s'", map) :
		       NULL;
}

struct counter_request loader_output_event(const char *name)
{
	return (struct counter_request){
		.name = name,
		.attr = { .type = PERF_TYPE_SOFTWARE,
			  .config = PERF_COUNT_SW_BPF_OUTPUT,
			  .sample_period = 1,
			  .sample_type = PERF_SAMPLE_RAW },
		.is_cpu_wide = true,
	};
}

struct error *loader_set_output(struct loader *loader, const char *map,
				const struct counter *counter)
{
	vector_for_each(each, &counter->fds)
		TRY(loader_set(loader, map, (uint32_t)each->cpu, &each->fd));
	return NULL;
}

struct error *loader_keep(struct loader *loader, struct bpf_link *link, const char *what)
{
	if (!link)
		return refusal("attach to", what);
	vector_push(&loader->links, link);
	return NULL;
}

struct error *loader_attach_all(struct loader *loader)
{
	struct bpf_program *program = NULL;

	while ((program = bpf_object__next_program(loader->object, program))) {
		const char *section = bpf_program__section_name(program);

		if (strchr(section, '/'))
			TRY(loader_keep(loader, bpf_program__attach(program), section));
	}
	return NULL;
}

void loader_detach(struct loader *loader)
{
	while (loader->links.count)
		bpf_link__destroy(vector_pop(&loader->links));
	vector_deinit(&loader->links);
}

uint64_t loader_misses(const struct loader *loader)
{
	struct bpf_program *program = NULL;
	uint64_t misses = 0;

	while ((program = bpf_object__next_program(loader->object, program))) {
		struct bpf_prog_info info = {};
		uint32_t size = sizeof(info);

		if (!bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size))
			misses += info.recursion_misses;
	}
	return misses;
}

struct error *loader_find_namespace(struct pid_namespace *ours)
{
	struct stat status;

	if (stat("/proc/self/ns/pid", &status))
		return error_errno("/proc/self/ns/pid");
	*ours = (struct pid_namespace){};
	if (status.st_ino != INITIAL_PID_NAMESPACE)
		*ours = (struct pid_namespace){
			(uint64_t)major(status.st_dev) << KERNEL_MINOR_BITS | minor(status.st_dev),
			status.st_ino
		};
	return NULL;
}
