/* Runs a dlfilter plugin, and serves its calls. Their `ctx` is the struct plugin. */
#include "lib/dlfilter/plugin.h"

#include <errno.h>

#include "lib/dlfilter/library.h"
#include "lib/dlfilter/places.h"
#include "lib/dlfilter/view.h"

struct kept_comm {
	uint64_t stamp;
	const char *text;
};

struct plugin {
	const char *name;
	struct plugin_library library;
	void *data;
	VECTOR(char *) arguments; /* copies, since plugins may write to them; then a NULL */

	struct model *model;
	struct places *places;
	MEMO(struct kept_comm) comms; /* by thread */

	/* The sample that is being shown; `record` is NULL between samples. */
	const struct record *record;
	bool is_filtered;
	struct sample_view view;
	struct perf_dlfilter_al at_ip, at_addr;
};

static const char *comm_of(struct plugin *plugin, const struct thread *thread)
{
	if (!thread)
		return ":-1";

	struct kept_comm *comm = memo_at(&plugin->comms, plugin->model->epoch, thread->id);

	if (unlikely(!comm->text || comm->stamp != thread->comm_stamp))
		*comm = (struct kept_comm){ thread->comm_stamp,
					    places_keep(plugin->places,
							bytes_of_string(thread->comm)) };
	return comm->text;
}

static const struct perf_dlfilter_al *serve_resolve_ip(void *ctx)
{
	struct plugin *plugin = ctx;
	const struct record *record = plugin->record;

	if (!record)
		return NULL;
	places_describe(plugin->places, record, record->sample.ip, &plugin->at_ip);
	plugin->at_ip.comm = comm_of(plugin, record->thread);
	plugin->at_ip.filtered = plugin->is_filtered;
	return &plugin->at_ip;
}

static const struct perf_dlfilter_al *serve_resolve_addr(void *ctx)
{
	struct plugin *plugin = ctx;
	const struct record *record = plugin->record;

	if (!record || !plugin->view.sample.addr_correlates_sym)
		return NULL;
	places_describe(plugin->places, record,
			record->sample.target ?:
				places_frame(plugin->places, record, record->sample.addr),
			&plugin->at_addr);
	return &plugin->at_addr;
}

static char **serve_args(void *ctx, int *count)
{
	struct plugin *plugin = ctx;

	if (!count)
		return NULL;
	*count = (int)plugin->arguments.count - 1;
	return plugin->arguments.items;
}

static __s32 serve_resolve_address(void *ctx, __u64 address, struct perf_dlfilter_al *out)
{
	struct plugin *plugin = ctx;
	struct perf_dlfilter_al description;

	if (!plugin->record || !out)
		return -1;
	places_describe(plugin->places, plugin->record,
			places_frame(plugin->places, plugin->record, address), &description);
	/* The plugin's structure may be shorter or longer than ours. */
	description.size = out->size;
	memcpy(out, &description, min(description.size, sizeof(description)));
	return 0;
}

static const __u8 *serve_insn(void *ctx, __u32 *length)
{
	struct plugin *plugin = ctx;
	const struct record *record = plugin->record;
	struct bytes code = record ? record->sample.insn : (struct bytes){};

	if (!length)
		return NULL;
	if (record && !code.size)
		code = places_instruction(plugin->places, record, record->sample.ip);
	*length = (__u32)code.size;
	return code.size ? code.data : NULL;
}

static const char *serve_srcline(void *ctx, __u32 *line)
{
	struct plugin *plugin = ctx;

	if (!plugin->record || !line)
		return NULL;
	return places_source(plugin->places, plugin->record, plugin->record->sample.ip, line);
}

static struct perf_event_attr *serve_attr(void *ctx)
{
	struct plugin *plugin = ctx;

	return plugin->record ? sample_view_attr(&plugin->view, plugin->record->event) : NULL;
}

static __s32 serve_object_code(void *ctx, __u64 address, void *out, __u32 length)
{
	struct plugin *plugin = ctx;

	if (!plugin->record)
		return -1;

	struct bytes code = places_code(plugin->places, plugin->record,
					places_frame(plugin->places, plugin->record, address));
	size_t size = min(code.size, min(length, INT32_MAX));

	if (!code.size)
		return -1;
	memcpy(out, code.data, size);
	return (__s32)size;
}

/* A description holds nothing that needs releasing. */
static void serve_al_cleanup(void *ctx, struct perf_dlfilter_al *description)
{
}

static const struct perf_dlfilter_fns services = {
	.resolve_ip = serve_resolve_ip,
	.resolve_addr = serve_resolve_addr,
	.args = serve_args,
	.resolve_address = serve_resolve_address,
	.insn = serve_insn,
	.srcline = serve_srcline,
	.attr = serve_attr,
	.object_code = serve_object_code,
	.al_cleanup = serve_al_cleanup,
};

static struct error *check_result(const struct plugin *plugin, const char *function, int result)
{
	if (likely(result >= 0))
		return NULL;
	/* -1 is seldom meant as -EPERM. */
	if (result == -1 || result < -EHWPOISON)
		return error_new("%s: %s() returned %d", plugin->name, function, result);
	return error_new("%s: %s() returned %d (%s)", plugin->name, function, result,
			 strerror(-result));
}

static void plugin_destroy(struct plugin *plugin)
{
	plugin_library_close(&plugin->library);
	vector_for_each(argument, &plugin->arguments)
		free(*argument);
	vector_deinit(&plugin->arguments);
	places_destroy(plugin->places);
	memo_deinit(&plugin->comms);
	sample_view_deinit(&plugin->view);
	free(plugin);
}

static struct error *load_and_start(struct plugin *plugin)
{
	const struct plugin_library *library = &plugin->library;

	TRY(plugin_library_open(&plugin->library, plugin->name));
	if (library->fns)
		memcpy(library->fns, &services, offsetof(struct perf_dlfilter_fns, reserved));
	return library->start ?
		       check_result(plugin, "start", library->start(&plugin->data, plugin)) :
		       NULL;
}

struct error *plugin_start(const char *name, const char *const *arguments, size_t argument_count,
			   struct model *model, const struct search_paths *paths,
			   struct plugin **started)
{
	struct plugin *plugin = xnew(struct plugin);

	*plugin = (struct plugin){ .name = name,
				   .model = model,
				   .places = places_create(model, paths) };
	for (size_t i = 0; i < argument_count; i++)
		vector_push(&plugin->arguments, xstrdup(arguments[i]));
	vector_push(&plugin->arguments, NULL);

	struct error *error = load_and_start(plugin);

	if (error)
		plugin_destroy(TAKE(plugin));
	*started = plugin;
	return error;
}

struct error *plugin_filter(struct plugin *plugin, const struct record *sample, bool *keep)
{
	const struct plugin_library *library = &plugin->library;
	bool runs_late = *keep && library->filter_event;
	int early = 0, late = 0;

	if (!library->filter_event_early && !runs_late)
		return NULL;
	sample_view_set(&plugin->view, plugin->model, sample);
	plugin->record = sample;
	plugin->is_filtered = !*keep;
	if (library->filter_event_early)
		early = library->filter_event_early(plugin->data, &plugin->view.sample, plugin);
	if (runs_late && !early)
		late = library->filter_event(plugin->data, &plugin->view.sample, plugin);
	plugin->record = NULL;
	*keep &= !early && !late;
	TRY(check_result(plugin, "filter_event_early", early));
	return check_result(plugin, "filter_event", late);
}

struct error *plugin_stop(struct plugin *plugin)
{
	int result = plugin->library.stop ? plugin->library.stop(plugin->data, plugin) : 0;
	struct error *error = check_result(plugin, "stop", result);

	plugin_destroy(plugin);
	return error;
}
