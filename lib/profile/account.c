/* The account of what a profile lacks. */
#include "lib/profile/account.h"

/* Past this many, further binaries share one row, so that memory stays flat. */
#define BINARIES_MAX 16384

enum unnamed_cause { UNMAPPED, NO_FILE, NO_SYMBOL, NO_KERNEL_SYMBOL, NO_JIT_NAME };

static const struct {
	const char *name, *cure;
} unnamed_causes[] = {
	[UNMAPPED] = { "unmapped", "no code was mapped there, as after lost events or in a guest" },
	[NO_FILE] = { "no-file", "give the recorded build with --symfs or --buildid-dir to "
				 "whatever names the recording" },
	[NO_SYMBOL] = { "no-symbol", "install its debug package, or give its debug file with "
				     "--debug-dir" },
	[NO_KERNEL_SYMBOL] = { "no-kernel-symbol", "give --kallsyms or --vmlinux" },
	[NO_JIT_NAME] = { "no-jit-name", "have the runtime write a perf map or a jitdump, as in "
					 "tracepipe-runtimes(7)" },
};

static const char *const cut_cures[STACK_END_COUNT] = {
	[STACK_END_DUMP_TOO_SHORT] = "record with a larger --call-graph dwarf,SIZE (65528 at "
				     "most), or with --call-graph bpf",
	[STACK_END_NO_FILE] = "say where the file is with --symfs or --buildid-dir",
	[STACK_END_WRONG_BUILD] = "give the recorded build with --symfs or --buildid-dir",
	[STACK_END_NO_CFI] = "give its debug file with --debug-dir, or build it with "
			     "-fasynchronous-unwind-tables or frame pointers",
	[STACK_END_BAD_CFI] = "its unwind tables do not fit the stack: check the .cfi directives "
			      "of assembly code there",
	[STACK_END_MAX_STACK] = "raise --max-stack",
	[STACK_END_STACK_SWITCH] = "the runtime had left the callers on another stack, which a "
				   "dump does not hold; record with frame pointers (-g)",
	[STACK_END_BAD_ADDRESS] = "its unwind rules lead to no code: check the .cfi directives of "
				  "assembly code there",
};

void account_deinit(struct account *account)
{
	table_deinit(&account->causes);
	strings_deinit(&account->binaries);
	memo_deinit(&account->leaves);
	memo_deinit(&account->last_frames);
}

static uint32_t row_of(struct account *account, const struct object *object, enum gap_kind kind,
		       unsigned int cause)
{
	struct bytes name = bytes_of_string(object ? object->name : "");

	if (strings_count(&account->binaries) >= BINARIES_MAX &&
	    !strings_find(&account->binaries, name))
		name = bytes_of_string("others");

	struct gap_key key = { strings_intern(&account->binaries, name), kind, (uint16_t)cause };

	return table_intern(&account->causes, &key);
}

static enum unnamed_cause why_unnamed(const struct object *object, const struct names *names)
{
	if (!object || object->identity.kind == OBJECT_OTHER)
		return UNMAPPED;
	if (object->identity.kind == OBJECT_JIT)
		return NO_JIT_NAME;
	if (object->identity.kind == OBJECT_KERNEL || object->identity.kind == OBJECT_MODULE)
		return NO_KERNEL_SYMBOL;
	return names->has_vaddr ? NO_SYMBOL : NO_FILE;
}

/* What has not been through trace-symbolize is not counted: that has a warning of its own. */
static uint32_t unnamed_row(struct account *account, const struct model *model, frame_id leaf)
{
	uint32_t *known = memo_at(&account->leaves, model->epoch, leaf);

	if (likely(*known))
		return *known - 1;

	const struct names *names = &model_frame_location(model, leaf)->names;
	const struct object *object = model_frame_object(model, leaf);
	uint32_t row = names->level == NAMES_NONE || names->function ?
			       0 :
			       row_of(account, object, GAP_UNNAMED, why_unnamed(object, names));

	*known = 1 + row;
	return row;
}

static uint32_t cut_row(struct account *account, const struct model *model,
			const struct sample *sample)
{
	frame_id *last = memo_at(&account->last_frames, model->epoch, sample->stack);

	if (!*last)
		stack_for_each(id, model, sample->stack)
			*last = model_stack(model, id)->frame;
	return row_of(account, model_frame_object(model, *last), GAP_CUT, sample->stack_end);
}

static void add_amount(struct gap_amount *amount, uint64_t weight)
{
	amount->samples++;
	amount->weight += (double)weight;
}

static void add_to_row(struct account *account, uint32_t row, uint64_t weight)
{
	struct gap *gap = &account->causes.rows[row];

	add_amount(&gap->amount, weight);
	add_amount(&account->of_kind[gap->key.kind], weight);
}

void account_add(struct account *account, const struct model *model, const struct sample *sample,
		 uint64_t weight)
{
	frame_id leaf = sample_leaf(model, sample);
	uint32_t unnamed = unnamed_row(account, model, leaf);

	add_amount(&account->all, weight);
	if (unlikely(unnamed))
		add_to_row(account, unnamed, weight);
	if (unlikely(stack_end_is_cut(sample->stack_end)))
		add_to_row(account, cut_row(account, model, sample), weight);
}

static int by_falling_weight(const void *left, const void *right, void *account)
{
	const struct gap *a = left, *b = right;

	return compare(b->amount.weight, a->amount.weight)		      ?:
		       strcmp(gap_binary(account, a), gap_binary(account, b)) ?:
		       compare(a->key.kind, b->key.kind)		      ?:
		       compare(a->key.cause, b->key.cause);
}

void account_sort(struct account *account)
{
	if (account->causes.count)
		qsort_r(account->causes.rows + 1, account->causes.count, sizeof(struct gap),
			by_falling_weight, account);
}

const char *gap_cause_name(const struct gap *gap)
{
	return gap->key.kind == GAP_CUT ? stack_end_name(gap->key.cause) :
					  unnamed_causes[gap->key.cause].name;
}

bool gap_lacks_file(const struct gap *gap)
{
	if (gap->key.kind == GAP_UNNAMED)
		return gap->key.cause == NO_FILE;
	return gap->key.cause == STACK_END_NO_FILE || gap->key.cause == STACK_END_WRONG_BUILD;
}

const char *gap_cure_of_cut(enum stack_end end)
{
	return end < STACK_END_COUNT ? cut_cures[end] : NULL;
}

const char *gap_cure(const struct gap *gap)
{
	if (gap->key.kind == GAP_UNNAMED)
		return unnamed_causes[gap->key.cause].cure;
	if (!gap->key.binary && gap->key.cause == STACK_END_NO_FILE)
		return unnamed_causes[UNMAPPED].cure;
	return gap_cure_of_cut(gap->key.cause) ?: "a later release of tracepipe knows this cause";
}
