/* Finds what the text of a stack shares with the one before, many bytes at a time. */
#include "formats/script/tails.h"

#define STEP 64
#define PREFETCH_DISTANCE KIB(4)

/* A longer stack is read line by line, where its depth is checked. */
#define TEXT_SIZE_MAX MIB(1)

typedef uint8_t lanes __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint64_t halves __attribute__((vector_size(16)));

void stack_tails_deinit(struct stack_tails *tails)
{
	buffer_deinit(&tails->text);
	vector_deinit(&tails->all);
}

static lanes load(const uint8_t *at)
{
	return *(const lanes *)at;
}

static bool has_any(halves bits)
{
	return bits[0] | bits[1];
}

static halves stack_ends_at(const uint8_t *at)
{
	return (halves)((load(at) == '\n') & ~(load(at + 1) == '\t'));
}

static bool starts_with_blank_line(struct bytes text)
{
	return bytes_start_with(text, "\n") || bytes_start_with(text, "\r\n");
}

/* Up to the first line that has no tab. 0 unless that is blank, since the stack may go on. */
static size_t measure_stack(struct bytes window)
{
	size_t size = min(window.size, TEXT_SIZE_MAX), at = 0;
	const uint8_t *text = window.data;

	if (!size || text[0] != '\t')
		return 0;
	for (; at + STEP < size; at += STEP) {
		const uint8_t *step = text + at;

		__builtin_prefetch(text + min(at + PREFETCH_DISTANCE, size));
		if (has_any(stack_ends_at(step) | stack_ends_at(step + 16) |
			    stack_ends_at(step + 32) | stack_ends_at(step + 48)))
			break;
	}
	for (const uint8_t *end; (end = memchr(text + at, '\n', size - 1 - at));) {
		at = (size_t)(end - text) + 1;
		if (text[at] != '\t')
			return starts_with_blank_line(bytes_of(text + at, size - at)) ? at : 0;
	}
	return 0;
}

static size_t count_shared_at_end(struct bytes a, struct bytes b)
{
	size_t most = min(a.size, b.size), shared = 0;

	for (; shared + 32 <= most; shared += 32) {
		const uint8_t *left = a.data + a.size - shared - 32;
		const uint8_t *right = b.data + b.size - shared - 32;

		if (has_any((halves)((load(left) ^ load(right)) |
				     (load(left + 16) ^ load(right + 16)))))
			break;
	}
	while (shared < most && a.data[a.size - shared - 1] == b.data[b.size - shared - 1])
		shared++;
	return shared;
}

void stack_tails_move_on(struct stack_tails *tails, struct bytes window)
{
	struct bytes text = bytes_of(window.data, measure_stack(window));
	size_t shared = count_shared_at_end(text, buffer_view(&tails->text));

	while (tails->all.count && vector_last(&tails->all).size > shared)
		tails->all.count--;
	tails->text.size = 0;
	buffer_put_bytes(&tails->text, text);
}
