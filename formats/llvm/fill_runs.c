/*
 * A profile from branches. Every byte of a function that ran is given the count of the runs that
 * cover it, which needs no disassembler: a line takes the highest count of its bytes, and that is
 * at the start of an instruction. Lines that never ran get a 0, which tells the compiler as much.
 */
#include <inttypes.h>

#include "formats/llvm/fill.h"

/* Where the count changes. A fall is a negative number, in two's complement. */
struct step {
	uint64_t offset, change;
};

struct run_filler {
	struct llvm_profile *profile;
	struct chosen_build *build;
	const struct model *kept;
	struct binary_names names;
	VECTOR(struct step) steps;
	uint64_t runs, impossible_runs;
};

static bool name_offset(struct run_filler *filler, uint64_t offset, bool with_lines)
{
	return binary_name(filler->build->binary, offset, with_lines, &filler->names) ==
	       BINARY_FOUND;
}

/* A run that goes backwards or leaves its function has a gap that the hardware did not tell of. */
static void add_run(struct run_filler *filler, const struct edge *edge, uint64_t start,
		    const struct location *last)
{
	const struct symbol *symbol = &filler->names.symbol;
	uint64_t end = last->key.offset + (edge->key.kind == EDGE_RUN);

	if (!name_offset(filler, start, false))
		return;
	filler->runs += edge->count;
	if (!chosen_build_holds(filler->build, last) || last->key.offset < start ||
	    end - symbol->start > symbol->size) {
		filler->impossible_runs += symbol->size ? edge->count : 0;
		return;
	}
	vector_push(&filler->steps, (struct step){ start, edge->count });
	vector_push(&filler->steps, (struct step){ end, -edge->count });
}

/*
 * A jump to the start of another function is a tail call. One to its own start is a loop,
 * but where branches have no kinds it could be recursion too.
 */
static void add_branch(struct run_filler *filler, const struct edge *edge,
		       const struct location *from, uint64_t to)
{
	const struct symbol *symbol = &filler->names.symbol;
	bool is_from_here = chosen_build_holds(filler->build, from);

	if (!name_offset(filler, to, false) || symbol->start != to || strstr(symbol->name, ".cold"))
		return;
	if (edge->key.kind == EDGE_JUMP && is_from_here && from->key.offset - to < symbol->size &&
	    filler->build->counts->has_traced_calls)
		return;
	name_offset(filler, to, true);

	body_id callee = llvm_profile_function(filler->profile, &filler->names.frames);

	if (!callee)
		return;
	filler->profile->bodies.rows[callee].entries += edge->count;
	if (!is_from_here || !name_offset(filler, from->key.offset, true))
		return;

	line_id line = llvm_profile_line(filler->profile, &filler->names.frames);

	if (line)
		llvm_profile_add_call(filler->profile, line, callee, edge->count);
}

static int by_offset(const void *a, const void *b)
{
	return compare(((const struct step *)a)->offset, ((const struct step *)b)->offset);
}

static void count_bytes(struct run_filler *filler)
{
	const struct step *steps = filler->steps.items;
	size_t next = 0;
	uint64_t count = 0;

	while (next < filler->steps.count) {
		/* What ends with the function before is no sign that this one ran. */
		if (steps[next].change > INT64_MAX ||
		    !name_offset(filler, steps[next].offset, false)) {
			count += steps[next++].change;
			continue;
		}

		uint64_t start = filler->names.symbol.start;
		uint64_t end = max(start + filler->names.symbol.size, steps[next].offset + 1);

		for (uint64_t offset = start; offset < end; offset++) {
			for (; next < filler->steps.count && steps[next].offset <= offset; next++)
				count += steps[next].change;
			if (name_offset(filler, offset, true))
				llvm_profile_count(filler->profile, &filler->names.frames, count);
		}
	}
}

struct error *llvm_fill_from_runs(struct llvm_profile *profile, struct chosen_build *build)
{
	const struct code_counts *counts = build->counts;
	struct run_filler filler = { profile, build, &counts->archive->kept };

	TRY(chosen_build_open(build));
	for (uint32_t row = 1; row <= counts->edges.count; row++) {
		const struct edge *edge = &counts->edges.rows[row];
		const struct location *from = model_location(filler.kept, edge->key.from);
		const struct location *to = model_location(filler.kept, edge->key.to);

		if (edge->key.kind >= EDGE_CALL && chosen_build_holds(build, to))
			add_branch(&filler, edge, from, to->key.offset);
		else if ((edge->key.kind == EDGE_RUN || edge->key.kind == EDGE_STOPPED_RUN) &&
			 chosen_build_holds(build, from))
			add_run(&filler, edge, from->key.offset, to);
	}
	vector_sort(&filler.steps, by_offset);
	count_bytes(&filler);
	if (filler.impossible_runs > filler.runs / 100)
		notices_raise(&counts->archive->live->notices, NOTICE_WARNING, "--to llvm",
			      "%" PRIu64 " of %" PRIu64
			      " runs between branches were left out, since "
			      "the code cannot run that way; were branches filtered?",
			      filler.impossible_runs, filler.runs);
	vector_deinit(&filler.names.frames);
	vector_deinit(&filler.steps);
	return NULL;
}
