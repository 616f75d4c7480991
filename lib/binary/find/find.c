/* Looks for the file of a binary. */
#include "lib/binary/find/find.h"

#include <inttypes.h>
#include <unistd.h>

#include "lib/binary/running.h"

/* Call it before asking for an inode: a pack holds copies, of files that had been checked. */
static void search_pack(struct search *search, const struct binary_identity *identity)
{
	const char *pack = search->finder->paths->buildid_dir;
	AUTO_FREE char *path = pack ? path_of_binary_in_pack(pack, identity, NULL) : NULL;

	if (path)
		search_path(search, "%s", path);
}

static bool find_mapping(const struct binary_identity *identity, bool must_live,
			 struct mapped_code *code)
{
	return identity->find_mapping && identity->find_mapping(identity->context, must_live, code);
}

/* A process that still runs has the very file, even if that is deleted or in a container. */
static void search_process(struct search *search, const struct binary_identity *identity)
{
	struct search live = *search;
	struct mapped_code code;

	if (search->found || !identity->origin.is_here || !find_mapping(identity, true, &code))
		return;
	live.unusable = NULL;
	search_path(&live, "/proc/%d/root%s", code.pid, identity->name);
	search_path(&live, "/proc/%d/exe", code.pid);
	search_path(&live, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, code.pid, code.start,
		    code.end);
	search->found = live.found;
	search_deinit(&live);
}

/* Whether a segment of code ends in the mapping's last page, of any size that pages have. */
static bool fits_mapping(const struct elf_file *file, const struct mapped_code *code)
{
	for (struct load_segment load = {}; elf_file_next_load(file, &load);)
		for (uint64_t page = KIB(4); page <= KIB(64); page *= 4)
			if (load.is_code &&
			    code->end_offset == ((load.offset + load.size + page - 1) & -page))
				return true;
	return false;
}

/* What has replaced a deleted file cannot have its inode, so only the layout can be checked. */
static void search_replacement(struct search *search, const struct binary_identity *identity)
{
	struct mapped_code code;

	search->inode = 0;
	search_path(search, "%s", identity->name);
	if (search->found &&
	    !(find_mapping(identity, false, &code) && fits_mapping(search->found, &code)))
		elf_file_close(TAKE(search->found));
	if (search->found)
		faults_add(search->faults, FAULT_DOUBT, identity->name,
			   "replaced while it ran, by a file of the same layout whose names are "
			   "used unchecked; record with --buildid-mmap");
}

static void search_program(struct search *search, const struct binary_identity *identity)
{
	AUTO_FREE char *root = path_of_root(search->finder->paths, &identity->origin);
	bool has_id = identity->build_id.size, is_our_root = root && !*root;

	search_pack(search, identity);
	if (search->found)
		return;
	/* The files under another root are copies, for which the user vouches. */
	if (is_our_root) {
		search->inode = identity->inode;
		search->inode_generation = identity->inode_generation;
	}
	if (root)
		search_path(search, "%s%s", root, identity->name);
	if (search->found && !has_id && !identity->inode && is_our_root &&
	    identity->origin.is_elsewhere)
		faults_add(search->faults, FAULT_DOUBT, identity->name,
			   "recorded elsewhere with no build ID, so this machine's file is used "
			   "unchecked; give the right one with --symfs");
	search_caches(search, "elf");
	search_build_id(search, search->finder->paths->buildid_dir, ""); /* perf's older layout */
	search_build_id_links(search, "");
	search_build_id_links(search, ".debug");
	if (is_our_root && (has_id || identity->inode))
		search_process(search, identity);
	search_trees(search);
	search_servers(search, DEBUGINFOD_EXECUTABLE);
	if (!search->found && !has_id && is_our_root && identity->was_deleted)
		search_replacement(search, identity);
}

/* A debug file names a program that is gone, if the mapping bears out where its code was. */
static void search_stand_in(struct search *search, const struct binary_identity *identity)
{
	struct mapped_code code;

	search_build_id_links(search, ".debug");
	search_caches(search, "debug");
	search_trees(search);
	search_servers(search, DEBUGINFOD_DEBUG_FILE);
	if (search->found && find_mapping(identity, false, &code) &&
	    !fits_mapping(search->found, &code))
		elf_file_close(TAKE(search->found));
}

static void search_vdso(struct search *search, const struct binary_identity *identity)
{
	search_pack(search, identity);
	search_caches(search, "vdso");
	if (!search->found && !strcmp(identity->name, "[vdso]") &&
	    (search->build_id.size || identity->origin.has_our_kernel))
		search_consider(search, running_vdso());
	search_trees(search);
	search->saw_wrong_build = false; /* nobody put ours forward */
}

static void search_debug_kernel(struct search *search, const char *folder, const void *release)
{
	search_path(search, "%s/boot/vmlinux-%s", folder, (const char *)release);
	search_path(search, "%s/lib/modules/%s/vmlinux", folder, (const char *)release);
}

/*
 * Only a build ID, or the user who gives a pack or a root, can tell that such a file is the right
 * one.
 */
static void search_in_kernel(struct search *search, const struct binary_identity *identity)
{
	AUTO_FREE char *root = path_of_root(search->finder->paths, &identity->origin);
	const char *name = identity->name, *release = identity->origin.release;

	search_pack(search, identity);
	if (root && name[0] == '/' && !search->build_id.size && *root)
		search_path(search, "%s%s", root, name);
	if (!search->build_id.size)
		return;
	search_build_id_links(search, ".debug");
	search_caches(search, "elf");
	if (root && name[0] == '/')
		search_path(search, "%s%s", root, name);
	if (root && release && identity->kind == BINARY_KERNEL) {
		search_debug_dirs(search, search_debug_kernel, release);
		search_path(search, "%s/boot/vmlinux-%s", root, release);
		search_path(search, "%s/lib/modules/%s/build/vmlinux", root, release);
	}
	/* Most kernels have no file, so that alone is no reason to go through a whole root. */
	if (search->finder->paths->debug_dirs)
		search_trees(search);
	if (identity->only_for_names)
		search_servers(search, DEBUGINFOD_DEBUG_FILE);
}

static enum binary_status report(const struct search *search, const char *name, const char *cure)
{
	if (search->saw_wrong_build) {
		faults_add(search->faults, FAULT_WRONG_BUILD, name,
			   "not the build that was recorded (its %s differs), so it is not used; "
			   "give that build with %s",
			   search->build_id.size ? "build ID" : "inode", cure);
		return BINARY_WRONG_BUILD;
	}

	const char *cause = search->unusable ? search->unusable : "not found";

	if (!strncmp(cause, name, strlen(name)) && cause[strlen(name)] == ':')
		cause += strlen(name) + strlen(": ");
	faults_add(search->faults, search->is_damaged ? FAULT_DAMAGED : FAULT_MISSING, name,
		   "%s; say where it is with %s", cause, cure);
	return BINARY_MISSING;
}

enum binary_status find_binary(struct finder *finder, struct faults *faults,
			       const struct binary_identity *identity, struct elf_file **file)
{
	bool in_guest = identity->origin.is_guest;
	bool in_kernel = identity->kind == BINARY_KERNEL || identity->kind == BINARY_MODULE;
	const char *vmlinux = in_guest ? finder->paths->guestvmlinux : finder->paths->vmlinux;
	AUTO_SEARCH struct search search = {
		.finder = finder,
		.faults = faults,
		.name = identity->name,
		.build_id = identity->build_id,
		.accepts = in_kernel || identity->only_for_names ? NULL : elf_file_has_code,
	};

	if (identity->kind == BINARY_KERNEL && vmlinux) {
		search_path(&search, "%s", vmlinux);
		if (!search.found)
			return report(&search, vmlinux, in_guest ? "--guestvmlinux" : "--vmlinux");
	} else if (in_kernel) {
		search_in_kernel(&search, identity);
	} else if (identity->kind == BINARY_VDSO) {
		search_vdso(&search, identity);
	} else if (identity->only_for_names) {
		search_stand_in(&search, identity);
	} else {
		search_program(&search, identity);
	}
	*file = search.found;
	if (search.found)
		return BINARY_FOUND;
	if (in_kernel)
		return BINARY_NO_FILE;
	return report(&search, identity->name,
		      in_guest ? "--guestmount or --buildid-dir" : "--symfs or --buildid-dir");
}

static bool is_running_here(const struct binary_identity *kernel)
{
	struct build_id running = running_kernel_build_id();

	if (kernel->build_id.size && running.size)
		return build_id_matches(&kernel->build_id, &running);
	return kernel->origin.has_our_kernel;
}

static char *kallsyms_in_pack(const char *pack, const struct binary_identity *kernel)
{
	AUTO_FREE char *path = pack ? path_of_binary_in_pack(pack, kernel, "kallsyms") : NULL;

	return path && !access(path, F_OK) ? TAKE(path) : NULL;
}

char *find_kallsyms(const struct search_paths *paths, const struct binary_identity *kernel)
{
	bool in_guest = kernel->origin.is_guest;
	const char *given = in_guest ? paths->guestkallsyms : paths->kallsyms;
	char *path = given && *given ? xstrdup(given) :
				       kallsyms_in_pack(paths->buildid_dir, kernel);
	AUTO_FREE char *root = path_of_root(paths, &kernel->origin);
	AUTO_FREE char *perfs = path_of_perf_cache(paths);

	if (!path && in_guest && root)
		path = xasprintf("%s" RUNNING_KALLSYMS, root);
	if (!path && !in_guest && is_running_here(kernel))
		path = xstrdup(RUNNING_KALLSYMS);
	return path ? path : kallsyms_in_pack(perfs, kernel);
}
