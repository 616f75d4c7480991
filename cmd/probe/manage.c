/* trace-probe's --add, --list and --del. */
#include "cmd/probe/manage.h"

#include <inttypes.h>

#include "cmd/probe/ask.h"
#include "lib/probe/rule.h"
#include "lib/probe/scan.h"
#include "lib/probe/tracefs.h"

#define AUTO_TRACEFS CLEANUP(tracefs_close)

struct error *manage_add(struct probes *probes, const struct manage_options *options,
			 struct buffer *out)
{
	AUTO_TRACEFS struct tracefs tracefs = {};
	struct strings names = {};

	probes_separate(probes);
	if (!options->dry_run) {
		TRY(tracefs_open(&tracefs));
		TRY(tracefs_add(&tracefs, probes, options->force));
	}
	vector_for_each(probe, probes)
		keep_printf(&names, "%s", probe_full_name(probes, probe));
	vector_for_each(name, &names.all)
		put_line(out, "%.*s", BYTES_ARG(*name));
	strings_deinit(&names);
	return NULL;
}

static const char *full_name(struct tracefs *tracefs, const struct installed_probe *probe)
{
	return keep_printf(&tracefs->arena, "%s:%s", probe->group, probe->event);
}

struct error *manage_delete(const char *rule, const struct manage_options *options,
			    struct buffer *out)
{
	AUTO_TRACEFS struct tracefs tracefs = {};
	CLEANUP(strings_deinit) struct strings deleted = {};

	TRY(rule_check(rule));
	TRY(tracefs_open(&tracefs));
	vector_for_each(probe, &tracefs.probes) {
		const char *name = full_name(&tracefs, probe);

		if (!rule_matches(rule, probe->event, name) ||
		    strings_find(&deleted, bytes_of_string(name)))
			continue;
		if (!options->dry_run)
			TRY(tracefs_remove(&tracefs, probe->is_user, probe->group, probe->event));
		put_line(out, "%s", keep_printf(&deleted, "%s", name));
	}
	return strings_count(&deleted) ? NULL : error_new("no event matches '%s'", rule);
}

/* The image of the last probe, since those of one tend to follow each other. */
struct last_image {
	const struct search_paths *paths;
	const char *name;
	struct image *image;
	bool is_open;
};

/* The name is a path, a module's, or empty for the kernel. */
static struct image *open_image(struct last_image *last, const char *name, bool is_user)
{
	if (name != last->name) {
		image_destroy(last->image);
		last->image = image_create(last->paths);
		last->name = name;

		struct error *error = is_user ? image_open_user(last->image, name) :
				      *name   ? image_open_module(last->image, name) :
						image_open_kernel(last->image, last->paths->vmlinux);

		last->is_open = !error;
		error_free(error);
	}
	return last->is_open ? last->image : NULL;
}

/* From "PATH:0xOFFSET" or "[MODULE:]SYMBOL[+OFFSET]". */
static bool find_site(struct last_image *last, const struct installed_probe *probe,
		      struct strings *arena, struct site *site)
{
	const char *colon = strrchr(probe->place, ':'), *at = colon ? colon + 1 : probe->place;
	const char *name = keep_text(arena,
				     bytes_of(probe->place, colon ? colon - probe->place : 0));
	struct image *image = open_image(last, name, probe->is_user);
	uint64_t address = 0, offset = 0;

	if (!image)
		return false;
	if (probe->is_user) {
		if (!text_scan_integer(&at, &offset) ||
		    !binary_vaddr(image->binary, offset, &address))
			return false;
	} else {
		const struct symbol *symbol =
			image_symbol(image, scan_name(&at, ".", arena) ?: "").first;

		if (scan_literal(&at, "+"))
			text_scan_integer(&at, &offset);
		if (!symbol || (image->hides_addresses && offset))
			return false;
		address = symbol->start + offset;
	}
	*site = site_at(image, address);
	return image_has_code_at(image, address);
}

static void put_position(const struct site *site, const struct installed_probe *probe,
			 struct buffer *out)
{
	struct debuginfo *info = image_debuginfo(site->image);
	struct debug_frames frames = {};
	uint64_t entry;
	const char *function = site_function(site, &entry);

	buffer_printf(out, "%s%s", site->address == entry ? function : site_label(site),
		      probe->is_return ? "%return" : "");
	if (info)
		debuginfo_find(info, site->address, &frames);
	if (frames.count && vector_last(&frames).file)
		buffer_printf(out, " at %s:%" PRIu32, vector_last(&frames).file,
			      vector_last(&frames).line);
	if (site->image->kind != IMAGE_KERNEL)
		buffer_printf(out, " in %s", site->image->name);
	vector_deinit(&frames);
}

struct error *manage_list(const char *rule, const struct search_paths *paths, struct buffer *out)
{
	AUTO_TRACEFS struct tracefs tracefs = {};
	struct last_image last = { paths };

	TRY(rule_check(rule));
	TRY(tracefs_open(&tracefs));
	vector_for_each(probe, &tracefs.probes) {
		const char *name = full_name(&tracefs, probe);
		AUTO_BUFFER struct buffer position = {};
		struct site site;

		if (!rule_matches(rule, probe->event, name))
			continue;
		if (find_site(&last, probe, &tracefs.arena, &site))
			put_position(&site, probe, &position);
		else
			buffer_printf(&position, "%s%s", probe->place,
				      probe->is_return ? "%return" : "");
		put_line(out, "  %-20s (on %s%s%s)", name, buffer_string(&position),
			 *probe->arguments ? " with" : "", probe->arguments);
	}
	image_destroy(last.image);
	return NULL;
}
