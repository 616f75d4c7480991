/* Picks one build. Each recording has its own objects, so those are first grouped by build. */
#include "formats/llvm/build.h"

#include <inttypes.h>

#include "formats/exporter.h"
#include "lib/object/binaries.h"

struct candidate {
	const struct object *object; /* the first */
	uint64_t samples;
};

struct candidates {
	struct strings keys;
	VECTOR(struct candidate) all; /* by the number of the key - 1 */
	MEMO(string_id) by_object;
};

static void candidates_deinit(struct candidates *candidates)
{
	strings_deinit(&candidates->keys);
	vector_deinit(&candidates->all);
	memo_deinit(&candidates->by_object);
}

void chosen_build_deinit(struct chosen_build *build)
{
	if (build->binary)
		binary_close(build->binary);
	memo_deinit(&build->members);
}

/* perf pads a short build ID with zeroes, and other recorders do not. */
static void put_build_key(struct buffer *key, const struct object *object)
{
	struct bytes id = build_id_view(&object->identity.build_id);

	while (id.size && !id.data[id.size - 1])
		id.size--;
	if (id.size)
		buffer_put_hex_bytes(key, id);
	else
		buffer_printf(key, "%s %" PRIu64 " %" PRIu64, object->name, object->identity.inode,
			      object->identity.inode_generation);
}

static void list_candidates(struct candidates *candidates, struct code_counts *counts)
{
	const struct model *kept = &counts->archive->kept;
	AUTO_BUFFER struct buffer key = {};

	for (object_id id = 1; id < kept->tables.objects.count; id++) {
		const struct object *object = model_object(kept, id);

		if (object->identity.kind > OBJECT_MODULE)
			continue;
		key.size = 0;
		put_build_key(&key, object);

		string_id number = strings_intern(&candidates->keys, buffer_view(&key));

		if (number > candidates->all.count)
			vector_push(&candidates->all, (struct candidate){ object });
		candidates->all.items[number - 1].samples += *memo_at(&counts->samples, 0, id);
		*memo_at(&candidates->by_object, 0, id) = number;
	}
}

static bool has_same_name(const struct object *a, const struct object *b)
{
	return !strcmp(object_basename(a), object_basename(b));
}

static bool is_build_of(const struct object *object, const struct binary *binary)
{
	const struct build_id *id = &object->identity.build_id;

	if (id->size)
		return build_id_matches(id, &binary->file->build_id);
	return !strcmp(object_basename(object), basename(binary->name));
}

static bool is_wanted(const struct chosen_build *build, const struct object *object)
{
	AUTO_BUFFER struct buffer id = {};

	if (build->binary)
		return is_build_of(object, build->binary);
	if (!build->wanted)
		return object_is_program(object);
	buffer_put_hex_bytes(&id, build_id_view(&object->identity.build_id));
	return !strcmp(build->wanted, object->name) ||
	       !strcmp(build->wanted, object_basename(object)) ||
	       !strcmp(build->wanted, buffer_string(&id));
}

static struct binary *open_if_binary(struct finder *finder, const char *path)
{
	struct binary *binary = NULL;

	error_free(binary_open(finder, BINARY_PROGRAM, path, &binary));
	return binary;
}

/* Of the builds of one program, the one that is at its path now is the one to be built again. */
static const struct candidate *prefer_current(const struct chosen_build *build,
					      const struct candidates *candidates,
					      const struct candidate *heaviest)
{
	struct binary *current = open_if_binary(build->finder, heaviest->object->name);
	const struct candidate *best = heaviest;

	if (!current)
		return best;
	vector_for_each(candidate, &candidates->all)
		if (candidate->samples && candidate->object->identity.build_id.size &&
		    is_wanted(build, candidate->object) && is_build_of(candidate->object, current))
			best = candidate;
	binary_close(current);
	return best;
}

static struct error *explain_no_match(const struct chosen_build *build,
				      const struct candidates *candidates)
{
	uint64_t others = 0;

	if (!build->wanted)
		return error_new("no sample is in a program; name a library with --binary");
	vector_for_each(candidate, &candidates->all)
		if (!strcmp(object_basename(candidate->object), basename(build->wanted)))
			others += candidate->samples;
	if (others && build->binary)
		return error_new("%s: all %" PRIu64
				 " samples are of another build; record it again",
				 build->wanted, others);
	return error_new("%s: no sample is in that binary; trace-report -s dso lists them",
			 build->wanted);
}

static void warn_of_others(const struct chosen_build *build, const struct candidates *candidates,
			   const struct candidate *best)
{
	struct notices *notices = &build->counts->archive->live->notices;
	uint64_t other_builds = 0, other_programs = 0;

	vector_for_each(other, &candidates->all) {
		if (other != best && has_same_name(other->object, best->object))
			other_builds += other->samples;
		else if (other != best && !build->wanted && object_is_program(other->object))
			other_programs += other->samples;
	}
	if (other_builds)
		notices_raise(notices, NOTICE_WARNING, best->object->name,
			      "%" PRIu64 " samples of other builds were left out, and %" PRIu64
			      " were used",
			      other_builds, best->samples);
	if (other_programs)
		notices_raise(notices, NOTICE_WARNING, "--binary",
			      "%s was chosen, with %" PRIu64 " samples; %" PRIu64
			      " of other programs were left out",
			      best->object->name, best->samples, other_programs);
}

struct error *chosen_build_settle(struct chosen_build *build)
{
	CLEANUP(candidates_deinit) struct candidates candidates = {};
	const struct candidate *best = NULL;

	if (build->wanted)
		build->binary = open_if_binary(build->finder, build->wanted);
	list_candidates(&candidates, build->counts);
	vector_for_each(candidate, &candidates.all)
		if (candidate->samples > (best ? best->samples : 0) &&
		    is_wanted(build, candidate->object))
			best = candidate;
	if (!best)
		return explain_no_match(build, &candidates);
	if (!build->binary)
		best = prefer_current(build, &candidates, best);
	build->object = best->object;
	warn_of_others(build, &candidates, best);
	for (object_id id = 1; id < build->counts->archive->kept.tables.objects.count; id++)
		*memo_at(&build->members, 0, id) = *memo_at(&candidates.by_object, 0, id) ==
						   best - candidates.all.items + 1;
	return NULL;
}

struct error *chosen_build_open(struct chosen_build *build)
{
	struct binary_identity identity = object_binary_identity(build->object);
	struct fault fault;

	if (!build->binary)
		build->binary = binary_find(build->finder, &identity);
	if (build->binary->status == BINARY_FOUND)
		return NULL;
	if (binary_take_fault(build->binary, &fault))
		return error_new("%s: %s", fault.subject, fault.detail);
	return error_new("%s: its file is needed; name it with --binary", build->object->name);
}
