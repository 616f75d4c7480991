/* Which file a bare name such as "bash" or "libc.so.6" stands for. */
#pragma once

/* Whose libraries are meant. Each member may be 0. */
struct library_user {
	int pid;
	const char *command; /* that is about to be run */
};

/*
 * A file in this folder, a program on the PATH, or else the library that the user has loaded or the
 * dynamic linker would load for it. The caller frees the path. NULL and errno if there is none.
 */
char *lookup_file(const char *name, const struct library_user *user);
