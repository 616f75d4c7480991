/* Splits a filter expression into tokens. */
#include "lib/filter/token.h"

#include <ctype.h>

#define NO_BREAK_SPACE "\xc2\xa0"

/* Longer spellings come before those that they start with. */
static const struct {
	const char *spelling;
	enum token_kind kind;
} marks[] = {
	{ "&&", TOKEN_AND },	 { "||", TOKEN_OR },	   { "==", TOKEN_EQUAL },
	{ "!=", TOKEN_UNEQUAL }, { "<=", TOKEN_AT_MOST },  { ">=", TOKEN_AT_LEAST },
	{ "=~", TOKEN_REGEX },	 { "!~", TOKEN_NOT_GLOB }, { "(", TOKEN_OPEN },
	{ ")", TOKEN_CLOSE },	 { ",", TOKEN_COMMA },	   { "!", TOKEN_NOT },
	{ "&", TOKEN_BIT_AND },	 { "|", TOKEN_BIT_OR },	   { "<", TOKEN_LESS },
	{ ">", TOKEN_GREATER },	 { "~", TOKEN_GLOB },
};

/* The curved ones are what text pasted from a document has. */
static const struct quotes {
	const char *open, *close;
} quotes[] = {
	{ "\"", "\"" },
	{ "'", "'" },
	{ "\u201c", "\u201d" },
	{ "\u2018", "\u2019" },
};

static struct bytes rest_of(const struct token *token)
{
	return bytes_of(token->text.data + token->end, token->text.size - token->end);
}

static bool take(struct token *token, const char *spelling)
{
	if (!bytes_start_with(rest_of(token), spelling))
		return false;
	token->end += strlen(spelling);
	return true;
}

static void skip_blanks(struct token *token)
{
	bool in_comment = false;

	while (token->end < token->text.size) {
		uint8_t byte = token->text.data[token->end];

		in_comment = byte == '#' || (in_comment && byte != '\n' && byte != '\r');
		if (in_comment || isspace(byte))
			token->end++;
		else if (!take(token, NO_BREAK_SPACE))
			break;
	}
}

/* A backslash escapes only the quote and itself, so that patterns keep theirs. */
static struct error *take_string(struct token *token, const char *close)
{
	token->kind = TOKEN_STRING;
	while (!take(token, close)) {
		struct bytes rest = rest_of(token);

		if (!rest.size || rest.data[0] == '\n' || !rest.data[0])
			return error_new("this string has no closing quote");
		if (rest.size > 1 && rest.data[0] == '\\' &&
		    (rest.data[1] == '\\' || rest.data[1] == (uint8_t)close[0]))
			token->end++;
		buffer_put_byte(&token->value, token->text.data[token->end++]);
	}
	return NULL;
}

static bool continues_word(struct bytes rest)
{
	return rest.size && rest.data[0] > ' ' && !strchr("()=!<>&|~,\"'#", rest.data[0]) &&
	       !bytes_start_with(rest, NO_BREAK_SPACE);
}

static struct error *take_word(struct token *token)
{
	token->kind = TOKEN_WORD;
	while (continues_word(rest_of(token)))
		buffer_put_byte(&token->value, token->text.data[token->end++]);
	if (token->value.size)
		return NULL;
	if (token->text.data[token->end] == '=')
		return error_new("'=' is not an operator; did you mean '=='?");
	return error_new("unexpected byte %#04x; an expression is UTF-8 text",
			 token->text.data[token->end]);
}

struct error *token_next(struct token *token)
{
	size_t previous_end = token->end;

	skip_blanks(token);
	token->start = token->end;
	token->value.size = 0;
	if (token->end == token->text.size) {
		/* What is missing at the end belongs after the last token, not the last comment. */
		token->kind = TOKEN_END;
		token->start = previous_end;
		return NULL;
	}
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		if (take(token, marks[i].spelling)) {
			token->kind = marks[i].kind;
			buffer_put_string(&token->value, marks[i].spelling);
			return NULL;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(quotes); i++)
		if (take(token, quotes[i].open))
			return take_string(token, quotes[i].close);
	return take_word(token);
}
