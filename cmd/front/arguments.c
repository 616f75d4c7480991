/* Shares a command line out among the steps of a pipeline. */
#include "cmd/front/arguments.h"

#include "cmd/common/command.h"
#include "cmd/common/message.h"
#include "lib/base/text.h"

struct known_option {
	struct step *step;
	struct bytes name, letter, argument;
};

static const enum step_role precedence[] = { STEP_LAST, STEP_RECORD, STEP_DECODE, STEP_UNWIND,
					     STEP_NAME, STEP_SPAN,   STEP_FILTER };

/* Any of these says what to record, so there is no input to read. */
static const char *const targets[] = { "pid", "all-cpus", "cgroup" };

static void forget_words(struct pipeline *pipeline)
{
	for (enum step_role role = 0; role < STEP_COUNT; role++)
		vector_deinit(&pipeline->steps[role].arguments);
	vector_deinit(&pipeline->files);
	vector_deinit(&pipeline->search_options);
	vector_deinit(&pipeline->general_options);
	strings_deinit(&pipeline->given);
	strings_deinit(&pipeline->words);
}

void pipeline_deinit(struct pipeline *pipeline)
{
	forget_words(pipeline);
	for (enum step_role role = 0; role < STEP_COUNT; role++)
		step_deinit(&pipeline->steps[role]);
}

static struct bytes options_of(struct step *step)
{
	if (!step->option_list.size &&
	    !step_ask(step->program, (const char *[]){ "--list-options", NULL },
		      &step->option_list))
		die(error_new("%s is not installed beside this program", step->program));
	return buffer_view(&step->option_list);
}

void pipeline_list_options(struct pipeline *pipeline, struct buffer *out)
{
	struct strings seen = {};

	buffer_put_string(out, "dry-run\tn\t\tprint the pipeline, and run nothing\n");
	strings_intern(&seen, bytes_of_string("dry-run"));
	for (size_t i = 0; i < ARRAY_SIZE(precedence); i++) {
		struct bytes list = options_of(&pipeline->steps[precedence[i]]), line;

		while (text_next_line(&list, &line)) {
			uint32_t known = strings_count(&seen);

			if (strings_intern(&seen,
					   bytes_of(line.data, strcspn((const char *)line.data,
								       "\t"))) > known)
				buffer_printf(out, "%.*s\n", BYTES_ARG(line));
		}
	}
	strings_deinit(&seen);
}

static struct bytes take_column(struct bytes *line)
{
	const uint8_t *tab = memchr(line->data, '\t', line->size);
	struct bytes column = bytes_of(line->data, tab ? (size_t)(tab - line->data) : line->size);

	*line = bytes_of(line->data + column.size + !!tab, line->size - column.size - !!tab);
	return column;
}

static struct error *find_option(struct pipeline *pipeline, struct bytes typed, bool is_long,
				 struct known_option *found)
{
	struct strings names = {};
	struct string_list candidates = {};

	for (size_t i = 0; i < ARRAY_SIZE(precedence) && !found->step; i++) {
		struct step *step = &pipeline->steps[precedence[i]];

		if (precedence[i] == STEP_RECORD && !pipeline->is_live)
			continue;
		for (struct bytes list = options_of(step), line;
		     !found->step && text_next_line(&list, &line);) {
			found->name = take_column(&line);
			found->letter = take_column(&line);
			found->argument = take_column(&line);
			found->step = bytes_equal(typed, is_long ? found->name : found->letter) ?
					      step :
					      NULL;
			vector_push(&candidates,
				    strings_text(&names, strings_intern(&names, found->name)));
		}
	}

	AUTO_FREE char *word = bytes_to_string(typed);
	const char *nearest = is_long && !found->step ?
				      text_nearest(word, candidates.items, candidates.count) :
				      NULL;
	struct error *error =
		found->step ? NULL :
		nearest	    ? error_new("unknown option --%s; did you mean --%s?", word, nearest) :
			  error_new("unknown option %s%s; see --help", is_long ? "--" : "-", word);

	vector_deinit(&candidates);
	strings_deinit(&names);
	return error;
}

static struct string_list *destination_of(struct pipeline *pipeline, const char *name,
					  struct step *step)
{
	if (!strcmp(name, "quiet") || !strcmp(name, "stats"))
		return &pipeline->general_options;
	return command_is_search_option(name) ? &pipeline->search_options : &step->arguments;
}

/* `word` is the option as it is passed on. `*next` moves past its argument, if it takes that. */
static struct error *take_option(struct pipeline *pipeline, const struct known_option *option,
				 const char *word, const char *attached, char ***next)
{
	const char *name = strings_text(&pipeline->given,
					strings_intern(&pipeline->given, option->name));
	bool takes_next = option->argument.size && option->argument.data[0] != '[' && !attached;

	if (takes_next && !**next)
		return error_new("--%s needs an argument: %.*s", name, BYTES_ARG(option->argument));
	if (!strcmp(name, "input")) {
		vector_push(&pipeline->files, takes_next ? *(*next)++ : attached);
		return NULL;
	}

	struct string_list *list = destination_of(pipeline, name, option->step);

	vector_push(list, word);
	if (takes_next)
		vector_push(list, *(*next)++);
	return NULL;
}

static struct error *take_long(struct pipeline *pipeline, const char *word, char ***next)
{
	const char *equals = strchr(word, '=');
	struct known_option option = {};

	if (!strcmp(word, "--dry-run")) {
		pipeline->only_print = true;
		return NULL;
	}
	TRY(find_option(pipeline, bytes_of(word + 2, strcspn(word + 2, "=")), true, &option));
	return take_option(pipeline, &option, word, equals ? equals + 1 : NULL, next);
}

/* The letters of one word may belong to different steps. */
static struct error *take_letters(struct pipeline *pipeline, const char *at, char ***next)
{
	for (; *at; at++) {
		struct known_option option = {};

		if (*at == 'n') {
			pipeline->only_print = true;
			continue;
		}
		TRY(find_option(pipeline, bytes_of(at, 1), false, &option));

		const char *attached = option.argument.size && at[1] ? at + 1 : NULL;
		AUTO_FREE char *word = xasprintf("-%c%s", *at, attached ?: "");
		string_id kept = strings_append(&pipeline->words, bytes_of_string(word));

		TRY(take_option(pipeline, &option, strings_text(&pipeline->words, kept), attached,
				next));
		if (attached)
			break;
	}
	return NULL;
}

static struct error *take_words(struct pipeline *pipeline, char **next)
{
	while (*next) {
		const char *word = *next++;

		if (!strcmp(word, "--")) {
			pipeline->command = next;
			return *next ? NULL : error_new("no command follows --");
		}
		if (word[0] != '-' || !word[1])
			vector_push(&pipeline->files, word);
		else if (word[1] == '-')
			TRY(take_long(pipeline, word, &next));
		else
			TRY(take_letters(pipeline, word + 1, &next));
	}
	return NULL;
}

struct error *pipeline_parse(struct pipeline *pipeline, char **words)
{
	pipeline->is_live = true;
	TRY(take_words(pipeline, words));

	bool has_target = false;

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		has_target |= pipeline_has_option(pipeline, targets[i]);
	if (pipeline->command && pipeline->files.count)
		return error_new("give a FILE to read or a -- COMMAND to record, not both");
	if (pipeline->command || (has_target && !pipeline->files.count))
		return NULL;

	/* With nothing to record, -e and --pid are the filter's. */
	pipeline->is_live = false;
	forget_words(pipeline);
	return take_words(pipeline, words);
}
