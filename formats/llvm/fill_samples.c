/*
 * A profile from plain samples. They tell where time went, which is taken for how often code ran,
 * as it roughly is. A stack tells who called the sampled function, but not how often.
 */
#include <inttypes.h>

#include "formats/llvm/fill.h"

/* The samples at one offset, in all recordings. */
struct hits {
	uint64_t offset;
	location_id location;
	uint64_t count;
};

/* Of the lines of a function's own body, and of those inlined into it. */
struct function_counts {
	uint64_t samples;
	uint64_t line_sum, lines;
};

struct sample_filler {
	struct llvm_profile *profile;
	struct chosen_build *build;
	const struct model *kept;
	struct binary_names names;
	TABLE(struct hits) hits;
	MEMO(struct function_counts) functions; /* by body */
	MEMO(uint64_t) calls; /* by line */
};

static void sample_filler_deinit(struct sample_filler *filler)
{
	vector_deinit(&filler->names.frames);
	table_deinit(&filler->hits);
	memo_deinit(&filler->functions);
	memo_deinit(&filler->calls);
}

static void frames_from_scopes(const struct model *kept, const struct location *location,
			       struct debug_frames *frames)
{
	size_t depth = 0;

	for (scope_id id = location->names.scope; id; id = model_scope(kept, id)->caller)
		depth++;
	vector_reserve(frames, depth);
	frames->count = depth;
	for (scope_id id = location->names.scope; id; id = model_scope(kept, id)->caller) {
		const struct scope *scope = model_scope(kept, id);
		string_id shown = scope->caller ? scope->name : location_symbol(kept, location);

		frames->items[--depth] = (struct debug_frame){
			.name = model_text(kept, scope->linkage ? scope->linkage : shown),
			.line = scope->line,
			.discriminator = scope->discriminator,
			.first_line = scope->first_line,
		};
	}
}

/* Streams of earlier releases have lines without first lines. */
static bool has_own_lines(const struct model *kept, const struct location *location)
{
	return model_scope(kept, location->names.scope)->first_line;
}

/* Fills filler.names.frames. */
static void describe(struct sample_filler *filler, location_id id)
{
	const struct location *location = model_location(filler->kept, id);
	struct binary *binary = filler->build->binary;

	if (has_own_lines(filler->kept, location) || !binary || binary->status != BINARY_FOUND)
		frames_from_scopes(filler->kept, location, &filler->names.frames);
	else
		binary_name(binary, location->key.offset, true, &filler->names);
}

/* A stream that has been named needs no binary, even if some of its code has no lines. */
static struct error *gather_hits(struct sample_filler *filler)
{
	const struct code_counts *counts = filler->build->counts;
	bool lacks_names = false, has_lines = false;

	for (uint32_t row = 1; row <= counts->edges.count; row++) {
		const struct edge *edge = &counts->edges.rows[row];
		const struct location *location = model_location(filler->kept, edge->key.from);

		if (edge->key.kind != EDGE_HIT || !chosen_build_holds(filler->build, location))
			continue;

		uint32_t place = table_intern(&filler->hits, &location->key.offset);
		struct hits *hits = &filler->hits.rows[place];

		if (!hits->location || has_own_lines(filler->kept, location))
			hits->location = edge->key.from;
		hits->count += edge->count;
		lacks_names |= location->names.level < NAMES_FULL;
		has_lines |= has_own_lines(filler->kept, location);
	}
	return lacks_names || !has_lines ? chosen_build_open(filler->build) : NULL;
}

static void count_lines(struct sample_filler *filler)
{
	struct debug_frames *frames = &filler->names.frames;
	uint64_t all = 0, left_out = 0;

	for (uint32_t row = 1; row <= filler->hits.count; row++) {
		const struct hits *hits = &filler->hits.rows[row];

		describe(filler, hits->location);

		body_id body = llvm_profile_function(filler->profile, frames);

		all += hits->count;
		left_out += body ? 0 : hits->count;
		memo_at(&filler->functions, 0, body)->samples += hits->count;
		llvm_profile_count(filler->profile, frames, hits->count);
	}
	if (left_out < all && left_out > all / 10)
		notices_raise(&filler->build->counts->archive->live->notices, NOTICE_WARNING,
			      "--to llvm",
			      "%" PRIu64 " of %" PRIu64
			      " samples were left out, since their code has "
			      "no debug information",
			      left_out, all);
}

/* A function is taken to be called as often as its average line ran. */
static void estimate_entries(struct sample_filler *filler)
{
	struct llvm_profile *profile = filler->profile;

	for (line_id id = 1; id <= profile->lines.count; id++) {
		const struct llvm_line *line = &profile->lines.rows[id];
		body_id body = line->key.body;

		while (profile->bodies.rows[body].key.inlined_at)
			body = profile->lines.rows[profile->bodies.rows[body].key.inlined_at]
				       .key.body;

		struct function_counts *function = memo_at(&filler->functions, 0, body);

		function->line_sum += line->count;
		function->lines += line->has_count;
		profile->bodies.rows[body].entries = function->line_sum / max(function->lines, 1);
	}
}

/* Each caller gets its share of the callee's entries, and its line ran at least that often. */
static void share_entries(struct sample_filler *filler)
{
	struct llvm_profile *profile = filler->profile;

	for (uint32_t row = 1; row <= profile->calls.count; row++) {
		struct llvm_call *call = &profile->calls.rows[row];
		struct llvm_line *line = &profile->lines.rows[call->key.line];
		uint64_t samples = memo_at(&filler->functions, 0, call->key.callee)->samples;
		double share = (double)call->count / (double)max(samples, call->count);
		uint64_t *sum = memo_at(&filler->calls, 0, call->key.line);

		call->count =
			(uint64_t)(share * (double)profile->bodies.rows[call->key.callee].entries);
		call->count += !call->count;
		*sum += call->count;
		line->count = max(line->count, *sum);
	}
}

static void add_calls(struct sample_filler *filler)
{
	const struct code_counts *counts = filler->build->counts;

	for (uint32_t row = 1; row <= counts->edges.count; row++) {
		const struct edge *edge = &counts->edges.rows[row];

		if (edge->key.kind != EDGE_SAMPLED_CALL ||
		    !chosen_build_holds(filler->build,
					model_location(filler->kept, edge->key.from)) ||
		    !chosen_build_holds(filler->build, model_location(filler->kept, edge->key.to)))
			continue;
		describe(filler, edge->key.to);

		body_id callee = llvm_profile_function(filler->profile, &filler->names.frames);

		describe(filler, edge->key.from);

		line_id line = callee ? llvm_profile_line(filler->profile, &filler->names.frames) :
					0;

		if (line)
			llvm_profile_add_call(filler->profile, line, callee, edge->count);
	}
}

struct error *llvm_fill_from_samples(struct llvm_profile *profile, struct chosen_build *build)
{
	CLEANUP(sample_filler_deinit)
	struct sample_filler filler = { .profile = profile,
					.build = build,
					.kept = &build->counts->archive->kept };

	TRY(gather_hits(&filler));
	count_lines(&filler);
	estimate_entries(&filler);
	add_calls(&filler);
	share_entries(&filler);
	return NULL;
}
