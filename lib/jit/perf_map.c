/* /tmp/perf-PID.map. */
#include "lib/jit/perf_map.h"

#include <ctype.h>

#include "lib/base/text.h"

/* Keeps generations apart from those of the same process's jitdump. */
#define FIRST_GENERATION (1U << 30)
#define LAST_BYTES 64

void perf_map_deinit(struct perf_map *map)
{
	vector_for_each(entry, &map->codes.entries)
		bytes_free(entry->code->name);
	jit_codes_deinit(&map->codes);
	table_deinit(&map->lines);
	table_deinit(&map->starts);
	buffer_deinit(&map->last_bytes);
}

static bool take_number(struct bytes *line, uint64_t *value)
{
	return text_take_hex(line, value) && line->size && isblank(line->data[0]);
}

/* Makes spare the lines that a new one of that size hides, and gives the first that it does not. */
static uint32_t hide_lines(struct perf_map *map, uint32_t row, uint64_t size)
{
	while (row && map->lines.rows[row].code->size <= size) {
		struct perf_map_line *line = &map->lines.rows[row];
		uint32_t longer = line->longer;

		line->code->size = 0;
		line->longer = map->first_spare;
		map->first_spare = row;
		row = longer;
	}
	return row;
}

static uint32_t take_line(struct perf_map *map)
{
	uint32_t row = map->first_spare;

	if (!row)
		return table_append(&map->lines,
				    &(struct perf_map_line){ jit_codes_add(
					    &map->codes,
					    &(struct jit_code){ .until = JIT_FOR_EVER }) });
	map->first_spare = map->lines.rows[row].longer;
	return row;
}

static bool add_line(struct perf_map *map, struct bytes text)
{
	uint64_t start, size;

	if (!take_number(&text, &start) || !take_number(&text, &size))
		return false;
	size = min(size, UINT64_MAX - start);

	uint32_t known = table_intern(&map->starts, &start);
	uint32_t longer = hide_lines(map, map->starts.rows[known].line, size);
	uint32_t row = map->starts.rows[known].line = take_line(map);
	struct jit_code *code = map->lines.rows[row].code;

	map->lines.rows[row].longer = longer;
	map->codes.sorted = false;
	bytes_free(code->name);
	code->name = bytes_clone(text_trim(text));
	code->start = start;
	code->size = size;
	code->generation = FIRST_GENERATION + map->generations++ % FIRST_GENERATION;
	return true;
}

void perf_map_parse(struct perf_map *map, struct bytes text)
{
	for (struct bytes line; text_next_line(&text, &line);) {
		line = text_trim(line);
		if (line.size && !add_line(map, line))
			map->bad_lines++;
	}
}

/* Java writes its whole map again whenever it is asked for one. */
static bool was_written_anew(const struct perf_map *map, const struct log_file *file)
{
	AUTO_BUFFER struct buffer now = {};

	log_file_read(file, map->offset - map->last_bytes.size, map->last_bytes.size, &now);
	return !bytes_equal(buffer_view(&now), buffer_view(&map->last_bytes));
}

static void advance(struct perf_map *map, struct bytes done)
{
	size_t kept = min(done.size, LAST_BYTES);

	map->offset += done.size;
	map->last_bytes.size = 0;
	buffer_put(&map->last_bytes, done.data + done.size - kept, kept);
}

void perf_map_follow(struct perf_map *map, const struct log_file *file, bool is_whole)
{
	uint64_t size = log_file_size(file);
	AUTO_BUFFER struct buffer piece = {};

	if (!size || (size == map->size_seen && !is_whole))
		return;
	map->size_seen = size;
	if (map->offset && was_written_anew(map, file))
		map->offset = map->last_bytes.size = 0;
	do {
		piece.size = 0;
		log_file_read(file, map->offset,
			      min(size - min(size, map->offset), PERF_MAP_LINE_MAX), &piece);

		struct bytes text = buffer_view(&piece);
		const uint8_t *last_end = text.size ? memrchr(text.data, '\n', text.size) : NULL;
		bool is_last = text.size < PERF_MAP_LINE_MAX, is_first = !map->offset;

		/* Only a file that is whole can end in a line with no end. */
		if (is_last ? !is_whole : last_end != NULL)
			text.size = last_end ? (size_t)(last_end + 1 - text.data) : 0;
		if (text.size)
			advance(map, text);
		perf_map_parse(map, is_first ? text_skip_bom(text) : text);
	} while (piece.size == PERF_MAP_LINE_MAX);
}
