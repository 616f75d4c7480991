/*
 * Errors as values. A function that can fail returns NULL, or an error that the caller owns and
 * either passes up, perhaps with more context, or frees.
 */
#pragma once

#include <stdint.h>

#include "lib/base/compiler.h"

enum error_kind {
	ERROR_FAILED, /* bad usage, failed I/O, or input of the wrong kind */
	ERROR_DAMAGED, /* the input is a recording, but cut or damaged */
	ERROR_CUT, /* the same, where the user should hear that what came before can be salvaged */
};

struct error {
	enum error_kind kind;
	char *message; /* one line, with no full stop */
	const char *cause; /* the end of the message, without what error_wrap() put before it */
};

MUST_CHECK struct error *error_new(const char *format, ...) PRINTF_LIKE(1, 2);

/* The message ends with the text of the current errno. */
MUST_CHECK struct error *error_errno(const char *format, ...) PRINTF_LIKE(1, 2);

/* Damage at a byte offset of the input. */
MUST_CHECK struct error *error_damaged(uint64_t offset, const char *format, ...) PRINTF_LIKE(2, 3);
MUST_CHECK struct error *error_cut(uint64_t offset, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts context and a colon in front of the message. NULL stays NULL. */
MUST_CHECK struct error *error_wrap(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

void error_free(struct error *error);

/* Returns from the calling function if the call failed. */
#define TRY(call)                                \
	do {                                     \
		struct error *failure_ = (call); \
		if (unlikely(failure_))          \
			return failure_;         \
	} while (0)
