/*
 * What runtimes say of the code that they compile, read straight from each process's jitdump and
 * perf map. Files are looked for when first needed, and followed if they grow.
 */
#pragma once

#include "lib/binary/search.h"
#include "lib/jit/code.h"
#include "lib/model/model.h"

struct jit;

struct jit *jit_create(struct model *model, const struct search_paths *paths);
void jit_destroy(struct jit *jit);

/*
 * The code at an address of an OBJECT_JIT, for a thread at a time. The thread may be NULL, and a
 * time of 0 is unknown. A file that is missing or damaged raises a notice. The code stays valid
 * until the model is reset.
 */
struct jit_match jit_find(struct jit *jit, const struct object *object, const struct thread *thread,
			  uint64_t time, uint64_t address);

typedef void jit_file_visitor(void *context, const char *recorded_path, const char *found_path);

/* Visits each file that has been read. A path is the one by which it is looked for. */
void jit_for_each_file(const struct jit *jit, jit_file_visitor *visit, void *context);
