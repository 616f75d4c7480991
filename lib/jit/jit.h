/*
 * What runtimes say of the code that they compile, read straight from each process's jitdump and
 * perf map. Files are looked for when first needed, and followed if they grow.
 */
#pragma once

#include "lib/binary/find/search.h"
#include "lib/jit/code.h"
#include "lib/model/model.h"

struct jit;

struct jit *jit_create(struct model *model, const struct search_paths *paths);
void jit_destroy(struct jit *jit);

/*
 * Runtimes buffer their files, or write them only at exit. While an answer may still change,
 * jit_find() calls `wait`, and reads the files again if that returns true. `time` is the sample's.
 */
struct jit_waiter {
	bool (*wait)(void *context, uint64_t time, bool lacks_name);
	void *context;
};

void jit_set_waiter(struct jit *jit, struct jit_waiter waiter);

/* Gets hold of a container's files as early as can be, so that they outlive its processes. */
void jit_see_mapping(struct jit *jit, const struct record_mmap *mmap);

/*
 * The code at a run-time address, where object_may_be_jit(), for a thread at a time. The thread may
 * be NULL, and a time of 0 is unknown. A file that is missing or damaged raises a notice. The code
 * stays valid until the next call, and the bytes of a jitdump's until the model is reset.
 */
struct jit_match jit_find(struct jit *jit, const struct object *object, const struct thread *thread,
			  uint64_t time, uint64_t address);

/* Whether a process's files list any code between two addresses. */
bool jit_lists_code(struct jit *jit, const struct thread *leader, uint64_t start, uint64_t end);

/* Counts a sample that has JIT code with no name. If many of all `samples` do, raises a notice. */
void jit_count_unnamed(struct jit *jit);
void jit_tell_unnamed(struct jit *jit, uint64_t samples);

typedef void jit_file_visitor(void *context, const char *recorded_path, const char *found_path);

/* Visits each file that has been read. A path is the one by which it is looked for. */
void jit_for_each_file(const struct jit *jit, jit_file_visitor *visit, void *context);
