/* Finds, loads and lists the shared objects that plugins are. */
#include "lib/dlfilter/library.h"

#include <dirent.h>
#include <dlfcn.h>
#include <libgen.h>
#include <link.h>
#include <unistd.h>

#include "lib/base/text.h"
#include "lib/binary/symtab.h"

#define NAME_WIDTH 36

/* One that starts with .. is relative to the running command, so an installation can be moved. */
static const char *const folders[] = {
	".",
	"../lib/tracepipe/dlfilters",
	"/usr/lib/perf-core/dlfilters",
	"/usr/libexec/perf-core/dlfilters",
};

static char *folder_path(const char *folder)
{
	AUTO_FREE char *command = realpath("/proc/self/exe", NULL);

	if (!command || !bytes_start_with(bytes_of_string(folder), ".."))
		return xstrdup(folder);
	return xasprintf("%s/%s", dirname(command), folder);
}

/* The caller frees the path. Where there is no such file, the loader searches its own folders. */
static char *find_plugin(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(folders) && !strchr(name, '/'); i++) {
		AUTO_FREE char *folder = folder_path(folders[i]);
		AUTO_FREE char *path = xasprintf("%s/%s", folder, name);

		if (!access(path, F_OK))
			return TAKE(path);
	}
	return xstrdup(name);
}

/* For dl_iterate_phdr(): whether an address is in memory that the loader has made read-only. */
static int is_read_only(struct dl_phdr_info *object, size_t size, void *address)
{
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

		if ((segment->p_type == PT_GNU_RELRO ||
		     (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))) &&
		    (uintptr_t)address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
			return true;
	}
	return false;
}

struct error *plugin_library_open(struct plugin_library *library, const char *name)
{
	AUTO_FREE char *path = find_plugin(name);
	void *handle = dlopen(path, RTLD_NOW);

	*library = (struct plugin_library){};
	if (!handle)
		return error_new("cannot load the plugin: %s", dlerror());
	*library = (struct plugin_library){
		.handle = handle,
		.start = dlsym(handle, "start"),
		.stop = dlsym(handle, "stop"),
		.filter_event = dlsym(handle, "filter_event"),
		.filter_event_early = dlsym(handle, "filter_event_early"),
		.filter_description = dlsym(handle, "filter_description"),
		.fns = dlsym(handle, "perf_dlfilter_fns"),
	};
	if (library->fns && dl_iterate_phdr(is_read_only, library->fns)) {
		plugin_library_close(library);
		return error_new(
			"%s defines perf_dlfilter_fns as const, but it has to be filled in "
			"when the plugin is loaded; leave out the const",
			name);
	}
	if (library->start || library->stop || library->filter_event || library->filter_event_early)
		return NULL;
	plugin_library_close(library);
	return error_new(
		"%s is not a plugin: it exports no filter_event, filter_event_early, start "
		"or stop; in C++, declare them extern \"C\"",
		name);
}

void plugin_library_close(struct plugin_library *library)
{
	if (library->handle)
		dlclose(TAKE(library->handle));
}

/* Loading runs a library's constructors, so a listing looks at its symbols first. */
static bool exports_filter(const char *path)
{
	struct elf_file *file = elf_file_open(path);
	struct symtab exports = {};
	bool found = false;

	symtab_add_elf(&exports, file, SHT_DYNSYM);
	vector_for_each(symbol, &exports.symbols)
		found |= !strcmp(symbol->name, "filter_event") ||
			 !strcmp(symbol->name, "filter_event_early");
	symtab_deinit(&exports);
	elf_file_close(file);
	return found;
}

static void describe(const char *path, const char *name, bool verbose, struct buffer *out)
{
	struct plugin_library library;
	struct error *error = plugin_library_open(&library, path);
	const char *summary = error ? error->message : NULL, *more = NULL;
	size_t line_start = out->size;

	if (!error && library.filter_description)
		summary = library.filter_description(&more);
	buffer_put_string(out, "  ");
	text_escape(out, bytes_of_string(name), NULL);
	if (summary)
		buffer_fill(out, ' ', NAME_WIDTH + 3 - min(out->size - line_start, NAME_WIDTH + 2));
	text_escape(out, bytes_of_string(summary), NULL);
	buffer_put_byte(out, '\n');
	for (struct bytes text = bytes_of_string(more), line;
	     verbose && text_next_line(&text, &line);) {
		buffer_fill(out, ' ', NAME_WIDTH + 3);
		text_escape(out, line, NULL);
		buffer_put_byte(out, '\n');
	}
	error_free(error);
	plugin_library_close(&library);
}

static int is_shared_object(const struct dirent *entry)
{
	return bytes_end_with(bytes_of_string(entry->d_name), ".so");
}

void plugin_libraries_list(bool verbose, struct buffer *out)
{
	buffer_put_string(out, "List of available dlfilters:\n");
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		AUTO_FREE char *folder = folder_path(folders[i]);
		AUTO_FREE struct dirent **entries = NULL;
		int count = scandir(folder, &entries, is_shared_object, alphasort);

		for (int n = 0; n < count; n++) {
			AUTO_FREE struct dirent *entry = entries[n];
			AUTO_FREE char *path = xasprintf("%s/%s", folder, entry->d_name);

			if (exports_filter(path))
				describe(path, entry->d_name, verbose, out);
		}
	}
}
