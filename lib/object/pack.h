/* A folder of copies, laid out so that --buildid-dir finds them on any machine. */
#pragma once

#include "lib/object/binaries.h"

/* Set `folder`, and zero the rest. */
struct pack {
	const char *folder;
	struct strings written;
	uint64_t size;
	struct error *error; /* the first, after which nothing more is written */
};

/* Hands over the first error. */
MUST_CHECK struct error *pack_finish(struct pack *pack);

/* Each writes a path only once. A copy may be read by no more users than its source. */
void pack_copy(struct pack *pack, const char *path, const char *source);
void pack_write(struct pack *pack, const char *path, struct bytes contents, mode_t mode);

/*
 * Adds an object's binary and debug files, as far as they are found. Returns the path of the copy
 * that has the DWARF, for the caller to free, or NULL.
 */
char *pack_binary(struct pack *pack, struct binaries *binaries, const struct object *object);
