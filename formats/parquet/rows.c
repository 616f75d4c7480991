/* The table of samples. tracepipe-parquet(5) promises its names, its types and its hash. */
#include "formats/parquet/rows.h"

#include "lib/model/labels.h"

#define FNV_BASIS 0xcbf29ce484222325
#define FNV_PRIME 0x100000001b3

/* rows_write() follows this order. */
const struct parquet_node rows_schema[] = {
	{ "samples", PARQUET_GROUP, .children = 15 },
	{ "time", PARQUET_TIMESTAMP, PARQUET_OPTIONAL },
	{ "host", PARQUET_STRING, PARQUET_OPTIONAL },
	{ "labels", PARQUET_MAP, .children = 1 },
	{ "key_value", PARQUET_GROUP, PARQUET_REPEATED, .children = 2 },
	{ "key", PARQUET_STRING },
	{ "value", PARQUET_STRING },
	{ "comm", PARQUET_STRING, PARQUET_OPTIONAL },
	{ "pid", PARQUET_INT32, PARQUET_OPTIONAL },
	{ "event", PARQUET_STRING, PARQUET_OPTIONAL },
	{ "samples", PARQUET_INT64 },
	{ "weight", PARQUET_INT64 },
	{ "sym", PARQUET_STRING, PARQUET_OPTIONAL },
	{ "dso", PARQUET_STRING, PARQUET_OPTIONAL },
	{ "build_id", PARQUET_STRING, PARQUET_OPTIONAL },
	{ "exe_build_id", PARQUET_STRING, PARQUET_OPTIONAL },
	{ "stack", PARQUET_LIST, .children = 1 },
	{ "list", PARQUET_GROUP, PARQUET_REPEATED, .children = 1 },
	{ "element", PARQUET_STRING },
	{ "stack_id", PARQUET_INT64 },
	{ "stack_end", PARQUET_STRING, PARQUET_OPTIONAL },
};

static const struct row *first_row(const struct rows *rows)
{
	return &rows->all.rows[1];
}

static const struct row *last_row(const struct rows *rows)
{
	return &rows->all.rows[rows->all.count];
}

void rows_deinit(struct rows *rows)
{
	table_deinit(&rows->all);
	table_deinit(&rows->sources);
	table_deinit(&rows->processes);
	table_deinit(&rows->places);
	for (enum dictionary each = 0; each < DICTIONARY_COUNT; each++)
		strings_deinit(&rows->dictionaries[each]);
	strings_deinit(&rows->label_sets);
	calltree_deinit(&rows->stacks);
}

static ALWAYS_INLINE string_id string_of(const struct rows *rows, const struct row_key *key,
					 enum dictionary column)
{
	switch (column) {
	case DICTIONARY_HOST: return rows->sources.rows[key->source].host;
	case DICTIONARY_EVENT: return rows->sources.rows[key->source].event;
	case DICTIONARY_COMM: return rows->processes.rows[key->process].comm;
	case DICTIONARY_EXE_BUILD_ID: return rows->processes.rows[key->process].exe_build_id;
	case DICTIONARY_DSO: return rows->places.rows[key->place].dso;
	case DICTIONARY_BUILD_ID: return rows->places.rows[key->place].build_id;
	default: assert(column == DICTIONARY_STACK_END); return key->stack_end;
	}
}

/* For a column that seldom changes from one row to the next. */
static void write_runs(const struct rows *rows, struct parquet_file *file, enum dictionary column)
{
	struct parquet_chunk *chunk = parquet_next_column(file, &rows->dictionaries[column]);
	string_id last = string_of(rows, &first_row(rows)->key, column);
	size_t length = 0;

	for (const struct row *row = first_row(rows); row <= last_row(rows); row++) {
		string_id id = string_of(rows, &row->key, column);

		if (id != last) {
			parquet_put_run(chunk, last, length);
			last = id;
			length = 0;
		}
		length++;
	}
	parquet_put_run(chunk, last, length);
}

static void write_labels(const struct rows *rows, struct parquet_file *file, enum dictionary column)
{
	struct parquet_chunk *chunk = parquet_next_column(file, &rows->dictionaries[column]);
	string_id ids[LABELS_MAX];
	uint32_t source = 0;
	size_t count = 0;

	for (const struct row *row = first_row(rows); row <= last_row(rows); row++) {
		if (row->key.source != source) {
			source = row->key.source;

			struct bytes set = strings_get(&rows->label_sets,
						       rows->sources.rows[source].labels);
			size_t half = set.size / 2;

			memcpy(ids, set.data + (column == DICTIONARY_LABEL_KEY ? 0 : half), half);
			count = half / sizeof(*ids);
		}
		parquet_put_strings(chunk, ids, count);
	}
}

static void put_unless(struct parquet_chunk *chunk, int64_t number, int64_t none)
{
	if (number == none)
		parquet_put_null(chunk);
	else
		parquet_put_number(chunk, number);
}

/* What follows from a stack's names. */
struct stack_facts {
	uint64_t hash; /* FNV-1a, of the names between semicolons */
	uint32_t depth;
};

/* By node. The caller frees them. */
static struct stack_facts *find_stack_facts(const struct calltree *tree)
{
	struct stack_facts *facts = xcalloc(tree->nodes.count + 1, sizeof(*facts));

	facts[0].hash = FNV_BASIS;
	for (node_id node = 1; node <= tree->nodes.count; node++) {
		struct stack_facts caller = facts[tree->nodes.rows[node].key.parent];
		uint64_t hash = caller.depth ? (caller.hash ^ ';') * FNV_PRIME : caller.hash;
		struct bytes name = calltree_name(tree, node);

		for (size_t at = 0; at < name.size; at++)
			hash = (hash ^ name.data[at]) * FNV_PRIME;
		facts[node] = (struct stack_facts){ hash, caller.depth + 1 };
	}
	return facts;
}

static void write_stacks(const struct rows *rows, struct parquet_file *file)
{
	const struct calltree_node *nodes = rows->stacks.nodes.rows;
	AUTO_FREE struct stack_facts *facts = find_stack_facts(&rows->stacks);
	struct parquet_chunk *chunk = parquet_next_column(file, &rows->stacks.names);
	VECTOR(string_id) names = {};

	for (const struct row *row = first_row(rows); row <= last_row(rows); row++) {
		size_t depth = facts[row->key.stack].depth, at = depth;

		vector_reserve(&names, depth + 1);
		for (node_id node = row->key.stack; node; node = nodes[node].key.parent)
			names.items[--at] = nodes[node].key.name;
		parquet_put_strings(chunk, names.items, depth);
	}
	vector_deinit(&names);
	chunk = parquet_next_column(file, NULL);
	for (const struct row *row = first_row(rows); row <= last_row(rows); row++)
		parquet_put_number(chunk, (int64_t)facts[row->key.stack].hash);
}

void rows_write(const struct rows *rows, struct parquet_file *file)
{
	struct parquet_chunk *chunk = parquet_next_column(file, NULL);

	for (const struct row *row = first_row(rows); row <= last_row(rows); row++)
		put_unless(chunk, row->key.time, ROW_NO_TIME);
	write_runs(rows, file, DICTIONARY_HOST);
	write_labels(rows, file, DICTIONARY_LABEL_KEY);
	write_labels(rows, file, DICTIONARY_LABEL_VALUE);
	write_runs(rows, file, DICTIONARY_COMM);
	chunk = parquet_next_column(file, NULL);
	for (const struct row *row = first_row(rows); row <= last_row(rows); row++)
		put_unless(chunk, rows->processes.rows[row->key.process].pid, ROW_NO_PID);
	write_runs(rows, file, DICTIONARY_EVENT);
	chunk = parquet_next_column(file, NULL);
	for (const struct row *row = first_row(rows); row <= last_row(rows); row++)
		parquet_put_number(chunk, (int64_t)row->samples);
	chunk = parquet_next_column(file, NULL);
	for (const struct row *row = first_row(rows); row <= last_row(rows); row++)
		parquet_put_number(chunk, (int64_t)min(row->weight, INT64_MAX));
	chunk = parquet_next_column(file, &rows->dictionaries[DICTIONARY_SYM]);
	for (const struct row *row = first_row(rows); row <= last_row(rows); row++)
		parquet_put_strings(chunk, &rows->places.rows[row->key.place].sym, 1);
	write_runs(rows, file, DICTIONARY_DSO);
	write_runs(rows, file, DICTIONARY_BUILD_ID);
	write_runs(rows, file, DICTIONARY_EXE_BUILD_ID);
	write_stacks(rows, file);
	write_runs(rows, file, DICTIONARY_STACK_END);
	parquet_end_group(file, rows->all.count);
}
