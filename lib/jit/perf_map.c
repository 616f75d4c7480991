/* /tmp/perf-PID.map. */
#include "lib/jit/perf_map.h"

#include <ctype.h>

#include "lib/base/text.h"

/* Keeps generations apart from those of the same process's jitdump. */
#define FIRST_GENERATION (1U << 30)

static bool take_number(struct bytes *line, uint64_t *value)
{
	return text_take_hex(line, value) && line->size && isblank(line->data[0]);
}

static bool add_line(struct perf_map *map, struct bytes line)
{
	struct jit_code code = {
		.until = JIT_FOR_EVER,
		.generation = FIRST_GENERATION + (uint32_t)map->codes.entries.count,
	};

	if (!take_number(&line, &code.start) || !take_number(&line, &code.size))
		return false;
	code.name = text_trim(line);
	jit_codes_add(&map->codes, &code);
	return true;
}

void perf_map_parse(struct perf_map *map, struct bytes rest)
{
	struct bytes text = map->offset ? rest : text_skip_bom(rest), line;
	const uint8_t *last_end = rest.size ? memrchr(rest.data, '\n', rest.size) : NULL;

	/* A last line with no end counts, and is read again should the file grow. */
	while (text_next_line(&text, &line)) {
		line = text_trim(line);
		if (line.size && !add_line(map, line))
			map->bad_lines++;
	}
	if (last_end)
		map->offset += (uint64_t)(last_end + 1 - rest.data);
}
