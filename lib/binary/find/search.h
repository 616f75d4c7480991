/* Where to look for the files that a recording refers to. Each member may be NULL. */
#pragma once

struct search_paths {
	const char *symfs; /* the root under which recorded paths are found */
	const char *debug_dirs; /* folders of separate debug files, between colons */
	const char *buildid_dir; /* a cache in perf's layout */
	const char *kallsyms, *vmlinux;
	const char *guestkallsyms, *guestvmlinux;
	const char *guestmount; /* holds each guest's root, named by its hypervisor's process ID */
	const char *debuginfod_urls; /* between spaces */
	const char *home; /* where perf keeps its own build-ID cache, as .debug */
};
