/* The binaries behind a recording's objects. Each is looked for once, and kept while in use. */
#pragma once

#include "lib/binary/binary.h"
#include "lib/jit/jit.h"
#include "lib/model/model.h"

struct binaries {
	struct model *model;
	const struct search_paths *paths;
	struct finder finder;
	struct notice_source source; /* tells of the faults that are left at the end */
	struct jit *jit; /* for the code that is in no binary */
	struct strings keys;
	VECTOR(struct binary *) all; /* by id - 1 */
	MEMO(struct binary *) by_object, for_names;
	size_t kept; /* by the last binaries_let_go() */
	uint32_t round; /* how many times that has been called */
};

void binaries_init(struct binaries *binaries, struct model *model,
		   const struct search_paths *paths);
void binaries_deinit(struct binaries *binaries);

/*
 * Never NULL. The first time that a file is missing or wrong, this raises a notice. Binaries are
 * numbered from 1 and outlive resets, so `id` suits a memo with a constant epoch.
 */
struct binary *binaries_get(struct binaries *binaries, const struct object *object);

/* The same, for a caller that can do without the file: it raises none. */
struct binary *binaries_try(struct binaries *binaries, const struct object *object);

/*
 * The same again, but if the file is missing, its debug file may stand in. That has names and no
 * code. A kernel's or a module's may be a large download.
 */
struct binary *binaries_try_for_names(struct binaries *binaries, const struct object *object);

/* So many new ones have been opened that it is time for binaries_let_go(). */
static inline bool binaries_are_many(const struct binaries *binaries)
{
	return binaries->all.count > binaries->kept + 512;
}

/*
 * Closes those that have not been used of late, and numbers the others anew. The caller must first
 * forget every binary, its number, and all that points into it.
 */
void binaries_let_go(struct binaries *binaries);

/* Raises a notice for each fault that a binary has met since. */
void binaries_report(struct binaries *binaries, struct binary *binary);

/* The object is a file, a vDSO, a kernel or a module, and keeps the texts. */
struct binary_identity object_binary_identity(const struct object *object);
