/* Fills the maps of the unwinder in the kernel, and empties them when one is full. */
#include "lib/kernel_unwind/stock.h"

#include "lib/interpreter/interpreter.h"
#include "lib/unwind/find.h"

static void forget(struct stock *stock)
{
	table_deinit(&stock->files);
	strings_deinit(&stock->binaries);
	table_deinit(&stock->chunks);
	table_deinit(&stock->places);
	table_deinit(&stock->rules);
	stock->row_count = 0;
	stock->lacks_rule_numbers = false;
}

void stock_deinit(struct stock *stock)
{
	forget(stock);
	vector_deinit(&stock->packed);
}

static bool is_full(const struct stock *stock)
{
	return stock->files.count >= min(stock->table_cap / 2, FILES_MAX) ||
	       stock->places.count >= PLACES_MAX ||
	       stock->chunks.count >= min(stock->table_cap, CHUNKS_MAX) ||
	       stock->row_count + CHUNK_SIZE > ROWS_MAX || stock->lacks_rule_numbers;
}

static uint32_t number_binary(struct stock *stock, const struct file_key *file,
			      const struct binary *binary)
{
	AUTO_BUFFER struct buffer key = {};

	buffer_put_le64(&key, file->size);
	buffer_put_blob(&key, build_id_view(&binary->file->build_id));
	if (!binary->file->build_id.size)
		buffer_put(&key, file, sizeof(*file));
	return strings_intern(&stock->binaries, buffer_view(&key));
}

/* Number 0 is PACKED_BY_PLACE, which is never wrong. */
static uint32_t number_rule(struct stock *stock, const struct packed_rule *rule)
{
	uint32_t number = table_find(&stock->rules, rule);

	if (number || rule->method == PACKED_BY_PLACE)
		return number;
	stock->lacks_rule_numbers = stock->rules.count + 1 == RULES_MAX;
	if (stock->lacks_rule_numbers)
		return 0;
	number = table_intern(&stock->rules, rule);
	program_memory(stock->program)->rules[number] = *rule;
	return number;
}

static void add_chunk(struct stock *stock, struct binary *binary, struct chunk_key key)
{
	uint32_t *rows = program_memory(stock->program)->rows;
	uint32_t first = stock->row_count;

	if (table_find(&stock->chunks, &key))
		return;
	pack_chunk(binary, key.index, &stock->packed);
	assert(first + stock->packed.count <= ROWS_MAX);
	vector_for_each(row, &stock->packed)
		rows[stock->row_count++] = row->start << RULE_BITS | number_rule(stock, &row->rule);
	table_intern(&stock->chunks, &key);
	program_add_chunk(stock->program, key,
			  (struct chunk_entry){ first, stock->row_count - first });
}

static void add_place(struct stock *stock, struct binary *binary, struct place_key key)
{
	if (table_find(&stock->places, &key))
		return;

	struct packed_rule rule = pack_place(binary, key.offset, key.lookup == LOOKUP_RETURN_PLACE);

	table_intern(&stock->places, &key);
	program_add_place(stock->program, key, &rule);
}

/* The result is the number of its binary. */
static uint32_t add_file(struct stock *stock, const struct report_miss *miss, struct binary *binary,
			 char **warning)
{
	uint32_t row = table_find(&stock->files, &miss->file);
	struct file_entry entry = { BINARY_OF_JIT };

	if (row)
		return stock->files.rows[row].binary;
	if (binary) {
		entry.binary = number_binary(stock, &miss->file, binary);
		*warning = interpreter_recognize(binary, miss->offset, &entry.interpreter);
	}
	row = table_intern(&stock->files, &miss->file);
	stock->files.rows[row].binary = entry.binary;
	program_add_file(stock->program, &miss->file, &entry);
	return entry.binary;
}

char *stock_supply(struct stock *stock, const struct report_miss *miss, struct binary *binary)
{
	char *warning = NULL;

	if (is_full(stock)) {
		program_forget(stock->program);
		forget(stock);
	}

	uint32_t number = add_file(stock, miss, binary, &warning);

	if (!binary || number == BINARY_OF_JIT)
		return warning;
	if (miss->lookup == LOOKUP_ROW)
		add_chunk(stock, binary,
			  (struct chunk_key){ number, (uint32_t)(miss->offset >> CHUNK_BITS) });
	else
		add_place(stock, binary,
			  (struct place_key){ miss->offset, number, (uint32_t)miss->lookup });
	return warning;
}

void stock_foresee(struct stock *stock, const struct file_key *file, struct binary *binary,
		   const uint64_t *offsets, size_t count)
{
	uint32_t number = stock->files.rows[table_find(&stock->files, file)].binary;
	bool callee_is_by_place = true;

	for (size_t i = 0; number != BINARY_OF_JIT && i < count && !is_full(stock); i++) {
		uint64_t call = offsets[i] - 1;

		if (!binary_expects_return(binary, call))
			continue;
		add_chunk(stock, binary,
			  (struct chunk_key){ number, (uint32_t)(call >> CHUNK_BITS) });

		bool is_by_place = pack_is_by_place(binary, call);

		if (is_by_place || callee_is_by_place)
			add_place(stock, binary,
				  (struct place_key){ call, number, LOOKUP_RETURN_PLACE });
		callee_is_by_place = is_by_place;
	}
}
