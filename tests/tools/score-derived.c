/*
 * Scores the rules that are derived from instructions against those of a binary's .eh_frame, which
 * the derivation never sees. It prints how many are right, wrong and missing, and how many count
 * from another register than the table does, and so cannot be judged. The check of where a rule
 * leads needs a stack, so it has no part in this.
 *
 * usage: score-derived BINARY named|stripped EVERY [verbose]
 *
 * It asks at every EVERYth instruction, and after it too if that is a call.
 */
#include <inttypes.h>
#include <stdio.h>

#include "lib/binary/ranges.h"
#include "lib/unwind/code/derive.h"
#include "lib/unwind/find.h"

enum verdict { RIGHT, WRONG, MISSING, UNJUDGED, VERDICTS };

struct scorer {
	struct binary *binary;
	bool is_stripped, is_verbose;
	unsigned long every, seen, counts[VERDICTS];
};

static enum verdict judge(const struct rule *truth, const struct rule *rule,
			  const struct arch *arch)
{
	const struct saved_register *true_pc = rule_slot(truth, truth->return_register);
	const struct saved_register *pc = rule_slot(rule, rule->return_register);
	const struct saved_register *true_fp = rule_slot(truth, arch->fp);

	if (rule->method != RULE_DERIVED)
		return rule->end == STACK_END_ROOT ? WRONG : MISSING;
	if (rule->cfa_register == truth->cfa_register) {
		if (rule->cfa_offset != truth->cfa_offset)
			return WRONG;
	} else if (rule->cfa_register != arch->fp || !true_fp) {
		return UNJUDGED;
	} else if (rule->cfa_offset != -true_fp->offset) {
		return WRONG; /* a frame pointer points at its own slot */
	}
	/* Near a prologue or an epilogue, both the link register and its slot are right. */
	if (!pc != !true_pc)
		return UNJUDGED;
	return !pc || pc->offset == true_pc->offset ? RIGHT : WRONG;
}

static void score_place(struct scorer *scorer, uint64_t pc, bool is_return)
{
	static const char *const names[] = { "right", "wrong", "missing", "unjudged" };
	AUTO_FREE Dwarf_Frame *row = binary_eh_frame_row(scorer->binary, pc - is_return);
	struct rule truth = row ? rule_reduce(row, scorer->binary->arch) : (struct rule){};
	struct code code = binary_code(scorer->binary, pc - is_return);
	struct rule rule = {};

	if (truth.method != RULE_PLAIN)
		return;
	if (scorer->is_stripped)
		code.function_start = code.function_end = 0;
	derive_rule(&code, pc, is_return, &rule);

	enum verdict verdict = judge(&truth, &rule, code.arch);

	scorer->counts[verdict]++;
	if (scorer->is_verbose && verdict != RIGHT)
		fprintf(stderr, "%s %" PRIx64 "%s: r%d%+d, derived r%d%+d\n", names[verdict], pc,
			is_return ? " after a call" : "", truth.cfa_register, truth.cfa_offset,
			rule.cfa_register, rule.cfa_offset);
}

static void score_function(struct scorer *scorer, const struct range *fde)
{
	struct code code = binary_code(scorer->binary, fde->start);
	struct instruction instruction;

	for (uint64_t pc = fde->start; pc < fde->end && code_decode(&code, pc, &instruction);
	     pc += instruction.size) {
		if (instruction.is_padding || scorer->seen++ % scorer->every)
			continue;
		score_place(scorer, pc, false);
		if (instruction.flow == FLOW_CALL)
			score_place(scorer, pc + instruction.size, true);
	}
}

int main(int argc, char **argv)
{
	struct search_paths paths = {};
	struct finder finder;
	struct scorer scorer = { .is_stripped = argc > 2 && !strcmp(argv[2], "stripped"),
				 .every = argc > 3 ? strtoul(argv[3], NULL, 10) : 0,
				 .is_verbose = argc > 4 };

	finder_init(&finder, &paths);
	if (!scorer.every || binary_open(&finder, BINARY_PROGRAM, argv[1], &scorer.binary) ||
	    !code_can_be_decoded(scorer.binary->arch)) {
		fprintf(stderr, "usage: score-derived BINARY named|stripped EVERY [verbose]\n");
		return 2;
	}
	vector_for_each(fde, binary_fdes(scorer.binary))
		score_function(&scorer, fde);
	printf("%lu %lu %lu %lu\n", scorer.counts[RIGHT], scorer.counts[WRONG],
	       scorer.counts[MISSING], scorer.counts[UNJUDGED]);
	binary_close(scorer.binary);
	finder_deinit(&finder);
	return 0;
}
