/* Reads folded stacks. They are mostly sorted, so what a line shares with the last is skipped. */
#include "formats/folded/reader.h"

#include <ctype.h>
#include <inttypes.h>

#include "formats/folded/weight.h"
#include "formats/line.h"
#include "lib/base/text.h"

struct level {
	size_t end; /* of the frame's name in the line */
	node_id node;
};

struct held_line {
	size_t size; /* of its stack in unfolder.held_stacks, with the first number */
	struct folded_weight weight;
};

struct unfolder {
	struct calltree *tree;
	struct fractions fractions;
	struct buffer last_stack;
	VECTOR(struct level) levels; /* of last_stack */
	uint64_t line_number;
	uint64_t stacks, stacks_with_two_numbers;

	/* While all lines end with two numbers, the first may be a weight or a part of the name. */
	VECTOR(struct held_line) held;
	struct buffer held_stacks;
};

static void drop_unshared_levels(struct unfolder *unfolder, struct bytes stack)
{
	size_t start = 0, shared = 0;

	vector_for_each(level, &unfolder->levels) {
		if (level->end >= stack.size || stack.data[level->end] != ';' ||
		    memcmp(stack.data + start, unfolder->last_stack.data + start,
			   level->end - start) != 0)
			break;
		start = level->end;
		shared++;
	}
	unfolder->levels.count = shared;
}

static node_id find_node(struct unfolder *unfolder, struct bytes stack)
{
	struct calltree *tree = unfolder->tree;

	drop_unshared_levels(unfolder, stack);

	node_id node = unfolder->levels.count ? vector_last(&unfolder->levels).node : 0;
	size_t start = unfolder->levels.count ? vector_last(&unfolder->levels).end + 1 : 0;

	do {
		const uint8_t *semicolon = memchr(stack.data + start, ';', stack.size - start);
		size_t end = semicolon ? (size_t)(semicolon - stack.data) : stack.size;

		node = calltree_child(tree, node,
				      calltree_intern(tree,
						      bytes_of(stack.data + start, end - start)));
		vector_push(&unfolder->levels, (struct level){ end, node });
		start = end + 1;
	} while (start <= stack.size);
	unfolder->last_stack.size = 0;
	buffer_put_bytes(&unfolder->last_stack, stack);
	buffer_reserve(&unfolder->last_stack, 1);
	return node;
}

static struct bytes without_last_blanks(struct bytes text)
{
	while (text.size && isspace(text.data[text.size - 1]))
		text.size--;
	return text;
}

/* Takes a blank and a number off the end of a line that has no blanks there. */
static bool take_weight(struct bytes *line, struct folded_weight *weight)
{
	size_t split = line->size;

	while (split && !isblank(line->data[split - 1]))
		split--;
	if (!split ||
	    !folded_parse_weight(bytes_of(line->data + split, line->size - split), weight))
		return false;
	*line = without_last_blanks(bytes_of(line->data, split));
	return true;
}

static bool ends_with_weight(struct bytes line)
{
	struct folded_weight unused;

	return line.size && isdigit(line.data[line.size - 1]) && take_weight(&line, &unused);
}

/* One space belongs to the first name, as to a thread that is called " a". More is indentation. */
static void add_stack(struct unfolder *unfolder, struct bytes stack, struct folded_weight weight)
{
	if (stack.size < 2 || stack.data[0] != ' ' || isblank(stack.data[1]))
		stack = text_trim(stack);
	stack.size -= bytes_end_with(stack, ";"); /* it only marks the end of the last name */
	fractions_add(&unfolder->fractions, find_node(unfolder, stack), weight);
}

static void add_held_lines(struct unfolder *unfolder, bool have_two_weights)
{
	const uint8_t *at = unfolder->held_stacks.data;

	vector_for_each(line, &unfolder->held) {
		struct bytes stack = bytes_of(at, line->size);
		struct folded_weight before;

		if (have_two_weights)
			take_weight(&stack, &before);
		add_stack(unfolder, stack, line->weight);
		at += line->size;
	}
	unfolder->held.count = 0;
}

/* False if the line is neither a stack, nor blank, nor a comment. */
static bool add_line(struct unfolder *unfolder, struct bytes line)
{
	struct bytes stack = without_last_blanks(text_skip_bom(line));
	struct folded_weight weight;

	line = text_trim(stack);
	if (line.size && memchr(line.data, '\0', line.size))
		return false;
	if (!line.size || (bytes_start_with(line, "# ") && !memchr(line.data, ';', line.size)))
		return true;
	/* A sample without frames is a blank and a weight. */
	if (!take_weight(&stack, &weight))
		return line.data[0] == '#';
	unfolder->stacks_with_two_numbers += ends_with_weight(stack);
	if (++unfolder->stacks == unfolder->stacks_with_two_numbers) {
		vector_push(&unfolder->held, (struct held_line){ stack.size, weight });
		buffer_put_bytes(&unfolder->held_stacks, stack);
		return true;
	}
	add_held_lines(unfolder, false);
	add_stack(unfolder, stack, weight);
	return true;
}

/* A CR ends a line too, with an LF after it or not. */
static bool add_lines(struct unfolder *unfolder, struct bytes text)
{
	for (const uint8_t *end; (end = memchr(text.data, '\r', text.size));) {
		size_t size = (size_t)(end - text.data);

		if (!add_line(unfolder, bytes_of(text.data, size)))
			return false;
		text = bytes_of(end + 1, text.size - size - 1);
	}
	return add_line(unfolder, text);
}

static struct error *reject(const struct unfolder *unfolder, const struct source *source,
			    bool is_too_long)
{
	struct bytes rest = source_window(source);

	if (unfolder->stacks)
		return error_damaged(source->offset, "line %" PRIu64 " %s", unfolder->line_number,
				     is_too_long ? LINE_TOO_LONG :
						   "does not end with a blank and a weight");
	if (bytes_start_with(rest, "\x1f\x8b"))
		return error_new("is not a recording, but gzip data; pipe it through zcat");
	if (bytes_start_with(rest, "\xff\xfe") || bytes_start_with(rest, "\xfe\xff"))
		return error_new("is UTF-16 text; pipe it through iconv -f UTF-16 -t UTF-8");
	return error_new("is not a recording, nor folded text: line %" PRIu64 " %s",
			 unfolder->line_number,
			 is_too_long ? LINE_TOO_LONG : "is not 'root;...;leaf WEIGHT'");
}

static struct error *read_lines(struct unfolder *unfolder, struct source *source)
{
	for (struct bytes line;; source_skip(source, line.size)) {
		TRY(line_at(source, 0, &line));
		if (!line.size)
			return NULL;
		unfolder->line_number++;
		if (line_is_too_long(line) || !add_lines(unfolder, line))
			return reject(unfolder, source, line_is_too_long(line));
	}
}

/* Appends to a warning, since an input gets only one. */
static struct buffer *next_doubt(struct buffer *doubts)
{
	buffer_put_string(doubts, doubts->size ? "; " : "");
	return doubts;
}

/* A blank after a semicolon may be there for looks. It matters once it tells two names apart. */
static void doubt_leading_blanks(const struct strings *names, struct buffer *doubts)
{
	for (string_id id = 1; id <= strings_count(names); id++) {
		struct bytes name = strings_get(names, id);

		if (name.data[0] == ' ' && strings_find(names, text_trim(name))) {
			buffer_printf(next_doubt(doubts),
				      "'%.*s' and '%.*s' count as two names, since a blank at the "
				      "start of one is kept",
				      BYTES_ARG(name), BYTES_ARG(text_trim(name)));
			return;
		}
	}
}

/* One line alone is too little to go by. */
static void settle_two_numbers(struct unfolder *unfolder, struct buffer *doubts)
{
	bool have_two_weights = unfolder->held.count > 1;

	add_held_lines(unfolder, have_two_weights);
	if (have_two_weights)
		buffer_put_string(
			next_doubt(doubts),
			"every line ends with two numbers, which were taken for the weights "
			"before and after a change; only the second counts");
	else if (2 * unfolder->stacks_with_two_numbers > unfolder->stacks)
		buffer_printf(next_doubt(doubts),
			      "%" PRIu64 " of %" PRIu64 " lines end with two numbers; the first "
			      "could be a weight, but was taken for a part of the name",
			      unfolder->stacks_with_two_numbers, unfolder->stacks);
}

struct error *folded_read(struct calltree *tree, struct source *source, struct notices *notices,
			  const char *name)
{
	struct unfolder unfolder = { .tree = tree };
	AUTO_BUFFER struct buffer doubts = {};

	fractions_begin(&unfolder.fractions, tree);

	struct error *error = read_lines(&unfolder, source);

	settle_two_numbers(&unfolder, &doubts);
	doubt_leading_blanks(&tree->names, &doubts);
	if (fractions_end(&unfolder.fractions))
		buffer_put_string(next_doubt(&doubts), FRACTIONS_ROUNDED);
	if (doubts.size)
		notices_raise(notices, NOTICE_WARNING, name, "%s", buffer_string(&doubts));
	buffer_deinit(&unfolder.last_stack);
	vector_deinit(&unfolder.levels);
	vector_deinit(&unfolder.held);
	buffer_deinit(&unfolder.held_stacks);
	return error;
}
