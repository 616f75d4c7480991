/* Looks for the file of an object. */
#include "lib/object/find.h"

#include <inttypes.h>

#include "lib/object/host.h"
#include "lib/object/locate.h"

/* Call it before asking for an inode: a pack holds copies, of files that had been checked. */
static void search_pack(struct search *search, const struct object *object)
{
	const char *pack = search->finder->paths->buildid_dir;

	if (!pack)
		return;

	AUTO_FREE char *path = locate_object_in_pack(pack, object,
						     object->identity.kind == OBJECT_VDSO ? "vdso" :
											    "elf");

	search_path(search, "%s", path);
}

static bool maps_code_of(const struct mapping *mapping, const struct object *object)
{
	return mapping && mapping->object == object && mapping->executable;
}

/* A mapping of an object's code in any process, or in one that has not exited. */
static const struct mapping *find_mapping(const struct model *model, const struct object *object,
					  bool must_live, int32_t *pid)
{
	/* Without the hint, many missing files in one process would take quadratic time. */
	if (object->last_process && object->last_process <= model->threads.all.count) {
		const struct thread *thread = model->threads.all.rows[object->last_process].thread;
		const struct mapping *mapping = space_find(&thread->space, object->last_address);

		*pid = thread->pid;
		if (!(must_live && thread->exit_number) && maps_code_of(mapping, object))
			return mapping;
	}
	for (thread_id id = 1; id <= model->threads.all.count; id++) {
		const struct thread *thread = model->threads.all.rows[id].thread;

		if (must_live && thread->exit_number)
			continue;
		space_for_each(mapping, &thread->space) {
			if (maps_code_of(mapping, object)) {
				*pid = thread->pid;
				return mapping;
			}
		}
	}
	return NULL;
}

/* A process that still runs has the very file, even if that is deleted or in a container. */
static void search_process(struct search *search, const struct model *model,
			   const struct object *object)
{
	int32_t pid;

	if (search->found || !host_is(object->identity.machine))
		return;

	const struct mapping *mapping = find_mapping(model, object, true, &pid);
	struct search live = *search;

	if (!mapping)
		return;
	live.unusable = NULL;
	search_path(&live, "/proc/%d/root%s", pid, object->name);
	search_path(&live, "/proc/%d/exe", pid);
	search_path(&live, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start,
		    mapping->end);
	search->found = live.found;
	search_deinit(&live);
}

/* Whether a segment of code ends in the mapping's last page, of any size that pages have. */
static bool fits_mapping(const struct elf_file *file, const struct mapping *mapping)
{
	uint64_t mapped_end = mapping_offset(mapping, mapping->end);
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++)
		for (uint64_t page = KIB(4); page <= KIB(64); page *= 4)
			if (header.p_type == PT_LOAD && (header.p_flags & PF_X) &&
			    mapped_end == ((header.p_offset + header.p_filesz + page - 1) & -page))
				return true;
	return false;
}

/* What has replaced a deleted file cannot have its inode, so only the layout can be checked. */
static void search_replacement(struct search *search, const struct model *model,
			       const struct object *object, const char *root)
{
	int32_t pid;
	const struct mapping *mapping = find_mapping(model, object, false, &pid);

	search->inode = 0;
	search_path(search, "%s%s", root, object->name);
	if (search->found && !(mapping && fits_mapping(search->found, mapping)))
		elf_file_close(TAKE(search->found));
	if (search->found)
		notices_raise(search->finder->notices, NOTICE_WARNING, object->name,
			      "replaced while it ran, by a file of the same layout whose names are "
			      "used unchecked; record with --buildid-mmap");
}

static void search_file(struct search *search, const struct model *model,
			const struct object *object)
{
	const struct object_identity *identity = &object->identity;
	AUTO_FREE char *root = locate_root(search->finder->paths, identity->machine);
	bool has_id = identity->build_id.size, is_here = root && !*root;

	search_pack(search, object);
	if (search->found)
		return;
	/* The files under another root are copies, for which the user vouches. */
	if (is_here) {
		search->inode = identity->inode;
		search->inode_generation = identity->inode_generation;
	}
	if (root)
		search_path(search, "%s%s", root, object->name);
	if (search->found && !has_id && !identity->inode && is_here &&
	    identity->machine->hostname && !host_is(identity->machine))
		notices_raise(search->finder->notices, NOTICE_WARNING, object->name,
			      "recorded elsewhere with no build ID, so this machine's file is used "
			      "unchecked; give the right one with --symfs");
	search_caches(search, "elf");
	search_build_id(search, search->finder->paths->buildid_dir, ""); /* perf's older layout */
	search_build_id_links(search, "");
	search_build_id_links(search, ".debug");
	if (is_here && (has_id || identity->inode))
		search_process(search, model, object);
	search_trees(search);
	search_servers(search, DEBUGINFOD_EXECUTABLE);
	if (!search->found && !has_id && is_here && bytes_end_with(identity->path, " (deleted)"))
		search_replacement(search, model, object, root);
}

static void search_vdso(struct search *search, const struct object *object)
{
	search_pack(search, object);
	search_caches(search, "vdso");
	if (!search->found && !strcmp(object->name, "[vdso]") &&
	    (search->build_id.size || host_runs_kernel_of(object->identity.machine)))
		search_consider(search, host_vdso());
	search_trees(search);
	search->saw_wrong_build = false; /* nobody put ours forward */
}

static void search_debug_kernel(struct search *search, const char *folder, const void *release)
{
	search_path(search, "%s/boot/vmlinux-%s", folder, (const char *)release);
	search_path(search, "%s/lib/modules/%s/vmlinux", folder, (const char *)release);
}

void search_kernel(struct search *search, const char *root, const char *release)
{
	search_debug_dirs(search, search_debug_kernel, release);
	search_path(search, "%s/boot/vmlinux-%s", root, release);
	search_path(search, "%s/lib/modules/%s/build/vmlinux", root, release);
}

/*
 * Only a build ID, or the user who gives a pack or a root, can tell that such a file is the right
 * one.
 */
static void search_in_kernel(struct search *search, const struct object *object)
{
	const struct machine *machine = object->identity.machine;
	AUTO_FREE char *root = locate_root(search->finder->paths, machine);

	search_pack(search, object);
	if (root && object->name[0] == '/' && !search->build_id.size && *root)
		search_path(search, "%s%s", root, object->name);
	if (!search->build_id.size)
		return;
	search_build_id_links(search, ".debug");
	search_caches(search, "elf");
	if (root && object->name[0] == '/')
		search_path(search, "%s%s", root, object->name);
	if (root && machine->release && object->identity.kind == OBJECT_KERNEL)
		search_kernel(search, root, machine->release);
	/* Most kernels have no file, so that alone is no reason to go through a whole root. */
	if (search->finder->paths->debug_dirs)
		search_trees(search);
}

static enum binary_status report(const struct search *search, const char *name, const char *cure)
{
	struct notices *notices = search->finder->notices;

	if (search->saw_wrong_build) {
		notices_raise(
			notices, NOTICE_WRONG_BUILD, name,
			"not the build that was recorded (its %s differs), so it is not used; "
			"give that build with %s",
			search->build_id.size ? "build ID" : "inode", cure);
		return BINARY_WRONG_BUILD;
	}

	const char *cause = search->unusable ? search->unusable : "not found";

	if (!strncmp(cause, name, strlen(name)) && cause[strlen(name)] == ':')
		cause += strlen(name) + strlen(": ");
	notices_raise(notices, search->is_damaged ? NOTICE_DAMAGED_BINARY : NOTICE_MISSING_BINARY,
		      name, "%s; say where it is with %s", cause, cure);
	return BINARY_MISSING;
}

enum binary_status find_binary(struct finder *finder, const struct model *model,
			       const struct object *object, struct elf_file **file)
{
	const struct object_identity *identity = &object->identity;
	bool in_guest = identity->machine->host;
	bool in_kernel = identity->kind == OBJECT_KERNEL || identity->kind == OBJECT_MODULE;
	const char *vmlinux = in_guest ? finder->paths->guestvmlinux : finder->paths->vmlinux;
	AUTO_SEARCH struct search search = {
		.finder = finder,
		.build_id = identity->build_id,
		.accepts = in_kernel ? NULL : elf_file_has_code,
	};

	if (identity->kind == OBJECT_KERNEL && vmlinux) {
		search_path(&search, "%s", vmlinux);
		if (!search.found)
			return report(&search, vmlinux, in_guest ? "--guestvmlinux" : "--vmlinux");
	} else if (in_kernel) {
		search_in_kernel(&search, object);
	} else if (identity->kind == OBJECT_VDSO) {
		search_vdso(&search, object);
	} else if (identity->kind == OBJECT_FILE && !object_is_jitdump(object)) {
		search_file(&search, model, object);
	} else {
		return BINARY_NO_FILE;
	}
	*file = search.found;
	if (!search.found && in_kernel)
		return BINARY_NO_FILE;
	if (!search.found)
		return report(&search, object->name,
			      in_guest ? "--guestmount or --buildid-dir" :
					 "--symfs or --buildid-dir");
	if (identity->kind == OBJECT_MODULE)
		elf_file_make_module(search.found);
	return BINARY_FOUND;
}
