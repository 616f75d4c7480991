/* How a probe gets at a value, as tracefs writes it: +8(-24(%bp)):s32. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"
#include "lib/base/strings.h"

#define FETCH_LOADS_MAX 8
#define FETCH_ITEMS_MAX 64

enum value_kind {
	VALUE_ANY, /* a cast that was left out */
	VALUE_UNSIGNED,
	VALUE_SIGNED,
	VALUE_HEX,
	VALUE_STRING,
};

struct value_type {
	enum value_kind kind;
	uint8_t size; /* in bytes; of a bit field, its container's; 0 leaves it open */
	uint8_t bit_width, bit_offset; /* of a bit field; else 0 */
	uint8_t items; /* of an array; else 0 */
	bool in_user; /* a kernel probe reads it from the memory of the process */
	bool implied; /* it comes from debug information, and not from a cast */
};

enum fetch_base {
	FETCH_REGISTER, /* `name` */
	FETCH_CONSTANT, /* `value` */
	FETCH_IN_FILE, /* the address at which the file's offset `value` is mapped */
	FETCH_SYMBOL, /* the address of `name` */
	FETCH_RETVAL,
	FETCH_COMM,
	FETCH_STACK, /* these two become registers once the architecture is known */
	FETCH_ARGUMENT, /* `value` counts from 1 */
};

/*
 * Starts with the base. Each load adds its offset and reads a pointer, but the last, which reads
 * the value itself. A string lies where the last load would read.
 */
struct fetch {
	enum fetch_base base;
	const char *name;
	uint64_t value;
	struct fetch_load {
		int64_t offset;
		bool in_user;
	} loads[FETCH_LOADS_MAX];
	uint8_t load_count;
	struct value_type type;
};

MUST_CHECK struct error *fetch_add_load(struct fetch *fetch, int64_t offset);

/* Parses all but the type, and moves `*at` past it. `arena` keeps the names. */
MUST_CHECK struct error *fetch_parse(const char **at, struct strings *arena, struct fetch *fetch);

/* The same for what follows the colon. */
MUST_CHECK struct error *value_type_parse(const char **at, struct value_type *type);

void fetch_print(const struct fetch *fetch, struct buffer *out);

/* With its colon, or nothing for VALUE_ANY. */
void value_type_print(const struct value_type *type, struct buffer *out);
