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

void rows_deinit(struct rows *rows)
{
	table_deinit(&rows->keys);
	memo_deinit(&rows->sums);
	memo_deinit(&rows->newest);
	table_deinit(&rows->contexts);
	table_deinit(&rows->sources);
	table_deinit(&rows->processes);
	table_deinit(&rows->places);
	for (enum dictionary each = 0; each < DICTIONARY_COUNT; each++)
		strings_deinit(&rows->dictionaries[each]);
	strings_deinit(&rows->label_sets);
	calltree_deinit(&rows->stacks);
}

static uint32_t number_context(struct rows *rows, struct row_context context, bool is_alone)
{
	uint32_t last = rows->last_context;

	if (likely(last && !memcmp(&rows->contexts.rows[last].key, &context, sizeof(context))))
		return last;
	last = is_alone ? table_append(&rows->contexts, &context) :
			  table_intern(&rows->contexts, &context);
	if (!rows->contexts.rows[last].first_row)
		rows->contexts.rows[last].first_row = rows->keys.count + 1;
	return rows->last_context = last;
}

/*
 * The index of all keys is too large for the CPU's caches, and mostly not needed. As a rule the
 * stack's newest row is the one, or else it is older than the context, and so the key is new.
 */
static uint32_t find_row(struct rows *rows, struct row_key key)
{
	uint32_t *newest = memo_at(&rows->newest, 0, key.stack);

	if (*newest < rows->contexts.rows[key.context].first_row)
		return *newest = table_append(&rows->keys, &key);
	if (likely(!memcmp(&rows->keys.rows[*newest], &key, sizeof(key))))
		return *newest;
	table_index_rest(&rows->keys);

	uint32_t row = table_intern(&rows->keys, &key);

	*newest = max(*newest, row);
	return row;
}

void rows_add(struct rows *rows, struct row_context context, struct row_key key, uint64_t weight,
	      bool is_alone)
{
	key.context = number_context(rows, context, is_alone);

	uint32_t row = is_alone ? table_append(&rows->keys, &key) : find_row(rows, key);
	struct row_sums *sums = memo_at(&rows->sums, 0, row);

	sums->samples++;
	weight_add(&sums->weight, weight);
}

struct group_writer {
	const struct rows *rows;
	struct parquet_file *file;
	uint32_t count;

	/* A column's values are gathered in one of these, by row. */
	int64_t *numbers;
	string_id *strings;
};

static ALWAYS_INLINE string_id string_of(const struct rows *rows, uint32_t row,
					 enum dictionary column)
{
	const struct row_key *key = &rows->keys.rows[row];
	const struct row_source *source = &rows->sources.rows[rows_context(rows, row)->source];
	const struct row_process *process = &rows->processes.rows[rows_context(rows, row)->process];

	switch (column) {
	case DICTIONARY_HOST: return source->host;
	case DICTIONARY_EVENT: return source->event;
	case DICTIONARY_COMM: return process->comm;
	case DICTIONARY_EXE_BUILD_ID: return process->exe_build_id;
	case DICTIONARY_SYM: return rows->places.rows[key->place].sym;
	case DICTIONARY_DSO: return rows->places.rows[key->place].dso;
	case DICTIONARY_BUILD_ID: return rows->places.rows[key->place].build_id;
	default: assert(column == DICTIONARY_STACK_END); return key->stack_end;
	}
}

/* It is inlined so that each column gets a loop without the switch. */
static ALWAYS_INLINE void write_strings(const struct group_writer *writer, enum dictionary column)
{
	struct parquet_chunk *chunk = parquet_next_column(writer->file,
							  &writer->rows->dictionaries[column]);

	for (uint32_t row = 1, count = writer->count; row <= count; row++)
		writer->strings[row] = string_of(writer->rows, row, column);
	if (column == DICTIONARY_SYM)
		parquet_put_strings(chunk, writer->strings + 1, writer->count);
	else
		parquet_put_runs(chunk, writer->strings + 1, writer->count);
}

static void write_numbers(const struct group_writer *writer)
{
	parquet_put_numbers(parquet_next_column(writer->file, NULL), writer->numbers + 1,
			    writer->count);
}

static void write_times(const struct group_writer *writer)
{
	for (uint32_t row = 1; row <= writer->count; row++)
		writer->numbers[row] = rows_context(writer->rows, row)->time;
	write_numbers(writer);
}

static void write_pids(const struct group_writer *writer)
{
	const struct rows *rows = writer->rows;

	for (uint32_t row = 1; row <= writer->count; row++) {
		int32_t pid = rows->processes.rows[rows_context(rows, row)->process].pid;

		writer->numbers[row] = pid == ROW_NO_PID ? PARQUET_NULL : pid;
	}
	write_numbers(writer);
}

static void write_sums(const struct group_writer *writer)
{
	const struct row_sums *sums = writer->rows->sums.slots;

	for (uint32_t row = 1; row <= writer->count; row++)
		writer->numbers[row] = (int64_t)sums[row].samples;
	write_numbers(writer);
	for (uint32_t row = 1; row <= writer->count; row++)
		writer->numbers[row] = (int64_t)min(sums[row].weight, INT64_MAX);
	write_numbers(writer);
}

static void write_labels(const struct group_writer *writer, enum dictionary column)
{
	const struct rows *rows = writer->rows;
	struct parquet_chunk *chunk = parquet_next_column(writer->file,
							  &rows->dictionaries[column]);
	string_id ids[LABELS_MAX];
	uint32_t source = 0;
	size_t count = 0;

	for (uint32_t row = 1; row <= writer->count; row++) {
		if (rows_context(rows, row)->source != source) {
			source = rows_context(rows, row)->source;

			struct bytes set = strings_get(&rows->label_sets,
						       rows->sources.rows[source].labels);
			size_t half = set.size / 2;

			memcpy(ids, set.data + (column == DICTIONARY_LABEL_KEY ? 0 : half), half);
			count = half / sizeof(*ids);
		}
		parquet_put_list(chunk, ids, count);
	}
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

/* The names, and then their hashes. */
static void write_stacks(const struct group_writer *writer)
{
	const struct calltree *tree = &writer->rows->stacks;
	const struct calltree_node *nodes = tree->nodes.rows;
	AUTO_FREE struct stack_facts *facts = find_stack_facts(tree);
	struct parquet_chunk *chunk = parquet_next_column(writer->file, &tree->names);
	VECTOR(string_id) names = {};

	for (uint32_t row = 1; row <= writer->count; row++) {
		node_id leaf = writer->rows->keys.rows[row].stack;
		size_t depth = facts[leaf].depth, at = depth;

		vector_reserve(&names, depth + 1);
		for (node_id node = leaf; at; node = nodes[node].key.parent)
			names.items[--at] = nodes[node].key.name;
		parquet_put_list(chunk, names.items, depth);
		writer->numbers[row] = (int64_t)facts[leaf].hash;
	}
	vector_deinit(&names);
	write_numbers(writer);
}

void rows_write(const struct rows *rows, struct parquet_file *file)
{
	uint32_t count = rows->keys.count;
	AUTO_FREE int64_t *numbers = xreallocarray(NULL, count + 1, sizeof(*numbers));
	AUTO_FREE string_id *strings = xreallocarray(NULL, count + 1, sizeof(*strings));
	const struct group_writer writer = { rows, file, count, numbers, strings };

	write_times(&writer);
	write_strings(&writer, DICTIONARY_HOST);
	write_labels(&writer, DICTIONARY_LABEL_KEY);
	write_labels(&writer, DICTIONARY_LABEL_VALUE);
	write_strings(&writer, DICTIONARY_COMM);
	write_pids(&writer);
	write_strings(&writer, DICTIONARY_EVENT);
	write_sums(&writer);
	write_strings(&writer, DICTIONARY_SYM);
	write_strings(&writer, DICTIONARY_DSO);
	write_strings(&writer, DICTIONARY_BUILD_ID);
	write_strings(&writer, DICTIONARY_EXE_BUILD_ID);
	write_stacks(&writer);
	write_strings(&writer, DICTIONARY_STACK_END);
	parquet_end_group(file, count);
}
