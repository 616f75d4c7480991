/* Parses filter expressions, by recursive descent. */
#include "lib/filter/syntax.h"

#include "lib/base/text.h"
#include "lib/filter/token.h"

#define NESTING_MAX 200

struct parser {
	struct token token;
	unsigned int nesting;
};

static const struct comparison {
	enum token_kind token;
	enum relation relation;
	bool negated;
} comparisons[] = {
	{ TOKEN_EQUAL, RELATION_EQUAL },     { TOKEN_UNEQUAL, RELATION_EQUAL, true },
	{ TOKEN_LESS, RELATION_LESS },	     { TOKEN_AT_MOST, RELATION_AT_MOST },
	{ TOKEN_GREATER, RELATION_GREATER }, { TOKEN_AT_LEAST, RELATION_AT_LEAST },
	{ TOKEN_GLOB, RELATION_GLOB },	     { TOKEN_NOT_GLOB, RELATION_GLOB, true },
	{ TOKEN_REGEX, RELATION_REGEX },
};

static struct node *node_create(enum node_kind kind)
{
	struct node *node = xnew(struct node);

	node->kind = kind;
	node->test = (struct test){ .mask = UINT64_MAX, .takes_numbers = true };
	return node;
}

/* Where the next operand of a node goes. */
static struct node **node_add_operand(struct node *node)
{
	vector_push(&node->operands, NULL);
	return &vector_last(&node->operands);
}

static void clear_values(struct test *test)
{
	vector_for_each(value, &test->values)
		free(value->text);
	vector_deinit(&test->values);
	test->takes_numbers = true;
}

void node_destroy(struct node *node)
{
	if (!node)
		return;
	vector_for_each(operand, &node->operands)
		node_destroy(*operand);
	vector_deinit(&node->operands);
	clear_values(&node->test);
	pattern_destroy(node->test.regex);
	field_deinit(&node->test.field);
	free(node);
}

static struct error *expected(struct token *token, const char *what)
{
	if (token->kind == TOKEN_END)
		return error_new("expected %s, but the expression ends", what);
	return error_new("expected %s, not '%s'", what, buffer_string(&token->value));
}

static struct error *skip(struct token *token, enum token_kind kind, const char *what)
{
	return token->kind == kind ? token_next(token) : expected(token, what);
}

static bool is_in(struct token *token)
{
	return token->kind == TOKEN_WORD && !strcmp(buffer_string(&token->value), "in");
}

static const struct comparison *comparison_at(const struct token *token)
{
	for (size_t i = 0; i < ARRAY_SIZE(comparisons); i++)
		if (comparisons[i].token == token->kind)
			return &comparisons[i];
	return NULL;
}

static struct error *add_value(struct test *test, struct bytes text)
{
	vector_push(&test->values, (struct literal){});

	struct literal *value = &vector_last(&test->values);

	if (test->relation >= RELATION_GLOB) {
		value->text = bytes_to_string(text);
		test->takes_numbers = false;
		return test->relation == RELATION_REGEX ?
			       pattern_compile(value->text, &test->regex) :
			       NULL;
	}
	TRY(literal_parse(&test->field, text, value));
	test->takes_numbers &= value->is_number;
	if (test->relation != RELATION_EQUAL &&
	    (!value->is_number || number_compare(value->low, value->high)))
		return error_new("expected a number, not '%s'", value->text);
	return NULL;
}

static struct error *parse_value(struct token *token, struct test *test)
{
	if (token->kind != TOKEN_WORD && token->kind != TOKEN_STRING)
		return expected(token, "a value");
	TRY(add_value(test, buffer_view(&token->value)));
	return token_next(token);
}

static struct error *parse_list(struct token *token, struct test *test)
{
	TRY(token_next(token));
	if (token->kind != TOKEN_OPEN)
		return expected(token, "'('");
	do {
		TRY(token_next(token));
		TRY(parse_value(token, test));
	} while (token->kind == TOKEN_COMMA);
	return skip(token, TOKEN_CLOSE, "',' or ')'");
}

static struct error *parse_comparison(struct token *token, struct test *test)
{
	const struct comparison *comparison = comparison_at(token);
	bool is_text = form_is_text(test->field.kind->form);

	clear_values(test);
	test->relation = comparison ? comparison->relation : RELATION_EQUAL;
	test->negated = comparison && comparison->negated;
	if (!comparison)
		return is_in(token) ? parse_list(token, test) :
				      expected(token, "an operator, such as == or ~");
	if (test->relation >= RELATION_GLOB && !is_text &&
	    (!field_is_payload(&test->field) || test->mask != UINT64_MAX))
		return error_new("%s is a number, and patterns match only text", test->field.name);
	if (test->relation > RELATION_EQUAL && test->relation < RELATION_GLOB && is_text)
		return error_new("%s is text, so it takes ==, !=, ~, =~ or in", test->field.name);
	TRY(token_next(token));
	return parse_value(token, test);
}

/* Bits between bars, perhaps in parentheses. Alone, a mask tests for any of them. */
static struct error *parse_mask(struct token *token, struct test *test)
{
	if (form_is_text(test->field.kind->form))
		return error_new("%s is text, and has no bits to test", test->field.name);
	TRY(token_next(token));

	bool enclosed = token->kind == TOKEN_OPEN;

	test->mask = 0;
	test->relation = RELATION_AT_LEAST; /* which takes only single numbers */
	do {
		if (enclosed || test->values.count)
			TRY(token_next(token));
		TRY(parse_value(token, test));
		test->mask |= vector_last(&test->values).low.bits;
	} while (token->kind == TOKEN_BIT_OR);
	clear_values(test);
	test->relation = RELATION_EQUAL;
	test->negated = true;
	vector_push(&test->values, (struct literal){ .is_number = true });
	return enclosed ? skip(token, TOKEN_CLOSE, "')'") : NULL;
}

/* Whether a test is a mask that nothing has been compared with yet. */
static bool is_bare_mask(const struct test *test)
{
	return test->values.count == 1 && !test->values.items[0].text;
}

static struct error *parse_test(struct token *token, struct test *test)
{
	if (token->kind != TOKEN_WORD)
		return expected(token, "a field, such as comm");
	TRY(field_parse(&test->field, buffer_view(&token->value)));
	TRY(token_next(token));
	return token->kind == TOKEN_BIT_AND ? parse_mask(token, test) :
					      parse_comparison(token, test);
}

static struct error *parse_series(struct parser *parser, enum node_kind kind, struct node **node);

static struct error *parse_unary(struct parser *parser, struct node **node)
{
	struct token *token = &parser->token;

	if (++parser->nesting > NESTING_MAX)
		return error_new("nested more than %d deep", NESTING_MAX);
	if (token->kind == TOKEN_NOT) {
		*node = node_create(NODE_NOT);
		TRY(token_next(token));
		TRY(parse_unary(parser, node_add_operand(*node)));
	} else if (token->kind == TOKEN_OPEN) {
		TRY(token_next(token));
		TRY(parse_series(parser, NODE_ANY, node));
		TRY(skip(token, TOKEN_CLOSE, "'&&', '||' or ')'"));
	} else {
		*node = node_create(NODE_TEST);
		TRY(parse_test(token, &(*node)->test));
	}
	parser->nesting--;

	/* Both `flags & 6 == 2` and `(flags & 6) == 2` come here. */
	if (is_bare_mask(&(*node)->test) && (comparison_at(token) || is_in(token)))
		return parse_comparison(token, &(*node)->test);
	return NULL;
}

static struct error *parse_operand(struct parser *parser, enum node_kind kind, struct node **node)
{
	return kind == NODE_ANY ? parse_series(parser, NODE_ALL, node) : parse_unary(parser, node);
}

/* Operands between || or between &&. A single one needs no node above it. */
static struct error *parse_series(struct parser *parser, enum node_kind kind, struct node **node)
{
	enum token_kind separator = kind == NODE_ANY ? TOKEN_OR : TOKEN_AND;

	TRY(parse_operand(parser, kind, node));
	if (parser->token.kind != separator)
		return NULL;

	struct node *series = node_create(kind);

	*node_add_operand(series) = *node;
	*node = series;
	while (parser->token.kind == separator) {
		TRY(token_next(&parser->token));
		TRY(parse_operand(parser, kind, node_add_operand(series)));
	}
	return NULL;
}

static struct error *parse_all(struct parser *parser, struct node **root)
{
	TRY(token_next(&parser->token));
	TRY(parse_series(parser, NODE_ANY, root));
	return parser->token.kind == TOKEN_END ? NULL : expected(&parser->token, "'&&' or '||'");
}

struct error *syntax_parse(struct syntax_source *source, struct node **root)
{
	struct parser parser = { .token.text = source->text };

	*root = NULL;

	struct error *error = parse_all(&parser, root);

	source->fault = parser.token.start;
	buffer_deinit(&parser.token.value);
	return error;
}

struct error *syntax_parse_list(const char *field, struct bytes list, bool negated,
				struct node **root)
{
	AUTO_FREE char *items = bytes_to_string(list);
	struct node *node = node_create(NODE_TEST);

	*root = node;
	if (negated) {
		*root = node_create(NODE_NOT);
		*node_add_operand(*root) = node;
	}
	TRY(field_parse(&node->test.field, bytes_of_string(field)));
	for (char *rest = items; rest;) {
		struct bytes item = text_trim(bytes_of_string(strsep(&rest, ",\r\n")));

		if (item.size)
			TRY(add_value(&node->test, item));
	}
	return node->test.values.count ? NULL : error_new("the list is empty");
}

/* Tabs become spaces, so that the caret lines up. */
static void put_shown(struct bytes text, struct buffer *out)
{
	AUTO_BUFFER struct buffer plain = {};

	for (size_t i = 0; i < text.size; i++)
		buffer_put_byte(&plain, text.data[i] == '\t' ? ' ' : text.data[i]);
	text_escape(out, buffer_view(&plain), NULL);
}

void syntax_show_fault(const struct syntax_source *source, size_t *line, size_t *column,
		       struct buffer *out)
{
	const uint8_t *text = source->text.data;
	size_t start = 0, end = source->fault;

	*line = *column = 1;
	for (size_t at = 0; at < source->fault; at++) {
		if (text[at] == '\n') {
			++*line;
			start = at + 1;
		}
	}
	while (end < source->text.size && text[end] != '\n' && text[end] != '\r')
		end++;
	buffer_put_string(out, "  ");

	size_t shown = out->size;

	put_shown(bytes_of(text + start, source->fault - start), out);
	for (; shown < out->size; shown++)
		*column += (out->data[shown] & 0xc0) != 0x80;
	put_shown(bytes_of(text + source->fault, end - source->fault), out);
	buffer_printf(out, "\n  %*s\n", (int)*column, "^");
}
