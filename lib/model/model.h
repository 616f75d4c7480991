/*
 * What a recording is, as far as it has been read. Every stage reads into one model and writes
 * from it. Resets keep its size within caps.
 */
#pragma once

#include "lib/base/memo.h"
#include "lib/model/record.h"

#define FRAME_CACHE_BITS 14
#define FRAME_CACHE_SIZE (1U << FRAME_CACHE_BITS)

struct frame_cache_entry {
	uint64_t address, stamp;
	uint32_t kind;
	frame_id frame;
};

/* What costs time or memory, and some commands can do without. */
enum model_need {
	/* The address spaces of processes, where the reader does not need them itself. */
	NEED_USER_SPACES = 1 << 0,
	/* A stack for every sample. Without it, see chain_postpone(). */
	NEED_EVERY_STACK = 1 << 1,
	/* Machines that have ended, and their events. Without it, a reset frees them. */
	NEED_ENDED_MACHINES = 1 << 2,
	/* The header features and the kernel's address space, of machines that come in a stream. */
	NEED_MACHINE_DETAILS = 1 << 3,
	/*
	 * One number for each stack. Without it, a stack that streams define twice may have two,
	 * and a reset spares the other tables if only that of stacks is full.
	 */
	NEED_DISTINCT_STACKS = 1 << 4,
};

struct model {
	/* Changes at each reset. Pass it to memo_at(), or compare it, to know that numbers hold. */
	uint32_t epoch;
	uint32_t frame_epoch; /* the same, but it stays if a reset renumbers only the stacks */
	uint32_t table_cap; /* see model_is_full(); tests lower it */
	unsigned int unneeded; /* bits of enum model_need; set before anything is read */

	struct tables tables;
	struct threads threads;
	VECTOR(struct machine *) machines; /* by id - 1, with NEED_ENDED_MACHINES */
	VECTOR(struct event *) events; /* likewise */
	struct notices notices;

	uint32_t last_machine_id, last_event_id;
	VECTOR(struct machine *) closed; /* that await their RECORD_MACHINE_END */
	uint32_t ended_machines; /* since the last reset */
	struct strings object_keys; /* numbered as the objects are */
	size_t mapped_objects; /* that outlived the last reset */
	struct buffer key;
	uint64_t space_stamps;
	struct frame_cache_entry *frame_cache;
	VECTOR(struct record *) kept;
};

void model_init(struct model *model);
void model_deinit(struct model *model);

/* Replays what a record says of names, address spaces and features. See replay.c. */
void model_apply(struct model *model, const struct record *record);

/* Adds a notice or a loss to the totals. It `is_news` unless an earlier stage has warned of it. */
void model_count_problem(struct model *model, const struct record *record, bool is_news);

/*
 * For a reader that has given the last record of a host. A RECORD_MACHINE_END is sent if the input
 * goes on, and from then on a reset frees the machine's threads.
 */
void model_close_machine(struct model *model, struct machine *machine);

/* Adding. */

struct machine *model_add_machine(struct model *model);
struct event *model_add_event(struct model *model, struct machine *machine);
struct object *model_intern_object(struct model *model, const struct object_identity *identity);

/* The number that an object of this identity has, or else the next one. */
object_id model_number_object(struct model *model, const struct object_identity *identity);

/* A machine's first event of a PMU, or NULL. */
struct event *model_event_of_type(const struct model *model, const struct machine *machine,
				  uint32_t type);

/* The guest that a host process runs; else the default guest, if any; else NULL. */
struct machine *model_find_guest(const struct model *model, const struct machine *host,
				 int32_t pid);

/* The guest of exactly that process, added if it is new. */
struct machine *model_intern_guest(struct model *model, struct machine *host, int32_t pid);

static inline struct thread *model_intern_thread(struct model *model, struct machine *machine,
						 int32_t pid, int32_t tid)
{
	return threads_get(&model->threads, machine, pid, tid);
}

static inline string_id model_intern_string(struct model *model, struct bytes text)
{
	return strings_intern(&model->tables.strings, text);
}

static inline function_id model_intern_function(struct model *model, struct function function)
{
	return table_intern(&model->tables.functions, &function);
}

static inline scope_id model_intern_scope(struct model *model, struct scope scope)
{
	return table_intern(&model->tables.scopes, &scope);
}

static inline location_id model_intern_location(struct model *model, struct location_key key)
{
	return table_intern(&model->tables.locations, &key);
}

static inline frame_id model_intern_frame(struct model *model, struct frame frame)
{
	/* An importer may have appended some: see import.c. */
	if (unlikely(model->tables.frames.table.index.used != model->tables.frames.count))
		table_index_rest(&model->tables.frames);
	return table_intern(&model->tables.frames, &frame);
}

static inline stack_id model_intern_stack(struct model *model, stack_id caller, frame_id frame)
{
	struct stack stack = { caller, frame };

	if (unlikely(model->tables.stacks.table.index.used != model->tables.stacks.count))
		table_index_rest(&model->tables.stacks);
	return table_intern(&model->tables.stacks, &stack);
}

/* From addresses to frames. */

/* Where code of that mode runs for a thread, which may be NULL. Never NULL itself. */
const struct space *model_space(const struct model *model, const struct machine *machine,
				const struct thread *thread, enum cpu_mode mode);

frame_id model_resolve_uncached(struct model *model, const struct space *space, struct frame frame);

/* Interns a frame, with the location that its address has in the space now. */
static ALWAYS_INLINE frame_id model_resolve(struct model *model, const struct space *space,
					    struct frame frame)
{
	uint32_t kind = (uint32_t)(frame.mode | frame.origin << 8 | frame.is_return << 16 |
				   1 << 24);
	uint64_t hash = (frame.address + (space->stamp << 20) + kind) * 0x9e3779b97f4a7c15;
	struct frame_cache_entry *entry = &model->frame_cache[hash >> (64 - FRAME_CACHE_BITS)];

	if (unlikely(entry->address != frame.address || entry->stamp != space->stamp ||
		     entry->kind != kind))
		*entry = (struct frame_cache_entry){ frame.address, space->stamp, kind,
						     model_resolve_uncached(model, space, frame) };
	return entry->frame;
}

/* Reading. A pointer to a row is valid until the next row of its table is added. */

static inline const char *model_text(const struct model *model, string_id id)
{
	return strings_text(&model->tables.strings, id);
}

static inline struct bytes model_string(const struct model *model, string_id id)
{
	return strings_get(&model->tables.strings, id);
}

/* NULL for number 0. */
static inline struct object *model_object(const struct model *model, object_id id)
{
	assert(id < model->tables.objects.count);
	return model->tables.objects.items[id];
}

static inline const struct function *model_function(const struct model *model, function_id id)
{
	assert(id <= model->tables.functions.count);
	return &model->tables.functions.rows[id];
}

static inline const struct scope *model_scope(const struct model *model, scope_id id)
{
	assert(id <= model->tables.scopes.count);
	return &model->tables.scopes.rows[id];
}

static inline struct location *model_location(const struct model *model, location_id id)
{
	assert(id <= model->tables.locations.count);
	return &model->tables.locations.rows[id];
}

static inline const struct frame *model_frame(const struct model *model, frame_id id)
{
	return &model->tables.frames.rows[id];
}

static inline const struct stack *model_stack(const struct model *model, stack_id id)
{
	return &model->tables.stacks.rows[id];
}

static inline struct location *model_frame_location(const struct model *model, frame_id id)
{
	return model_location(model, model_frame(model, id)->location);
}

/* NULL where nothing was mapped. */
static inline struct object *model_frame_object(const struct model *model, frame_id id)
{
	return model_object(model, model_frame_location(model, id)->key.object);
}

/* Resets. */

static inline bool model_is_full_beyond_stacks(const struct model *model)
{
	const struct tables *tables = &model->tables;
	uint32_t cap = model->table_cap;
	/* Where stacks need no index, its memory goes to frames: a merge uses many at once. */
	uint32_t frame_cap = model->unneeded & NEED_DISTINCT_STACKS ? cap / 2 : cap / 4;
	/* A reset visits every machine, so where ended ones stay, resets must get rarer. */
	size_t ended_cap = max(cap / 8192, model->machines.count / 64 + 1);

	return tables->frames.count >= frame_cap || tables->scopes.count >= cap / 2 ||
	       tables->strings.size >= (size_t)cap * 16 ||
	       model->threads.exits - model->threads.exits_at_sweep >= max(cap / 256, 1) ||
	       model->ended_machines >= ended_cap ||
	       tables->objects.count > 2 * model->mapped_objects + cap / 32;
}

/* Whether a table has reached its cap. Whoever adds rows checks between records. */
static inline bool model_is_full(const struct model *model)
{
	return model->tables.stacks.count >= model->table_cap || model_is_full_beyond_stacks(model);
}

/* Has the next reset carry over what a held record refers to, and renumber it in place. */
void model_keep(struct model *model, struct record *record);

/*
 * Empties the tables, and frees threads that are long gone and objects that nothing maps. Every
 * number may change, so sum up whatever is counted by number first.
 */
void model_reset(struct model *model);
