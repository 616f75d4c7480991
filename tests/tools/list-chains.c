/*
 * Prints a line for each sample of a named stream: its thread, the end of its stack, and the user's
 * functions from the root on. A function that repeats is given once, as NAME*COUNT. With "calls" it
 * has only the interpreted ones, and with "lines" those as NAME@FILE:LINE.
 *
 * usage: list-chains [calls|lines] <STREAM
 */
#include <stdio.h>

#include "formats/input.h"
#include "lib/model/stack.h"

static bool only_calls, with_lines;

static void print_frame(const struct model *model, const struct location *location, size_t count)
{
	struct source_frame source = location_innermost(model, location);
	string_id name = location_symbol(model, location);

	printf(";%s", name ? model_text(model, name) : "?");
	if (with_lines)
		printf("@%s:%u", model_text(model, source.file), source.line);
	if (count > 1)
		printf("*%zu", count);
}

static void print_chain(const struct model *model, const struct record *record)
{
	VECTOR(const struct location *) places = {};

	stack_for_each(id, model, record->sample.stack) {
		const struct frame *frame = model_frame(model, model_stack(model, id)->frame);

		if (only_calls ? frame->origin == FRAME_INTERPRETER : frame->mode == MODE_USER)
			vector_push(&places, model_location(model, frame->location));
	}
	printf("%s;%s", record->thread->comm, stack_end_name(record->sample.stack_end));
	while (places.count) {
		const struct location *place = vector_pop(&places);
		size_t count = 1;

		for (; places.count && place->names.function && !with_lines &&
		       vector_last(&places)->names.function == place->names.function;
		     places.count--)
			count++;
		print_frame(model, place, count);
	}
	putchar('\n');
	vector_deinit(&places);
}

static struct error *print_all(struct input *input)
{
	for (struct record record;;) {
		TRY(input_read(input, &record));
		if (record.type == RECORD_END)
			return NULL;
		if (record.type == RECORD_SAMPLE && record.thread)
			print_chain(input->model, &record);
	}
}

int main(int argc, char **argv)
{
	struct model model;
	struct input input;

	only_calls = argc > 1;
	with_lines = only_calls && !strcmp(argv[1], "lines");
	model_init(&model);

	struct error *error = input_open(&input, &model, "-", (struct wait_hook){}) ?:
				      print_all(&input);
	int status = error ? EXIT_FAILURE : EXIT_SUCCESS;

	if (error)
		fprintf(stderr, "%s\n", error->message);
	error_free(error);
	input_deinit(&input);
	model_deinit(&model);
	return status;
}
