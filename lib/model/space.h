/* An address space: mappings that do not overlap. Copies are free, and share what they can. */
#pragma once

#include "lib/model/object.h"

struct mapping {
	uint64_t start, end;
	uint64_t offset; /* of `start`, as a location in the object counts it */
	struct object *object;
	bool executable;
};

/* Zeroed, it is empty. */
struct space {
	struct space_node *root;
	struct space_node *before_exec; /* see space_exec() */
	uint64_t stamp; /* the model gives equal stamps only to equal contents */
};

void space_deinit(struct space *space);

/* `to` becomes what `from` is now. */
void space_copy(struct space *to, const struct space *from);

/* Clips or replaces whatever the mapping overlaps. */
void space_map(struct space *space, const struct mapping *mapping);
void space_unmap(struct space *space, uint64_t start, uint64_t end);

/*
 * Starts a new image. Until the kernel returns to it, samples still carry the user address that
 * called exec, so the old mappings answer where no new one does, up to space_end_exec().
 */
void space_exec(struct space *space);
void space_end_exec(struct space *space);

/* NULL if nothing is mapped there. Results are valid until the space changes. */
const struct mapping *space_find(const struct space *space, uint64_t address);

/* The lowest mapping that ends after `address`, or NULL. */
const struct mapping *space_next(const struct space *space, uint64_t address);

#define space_for_each(mapping, space)                                      \
	for (const struct mapping *mapping = space_next(space, 0); mapping; \
	     mapping = space_next(space, mapping->end))

static inline uint64_t mapping_offset(const struct mapping *mapping, uint64_t address)
{
	return address - mapping->start + mapping->offset;
}
