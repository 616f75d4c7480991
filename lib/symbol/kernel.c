/* Names from kallsyms for addresses in kernels and their modules. */
#include "lib/symbol/kernel.h"

#include "lib/binary/find/find.h"
#include "lib/binary/running.h"
#include "lib/object/binaries.h"

struct kallsyms_file {
	struct kallsyms kallsyms;
	struct error *error;
};

void kernel_names_deinit(struct kernel_names *names)
{
	prefetch_cancel(names->prefetch);
	kallsyms_deinit(&names->uncached);
	vector_for_each(file, &names->files) {
		kallsyms_deinit(&(*file)->kallsyms);
		error_free((*file)->error);
		free(*file);
	}
	vector_deinit(&names->files);
	strings_deinit(&names->file_paths);
	table_deinit(&names->matches);
}

const struct object *kernel_of(const struct object *object)
{
	if (object->identity.kind != OBJECT_KERNEL)
		space_for_each(mapping, &object->identity.machine->kernel)
			if (mapping->object->identity.kind == OBJECT_KERNEL)
				return mapping->object;
	return object;
}

static char *locate_kallsyms(const struct search_paths *paths, const struct object *kernel)
{
	struct binary_identity identity = object_binary_identity(kernel);

	return find_kallsyms(paths, &identity);
}

bool kernel_has_kallsyms(const struct search_paths *paths, const struct object *kernel)
{
	AUTO_FREE char *path = locate_kallsyms(paths, kernel);

	return path;
}

static const struct kallsyms_file *read_file(struct kernel_names *names, const char *path)
{
	string_id id = strings_intern(&names->file_paths, bytes_of_string(path));

	if (id <= names->files.count)
		return names->files.items[id - 1];

	struct kallsyms_file *file = xnew(struct kallsyms_file);

	vector_push(&names->files, file);
	if (strcmp(path, RUNNING_KALLSYMS) != 0)
		file->error = kallsyms_read(&file->kallsyms, path);
	else if (names->prefetch)
		file->error = prefetch_finish(TAKE(names->prefetch), &file->kallsyms);
	else
		file->error = kallsyms_read_running(&file->kallsyms, &names->finder->cache, NULL);
	return file;
}

static void match_kernel(struct kernel_names *names, const struct object *kernel,
			 struct kernel_match *match)
{
	struct notices *notices = &names->model->notices;
	const char *prefix = kernel->identity.machine->host ? "--guest" : "--";
	AUTO_FREE char *path = locate_kallsyms(names->finder->paths, kernel);
	const struct kallsyms_file *file = path ? read_file(names, path) : NULL;
	const char *flaw = file ? kallsyms_flaw(&file->kallsyms) : NULL;
	uint64_t anchor;

	if (!file)
		notices_raise(notices, NOTICE_MISSING_BINARY, kernel->name,
			      "the recorded kernel is not the one running here; give its symbols "
			      "with %skallsyms or %svmlinux",
			      prefix, prefix);
	else if (file->error)
		notices_raise(notices, NOTICE_MISSING_BINARY, kernel->name, "%s",
			      file->error->message);
	else if (flaw)
		notices_raise(notices, NOTICE_MISSING_BINARY, kernel->name, "%s %s", path, flaw);
	else
		match->kallsyms = &file->kallsyms;
	match->path = strings_text(&names->file_paths,
				   strings_find(&names->file_paths, bytes_of_string(path)));
	/* Each boot puts the kernel somewhere else. */
	if (match->kallsyms && kernel->identity.base &&
	    kallsyms_address_of(match->kallsyms, object_kernel_anchor(kernel), &anchor))
		match->slide = anchor - kernel->identity.base;
}

const struct kernel_match *kernel_names_load(struct kernel_names *names,
					     const struct object *kernel)
{
	struct kernel_key key = { kernel->identity.machine->id, kernel->identity.base };
	uint32_t known = names->matches.count, row = table_intern(&names->matches, &key);
	struct kernel_match *match = &names->matches.rows[row];

	if (row > known)
		match_kernel(names, kernel, match);
	return match->kallsyms ? match : NULL;
}

/* kallsyms has "[nf_nat]" where a recording has that, or "/lib/modules/.../nf-nat.ko.xz". */
static bool is_same_module(struct bytes tag, const struct object *module)
{
	const char *name = object_basename(module), *tagged = (const char *)tag.data;

	name += name[0] == '[';

	size_t size = strcspn(name, ".]");

	if (tag.size != size + strlen("[]"))
		return false;
	for (size_t i = 0; i < size; i++)
		if (tagged[i + 1] != name[i] && (tagged[i + 1] != '_' || name[i] != '-'))
			return false;
	return true;
}

/* BPF programs and trampolines come and go, so a cached copy says nothing of them. */
static bool find_in_kernel(struct kernel_names *names, const struct object *kernel,
			   const struct kernel_match *match, uint64_t address,
			   struct symbol *symbol)
{
	const struct kallsyms *kallsyms = match->kallsyms;
	bool found = symtab_find(&kallsyms->table, address, symbol);

	if (kallsyms->cached.mapping.size && !(found && kallsyms_is_lasting(symbol))) {
		if (!names->uncached.text.size)
			error_free(kallsyms_read(&names->uncached, RUNNING_KALLSYMS));
		return symtab_find(&names->uncached.table, address, symbol);
	}
	if (!found && kallsyms->is_cut)
		notices_raise(&names->model->notices, NOTICE_DAMAGED_BINARY, kernel->name,
			      "%s is cut short, before _etext, so some functions have no name; "
			      "copy all of " RUNNING_KALLSYMS,
			      match->path);
	else if (!found && strcmp(match->path, RUNNING_KALLSYMS) != 0)
		notices_raise(&names->model->notices, NOTICE_MISSING_BINARY, kernel->name,
			      "%s has no symbol near some addresses: it is cut, or of another "
			      "kernel; copy all of " RUNNING_KALLSYMS " where it was recorded",
			      match->path);
	return found;
}

bool kernel_names_find(struct kernel_names *names, const struct object *object, uint64_t offset,
		       struct symbol *symbol)
{
	const struct kernel_match *match = kernel_names_load(names, kernel_of(object));

	if (!match)
		return false;

	uint64_t base = object->identity.base + match->slide;
	bool found = object->identity.kind == OBJECT_MODULE ?
			     symtab_find(&match->kallsyms->table, base + offset, symbol) :
			     find_in_kernel(names, object, match, base + offset, symbol);
	struct bytes tag = found ? kallsyms_module(symbol) : bytes_of("", 0);

	/* Modules move on their own, so another boot's addresses say nothing of them. */
	if (object->identity.kind == OBJECT_MODULE &&
	    (!found || match->slide || symbol->start < base ||
	     (tag.size && !is_same_module(tag, object)))) {
		notices_raise(&names->model->notices, NOTICE_MISSING_BINARY, object->name,
			      "kallsyms does not have this module where it was recorded; give that "
			      "boot's kallsyms, or the module with --symfs or --debug-dir");
		return false;
	}
	if (!found || (tag.size && match->slide))
		return false;
	symbol->start -= base;
	return true;
}
