/* Splits a filter expression into tokens. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"

enum token_kind {
	TOKEN_END,
	TOKEN_WORD,
	TOKEN_STRING,
	TOKEN_OPEN,
	TOKEN_CLOSE,
	TOKEN_COMMA,
	TOKEN_AND,
	TOKEN_OR,
	TOKEN_NOT,
	TOKEN_BIT_AND,
	TOKEN_BIT_OR,
	TOKEN_EQUAL,
	TOKEN_UNEQUAL,
	TOKEN_LESS,
	TOKEN_AT_MOST,
	TOKEN_GREATER,
	TOKEN_AT_LEAST,
	TOKEN_GLOB,
	TOKEN_NOT_GLOB,
	TOKEN_REGEX,
};

/* Set `text`, zero the rest, and call token_next() for the first. */
struct token {
	struct bytes text; /* the whole expression */
	enum token_kind kind;
	size_t start, end;
	struct buffer value; /* as typed; of a string, without quotes and escapes */
};

/* Moves on, past blanks and comments. After an error, `start` is where the fault is. */
MUST_CHECK struct error *token_next(struct token *token);
