/* Finds when each recording begins and ends, by reading its input twice. */
#include "cmd/filter/extents.h"

#define RECORDS_PER_RELEASE 4096

/* Machines are numbered in the order of their arrival, so the two readings agree on them. */
static void look_ahead(struct extent_finder *finder)
{
	struct input *input = &finder->stage->input;
	uint32_t machines_before = finder->stage->model.last_machine_id;
	struct stage again;
	struct record record;

	stage_init_inner(&again, finder->stage,
			 (struct input_needs){ NEED_USER_SPACES | NEED_EVERY_STACK |
					       NEED_ENDED_MACHINES });
	again.input = (struct input){ .name = input->name, .model = &again.model };
	again.input_is_open = true;
	source_init_memory(&again.input.source, input->source.map);
	while (stage_read(&again, &record)) {
		if (again.records_read % RECORDS_PER_RELEASE == 0)
			source_release(&input->source);
		if (record.type != RECORD_SAMPLE)
			continue;
		if (again.input.format == INPUT_PERF && extent_in_header(record.machine).is_known)
			break;
		if (record.has_time)
			windows_extend(finder->windows,
				       machines_before + machine_host(record.machine)->id,
				       record.time);
	}
	error_free(stage_end_inner(&again)); /* the second reading will meet it, and tell */
}

/* A pipe can be read only once, so it goes to a temporary file first. */
static bool open_next(struct stage *stage)
{
	return stage_open_next_input(stage) &&
	       stage_check(stage,
			   error_wrap(source_spool(&stage->input.source), "%s", stage->input.name));
}

static bool next(void *context, struct record *record)
{
	struct extent_finder *finder = context;
	struct stage *stage = finder->stage;

	if (!stage->input_is_open) {
		if (!open_next(stage))
			return false;
		look_ahead(finder);
	}
	return finder->inputs.next(finder->inputs.context, record);
}

void extent_finder_start(struct extent_finder *finder, struct stage *stage, struct windows *windows)
{
	*finder = (struct extent_finder){ stage, stage->source, windows };
	stage->source = (struct record_source){ .next = next, .context = finder };
}
