/*
 * The tree of a filter expression, and its parser.
 *
 *	any     = all { "||" all }
 *	all     = unary { "&&" unary }
 *	unary   = "!" unary | "(" any ")" | test
 *	test    = field [ "&" mask ] [ operator value | "in" "(" value { "," value } ")" ]
 */
#pragma once

#include "lib/base/buffer.h"
#include "lib/filter/literal.h"

enum relation {
	RELATION_EQUAL, /* to any of the values */
	RELATION_LESS,
	RELATION_AT_MOST,
	RELATION_GREATER,
	RELATION_AT_LEAST,
	RELATION_GLOB,
	RELATION_REGEX,
};

struct test {
	struct field field;
	uint64_t mask; /* all ones if there is none */
	enum relation relation;
	bool negated; /* != and !~ */
	VECTOR(struct literal) values;
	bool takes_numbers; /* each of the values is one */
	regex_t *regex;
};

enum node_kind { NODE_ALL, NODE_ANY, NODE_NOT, NODE_TEST };

struct node {
	enum node_kind kind;
	VECTOR(struct node *) operands;
	struct test test;
	size_t number; /* of a test, for whoever evaluates it */
};

void node_destroy(struct node *node);

/* An expression as it was typed, and after an error, the part of it that is wrong. */
struct syntax_source {
	struct bytes text;
	size_t fault;
};

/* Either parser sets `root`, which is for node_destroy() even after an error. */
MUST_CHECK struct error *syntax_parse(struct syntax_source *source, struct node **root);

/* The test that a field is, or if `negated` is not, one of the items between commas or lines. */
MUST_CHECK struct error *syntax_parse_list(const char *field, struct bytes list, bool negated,
					   struct node **root);

/* Appends the line of the fault, and a line with a caret under it. Both count from 1. */
void syntax_show_fault(const struct syntax_source *source, size_t *line, size_t *column,
		       struct buffer *out);
