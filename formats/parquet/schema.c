/* The description of a Parquet table. */
#include "formats/parquet/schema.h"

enum { TYPE_INT32 = 1, TYPE_INT64 = 2, TYPE_BYTE_ARRAY = 6 };
enum { CONVERTED_UTF8 = 0, CONVERTED_MAP = 1, CONVERTED_LIST = 3, CONVERTED_MICROS = 10 };
enum { LOGICAL_STRING = 1, LOGICAL_MAP = 2, LOGICAL_LIST = 3, LOGICAL_TIMESTAMP = 8 };

/* Old readers go by the converted type, and new ones by the logical type, where there is one. */
static const struct {
	unsigned int type, logical, converted;
} kinds[] = {
	[PARQUET_INT32] = { TYPE_INT32 },
	[PARQUET_INT64] = { TYPE_INT64 },
	[PARQUET_TIMESTAMP] = { TYPE_INT64, LOGICAL_TIMESTAMP, CONVERTED_MICROS },
	[PARQUET_STRING] = { TYPE_BYTE_ARRAY, LOGICAL_STRING, CONVERTED_UTF8 },
	[PARQUET_MAP] = { 0, LOGICAL_MAP, CONVERTED_MAP },
	[PARQUET_LIST] = { 0, LOGICAL_LIST, CONVERTED_LIST },
};

unsigned int parquet_type_of(enum parquet_kind kind)
{
	return kinds[kind].type;
}

/* Takes the next node, with all that is under it. `column` has what its parents give it. */
static void find_columns(struct parquet_schema *schema, struct parquet_column column, bool is_root)
{
	const struct parquet_node *node = &schema->nodes[schema->node_count++];

	assert(column.depth < PARQUET_DEPTH_MAX);
	assert(!column.may_be_absent || node->repetition == PARQUET_REQUIRED);
	if (!is_root)
		column.path[column.depth++] = node->name;
	column.kind = node->kind;
	column.repeats |= node->repetition == PARQUET_REPEATED;
	column.may_be_absent |= node->repetition != PARQUET_REQUIRED;
	if (!node->children)
		vector_push(&schema->columns, column);
	for (unsigned int i = 0; i < node->children; i++)
		find_columns(schema, column, false);
}

void parquet_schema_init(struct parquet_schema *schema, const struct parquet_node *nodes)
{
	*schema = (struct parquet_schema){ nodes };
	find_columns(schema, (struct parquet_column){}, true);
}

void parquet_schema_deinit(struct parquet_schema *schema)
{
	vector_deinit(&schema->columns);
}

static void put_logical_type(struct thrift *element, enum parquet_kind kind)
{
	struct thrift choice = thrift_struct(element, 10);
	struct thrift type = thrift_struct(&choice, kinds[kind].logical);

	if (kind == PARQUET_TIMESTAMP) {
		thrift_field(&type, 1, THRIFT_TRUE); /* isAdjustedToUTC */

		struct thrift unit = thrift_struct(&type, 2);

		thrift_empty_struct(&unit, 2); /* MICROS */
		thrift_end(&unit);
	}
	thrift_end(&type);
	thrift_end(&choice);
}

void parquet_schema_put(const struct parquet_schema *schema, struct buffer *out)
{
	for (size_t i = 0; i < schema->node_count; i++) {
		const struct parquet_node *node = &schema->nodes[i];
		struct thrift element = { out };

		if (!node->children)
			thrift_i32(&element, 1, kinds[node->kind].type);
		if (i)
			thrift_i32(&element, 3, node->repetition);
		thrift_binary(&element, 4, bytes_of_string(node->name));
		if (node->children)
			thrift_i32(&element, 5, node->children);
		if (kinds[node->kind].logical) {
			thrift_i32(&element, 6, kinds[node->kind].converted);
			put_logical_type(&element, node->kind);
		}
		thrift_end(&element);
	}
}
