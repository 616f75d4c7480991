/* Reads folded stacks. They are mostly sorted, so what a line shares with the last is skipped. */
#include "formats/folded/reader.h"

#include <ctype.h>
#include <inttypes.h>

#include "lib/base/text.h"

#define LINE_SIZE_MAX MIB(64)

struct level {
	size_t end; /* of the frame's name in the line */
	node_id node;
};

struct unfolder {
	struct calltree *tree;
	struct buffer last_stack;
	VECTOR(struct level) levels; /* of last_stack */
	uint64_t line_number;
	bool rounded;
};

/* Digits, perhaps with a fraction, which is rounded. */
static bool parse_weight(struct bytes text, uint64_t *weight, bool *rounded)
{
	size_t at = 0;

	for (*weight = 0; at < text.size && isdigit(text.data[at]); at++)
		if (__builtin_mul_overflow(*weight, 10, weight) ||
		    __builtin_add_overflow(*weight, text.data[at] - '0', weight))
			return false;
	if (!at || at == text.size || text.data[at] != '.')
		return at && at == text.size;
	if (++at < text.size)
		weight_add(weight, text.data[at] >= '5');
	for (; at < text.size && isdigit(text.data[at]); at++)
		*rounded |= text.data[at] != '0';
	return at == text.size;
}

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
	} while (start < stack.size);
	unfolder->last_stack.size = 0;
	buffer_put_bytes(&unfolder->last_stack, stack);
	buffer_reserve(&unfolder->last_stack, 1);
	return node;
}

/* False if the line is neither a stack, nor blank, nor a comment. */
static bool add_line(struct unfolder *unfolder, struct bytes line)
{
	bool was_indented = line.size && isblank(line.data[0]);

	line = text_trim(text_skip_bom(line));
	if (!line.size || (bytes_start_with(line, "# ") && !memchr(line.data, ';', line.size)))
		return true;

	size_t split = line.size;
	uint64_t weight;

	while (split && !isblank(line.data[split - 1]))
		split--;
	if (!parse_weight(bytes_of(line.data + split, line.size - split), &weight,
			  &unfolder->rounded))
		return line.data[0] == '#';
	/* A sample without frames is a blank and a weight. */
	if ((!split && !was_indented) || memchr(line.data, '\0', line.size))
		return false;
	calltree_add(unfolder->tree, find_node(unfolder, text_trim(bytes_of(line.data, split))),
		     weight);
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

static struct error *reject(const struct unfolder *unfolder, const struct source *source)
{
	struct bytes rest = source_window(source);

	if (unfolder->levels.count)
		return error_damaged(source->offset,
				     "line %" PRIu64 " does not end with a blank and a weight",
				     unfolder->line_number);
	if (bytes_start_with(rest, "\x1f\x8b"))
		return error_new("is not a recording, but gzip data; pipe it through zcat");
	if (bytes_start_with(rest, "\xff\xfe") || bytes_start_with(rest, "\xfe\xff"))
		return error_new("is UTF-16 text; pipe it through iconv -f UTF-16 -t UTF-8");
	return error_new("is not a recording, nor folded text: line %" PRIu64
			 " is not 'root;...;leaf WEIGHT'",
			 unfolder->line_number);
}

/* Widens the window to a whole line, and gives its size with the LF: 0 at the end. */
static struct error *need_line(struct source *source, size_t *size)
{
	for (*size = 0; *size < LINE_SIZE_MAX;) {
		TRY(source_need(source, *size + 1));

		struct bytes window = source_window(source);

		if (window.size == *size)
			break;

		const uint8_t *end = memchr(window.data + *size, '\n', window.size - *size);

		*size = end ? (size_t)(end - window.data) + 1 : window.size;
		if (end)
			break;
	}
	return NULL;
}

static struct error *read_lines(struct unfolder *unfolder, struct source *source)
{
	for (size_t size;; source_skip(source, size)) {
		TRY(need_line(source, &size));
		if (!size)
			return NULL;
		unfolder->line_number++;
		if (size >= LINE_SIZE_MAX || !add_lines(unfolder, bytes_of(source->at, size)))
			return reject(unfolder, source);
	}
}

struct error *folded_read(struct calltree *tree, struct source *source, bool *rounded)
{
	struct unfolder unfolder = { .tree = tree };
	struct error *error = read_lines(&unfolder, source);

	*rounded = unfolder.rounded;
	buffer_deinit(&unfolder.last_stack);
	vector_deinit(&unfolder.levels);
	return error;
}
