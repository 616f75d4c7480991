/* Compares recorded call chains with what .eh_frame says of the functions in them. */
#include "lib/unwind/chain_check.h"

#include "lib/model/stack.h"
#include "lib/unwind/rule.h"

/* This many samples are judged in a row, then every second one of as many, and so on. */
#define JUDGED_IN_A_ROW 64

#define SAMPLES_MIN 20
#define PERCENT_TO_TELL 25
#define CULPRITS_TOLD 3

/* What the function at an address does with the frame pointer. */
enum habit {
	UNSEEN,
	NO_CODE, /* what a broken chain goes on with, or the end of a chain */
	NOT_KNOWN, /* the code is in no file that was found */
	NO_TABLE,
	KEEPS_POINTER,
	HAS_NO_FRAME, /* a prologue, or a leaf, which needs none in any build */
	OMITS_POINTER,
};

struct link {
	const struct object *object;
	struct binary *binary;
	enum habit habit;
};

void chain_check_deinit(struct chain_check *check)
{
	memo_deinit(&check->habits);
	strings_deinit(&check->names);
	table_deinit(&check->culprits);
}

static enum habit habit_of_rule(const struct rule *rule, const struct arch *arch)
{
	const struct saved_register *fp = rule_slot(rule, arch->fp);
	const struct saved_register *pc = rule_slot(rule, rule->return_register);

	if (rule->method != RULE_PLAIN || rule->cfa_register == arch->fp)
		return KEEPS_POINTER;
	/* On arm64 the table counts from the stack pointer all the same. */
	if (arch->frames->record == FRAME_RECORD_ANYWHERE)
		return !pc						? HAS_NO_FRAME :
		       fp && fp->offset + arch->word_size == pc->offset ? KEEPS_POINTER :
									  OMITS_POINTER;
	return rule->cfa_offset == arch->word_size * (fp ? 2 : 1) ? HAS_NO_FRAME : OMITS_POINTER;
}

static enum habit habit_at(struct binary *binary, uint64_t offset)
{
	const struct arch *arch = binary->arch;
	uint64_t vaddr;

	if (binary->status != BINARY_FOUND || !arch || !arch->frames->record ||
	    !binary_vaddr(binary, offset, &vaddr))
		return NOT_KNOWN;

	AUTO_FREE Dwarf_Frame *row = binary_eh_frame_row(binary, vaddr);

	if (!row)
		return binary_go_table(binary) ? KEEPS_POINTER : NO_TABLE;

	struct rule rule = rule_reduce(row, arch);

	return habit_of_rule(&rule, arch);
}

static struct link link_of(struct chain_check *check, stack_id stack)
{
	const struct model *model = check->binaries->model;
	frame_id frame = model_stack(model, stack)->frame;
	const struct object *object = model_frame_object(model, frame);

	if (!object || object->identity.kind == OBJECT_OTHER)
		return (struct link){ .habit = NO_CODE };

	struct binary *binary = binaries_try(check->binaries, object);
	uint8_t *habit = memo_at(&check->habits, model->epoch, model_frame(model, frame)->location);

	if (*habit == UNSEEN)
		*habit = habit_at(binary, model_frame_location(model, frame)->key.offset);
	return (struct link){ object, binary, *habit };
}

/* These call main() and the first function of each thread, and what comes after is not missed. */
static bool may_start_threads(const struct link *link)
{
	static const char *const libraries[] = { "libc.so",   "libc-",	"libpthread", "ld-musl",
						 "libstdc++", "libc++", "libgomp" };
	const char *name = object_basename(link->object);
	GElf_Phdr unused;

	for (size_t i = 0; i < ARRAY_SIZE(libraries); i++)
		if (bytes_start_with(bytes_of_string(name), libraries[i]))
			return true;
	/* A static program has its own copy of them. */
	return !strstr(name, ".so") && !elf_file_segment(link->binary->file, PT_INTERP, &unused);
}

/*
 * A leaf with no frame loses just its caller, and that happens in any build. It counts only if the
 * chain then ends, or goes on in another binary, which shows that the callers keep no pointer
 * either.
 */
static bool breaks_chain(const struct link *link, const struct link *caller, bool is_leaf)
{
	if (link->habit == NO_TABLE)
		return is_leaf && caller->habit == NO_CODE;
	if (link->habit == HAS_NO_FRAME && is_leaf)
		return caller->habit == NO_CODE ||
		       (caller->habit == KEEPS_POINTER && caller->object != link->object);
	return link->habit >= HAS_NO_FRAME && (is_leaf || !may_start_threads(link));
}

/* The binary in which a chain of user frames first loses a caller, or NULL. */
static const struct object *find_culprit(struct chain_check *check, stack_id stack)
{
	struct link link = link_of(check, stack);

	for (bool is_leaf = true; link.habit != NO_CODE; is_leaf = false) {
		stack = model_stack(check->binaries->model, stack)->caller;

		struct link caller = link_of(check, stack);

		if (breaks_chain(&link, &caller, is_leaf))
			return link.object;
		link = caller;
	}
	return NULL;
}

void chain_check_judge(struct chain_check *check, const struct sample *sample)
{
	const struct model *model = check->binaries->model;
	uint64_t weight = check->seen - check->judged;

	check->judged = check->seen;
	check->next = check->seen + 1 + check->seen / JUDGED_IN_A_ROW;
	stack_for_each(id, model, sample->stack) {
		const struct frame *frame = model_frame(model, model_stack(model, id)->frame);

		check->sees_unnamed |= !model_location(model, frame->location)->names.level;
		if (frame->mode != MODE_USER)
			continue;

		const struct object *culprit = check->sees_unnamed &&
							       frame->origin == FRAME_RECORDED ?
						       find_culprit(check, id) :
						       NULL;

		if (culprit) {
			string_id name = strings_intern(&check->names,
							bytes_of_string(culprit->name));
			uint32_t row = table_intern(&check->culprits, &name);

			check->culprits.rows[row].samples += weight;
		}
		return;
	}
}

static int by_falling_samples(const void *left, const void *right)
{
	const struct culprit *a = left, *b = right;

	return compare(b->samples, a->samples) ?: compare(a->name, b->name);
}

void chain_check_tell(struct chain_check *check)
{
	AUTO_BUFFER struct buffer names = {};
	struct culprit *rows = check->culprits.rows;
	uint64_t broken = 0;

	for (uint32_t row = 1; row <= check->culprits.count; row++)
		broken += rows[row].samples;
	if (check->judged < SAMPLES_MIN || 100 * broken < PERCENT_TO_TELL * check->judged)
		return;
	qsort(rows + 1, check->culprits.count, sizeof(*rows), by_falling_samples);
	for (uint32_t row = 1; row <= min(check->culprits.count, CULPRITS_TOLD); row++) {
		if (row > 1 && 20 * rows[row].samples < broken)
			break;
		buffer_put_string(&names, row > 1 ? ", " : "");
		buffer_put_string(&names, strings_text(&check->names, rows[row].name));
	}
	notices_raise(
		&check->binaries->model->notices, NOTICE_WARNING, "call chains",
		"about %u%% lack callers, as there are no frame pointers in %.*s; record with "
		"--call-graph dwarf, or build with -fno-omit-frame-pointer",
		(unsigned int)(100 * broken / check->judged), BYTES_ARG(buffer_view(&names)));
}
