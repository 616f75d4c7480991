/* Random expressions on random samples, against an evaluator that works on plain strings. */
#include "lib/filter/expression.h"

#include <fnmatch.h>

#include "lib/model/stack.h"
#include "tests/support/test.h"

#define SAMPLES 200
#define DEPTH_MAX 5
#define START 1000000

#define PICK(array) ((array)[test_random_below(ARRAY_SIZE(array))])

static const char *const words[] = { "malloc", "malloc_trim", "free", "a b", "x\"y\\z", "main" };

/* A place is a number, from which all else follows. Odd ones have an inlined function. */
#define PLACES 12
#define PLACE_SYMBOL(place) words[(place) % ARRAY_SIZE(words)]
#define PLACE_INLINED(place) ((place) % 2 ? words[(place) / 3] : NULL)
#define PLACE_OBJECT(place) words[(place) / 4]
#define PLACE_FILE(place) words[(place) / 2]

struct plain_sample {
	const char *comm, *path;
	int pid, cpu; /* a cpu of -1 was not recorded */
	int event; /* only event 0 has a payload */
	int flags, result, time;
	size_t depth;
	unsigned int places[DEPTH_MAX]; /* leaf first */
};

static struct plain_sample samples[SAMPLES];

/* An expression is made together with its value for each sample. */
struct truths {
	bool of[SAMPLES];
};

static void make_samples(void)
{
	for (size_t i = 0; i < SAMPLES; i++) {
		struct plain_sample *sample = &samples[i];

		*sample = (struct plain_sample){ .comm = PICK(words),
						 .path = PICK(words),
						 .pid = 1 + (int)test_random_below(4),
						 .cpu = (int)test_random_below(5) - 1,
						 .event = (int)test_random_below(2),
						 .flags = (int)test_random_below(8),
						 .result = (int)test_random_below(9) - 4,
						 .time = (int)(i * 8 / SAMPLES),
						 .depth = 1 + test_random_below(DEPTH_MAX) };
		for (size_t level = 0; level < sample->depth; level++)
			sample->places[level] = (unsigned int)test_random_below(PLACES);
	}
}

/* ---- The naive evaluator ---- */

static bool plain_number(const struct plain_sample *sample, const char *field, int *value)
{
	int depth = 0;

	for (size_t level = 0; level < sample->depth; level++)
		depth += PLACE_INLINED(sample->places[level]) ? 2 : 1;

	const struct {
		const char *name;
		int value;
		bool present;
	} fields[] = {
		{ "pid", sample->pid, true },
		{ "cpu", sample->cpu, sample->cpu >= 0 },
		{ "depth", depth, true },
		{ "line", (int)sample->places[0], true },
		{ "time", sample->time, true },
		{ "flags & 5", sample->flags & 5, true },
		{ "(flags & (call|return))", sample->flags & 6, true },
		{ "fields.result", sample->result, sample->event == 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		*value = fields[i].value;
		if (!strcmp(field, fields[i].name))
			return fields[i].present;
	}
	abort();
}

static size_t plain_texts(const struct plain_sample *sample, const char *field, const char **texts)
{
	unsigned int leaf = sample->places[0];
	size_t count = 0;

	if (!strcmp(field, "comm"))
		texts[count++] = sample->comm;
	if (!strcmp(field, "event"))
		texts[count++] = words[sample->event];
	if (!strcmp(field, "sym"))
		texts[count++] = PLACE_SYMBOL(leaf);
	if (!strcmp(field, "dso"))
		texts[count++] = PLACE_OBJECT(leaf);
	if (!strcmp(field, "file"))
		texts[count++] = PLACE_FILE(leaf);
	if (!strcmp(field, "fields.path") && sample->event == 0)
		texts[count++] = sample->path;
	for (size_t level = 0; !strcmp(field, "stack") && level < sample->depth; level++) {
		texts[count++] = PLACE_SYMBOL(sample->places[level]);
		if (PLACE_INLINED(sample->places[level]))
			texts[count++] = PLACE_INLINED(sample->places[level]);
	}
	return count;
}

static void make_number_test(struct buffer *text, struct truths *truths)
{
	static const char *const fields[] = { "pid",	       "cpu",
					      "depth",	       "line",
					      "time",	       "flags & 5",
					      "fields.result", "(flags & (call|return))" };
	static const char *const operators[] = { "==", "!=", "<", "<=", ">", ">=", "in" };
	const char *field = PICK(fields);
	size_t relation = test_random_below(ARRAY_SIZE(operators));
	bool is_time = !strcmp(field, "time");
	int wanted = (int)test_random_below(8) - (is_time ? 0 : 2);

	buffer_printf(text, "%s %s ", field, operators[relation]);
	if (is_time)
		buffer_printf(text, relation == 6 ? "(+%dus, +3us-5us)" : "+%dus", wanted);
	else
		buffer_printf(text, relation == 6 ? "(%d, 0x3-5)" : "%d", wanted);
	for (size_t i = 0; i < SAMPLES; i++) {
		int value;
		bool present = plain_number(&samples[i], field, &value);
		const bool results[] = { value == wanted,
					 value != wanted,
					 (value < wanted),
					 value <= wanted,
					 (value > wanted),
					 value >= wanted,
					 value == wanted || (value >= 3 && value <= 5) };

		truths->of[i] = present && results[relation];
	}
}

static void put_quoted(struct buffer *text, const char *word)
{
	buffer_put_byte(text, '"');
	for (; *word; word++)
		buffer_printf(text, "%s%c", strchr("\"\\", *word) ? "\\" : "", *word);
	buffer_put_byte(text, '"');
}

static void make_text_test(struct buffer *text, struct truths *truths)
{
	static const char *const fields[] = { "comm", "event", "sym",	"dso",
					      "file", "stack", "stack", "fields.path" };
	/* Each has a glob that means the same. */
	static const struct text_test {
		const char *spelling, *glob;
		bool negated;
	} tests[] = {
		{ "==" },
		{ "!=", NULL, true },
		{ "~ malloc*", "malloc*" },
		{ "!~ '*r*'", "*r*", true },
		{ "=~ '^ma(in|llo.)$'", "ma[il][nl]?(oc)" },
		{ "=~ e", "*e*" },
		{ "in (free, 'a b')", "@(free|a b)" },
	};
	const char *field = PICK(fields), *word = PICK(words);
	const struct text_test *test = &PICK(tests);

	buffer_printf(text, "%s %s", field, test->spelling);
	if (!test->glob)
		put_quoted(text, word);
	for (size_t i = 0; i < SAMPLES; i++) {
		const char *texts[2 * DEPTH_MAX];
		size_t count = plain_texts(&samples[i], field, texts);
		bool any = false;

		for (size_t n = 0; n < count; n++)
			any |= test->glob ? !fnmatch(test->glob, texts[n], FNM_EXTMATCH) :
					    !strcmp(word, texts[n]);
		truths->of[i] = count && any != test->negated;
	}
}

/* `level` is 0 for ||, 1 for && and 2 for the rest, so parentheses appear only where needed. */
static void make_expression(struct buffer *text, int level, int room, struct truths *truths)
{
	if (level < 2) {
		make_expression(text, level + 1, room, truths);
		while (test_random_below(3) == 0) {
			struct truths more;

			buffer_put_string(text, level ? "&&" : " # a comment\r\n|| ");
			make_expression(text, level + 1, room, &more);
			for (size_t i = 0; i < SAMPLES; i++)
				truths->of[i] = level ? truths->of[i] && more.of[i] :
							truths->of[i] || more.of[i];
		}
	} else if (test_random_below(5) == 0) {
		buffer_put_byte(text, '!');
		make_expression(text, 2, room, truths);
		for (size_t i = 0; i < SAMPLES; i++)
			truths->of[i] = !truths->of[i];
	} else if (room && test_random_below(4) == 0) {
		buffer_put_byte(text, '(');
		make_expression(text, 0, room - 1, truths);
		buffer_put_byte(text, ')');
	} else {
		(test_random_below(2) ? make_number_test : make_text_test)(text, truths);
	}
}

/* ---- The same samples in a model ---- */

static string_id intern(struct model *model, const char *text)
{
	return model_intern_string(model, bytes_of_string(text));
}

static frame_id frame_of(struct model *model, unsigned int place)
{
	struct object_identity identity = { .machine = model->machines.items[0],
					    .path = bytes_of_string(PLACE_OBJECT(place)) };
	struct location_key key = { place, model_intern_object(model, &identity)->id };
	location_id id = model_intern_location(model, key);
	struct function function = { .name = intern(model, PLACE_SYMBOL(place)) };
	struct scope scope = { .file = intern(model, PLACE_FILE(place)), .line = place };

	if (PLACE_INLINED(place)) {
		scope.caller = model_intern_scope(model, (struct scope){ .line = 99 });
		scope.name = intern(model, PLACE_INLINED(place));
	}
	model_location(model, id)->names = (struct names){
		.function = model_intern_function(model, function),
		.scope = model_intern_scope(model, scope),
		.level = NAMES_FULL,
	};
	return model_intern_frame(model, (struct frame){ .address = place, .location = id });
}

static void make_events(struct model *model)
{
	struct machine *machine = model_add_machine(model);

	for (size_t i = 0; i < 2; i++)
		event_set_name(model_add_event(model, machine), bytes_of_string(words[i]));
	event_add_field(model->events.items[0], bytes_of_string("result"),
			(struct event_field){ .type = FIELD_SIGNED, .size = 4 });
	event_add_field(model->events.items[0], bytes_of_string("path"),
			(struct event_field){ .type = FIELD_STRING, .offset = 4 });
}

static bool evaluate(struct model *model, struct expression *expression,
		     const struct plain_sample *plain)
{
	struct machine *machine = model->machines.items[0];
	struct record record = { .type = RECORD_SAMPLE,
				 .has_time = true,
				 .has_cpu = plain->cpu >= 0,
				 .cpu = (uint32_t)plain->cpu,
				 .time = START + 1000 * (uint64_t)plain->time,
				 .machine = machine,
				 .thread = model_intern_thread(model, machine, plain->pid,
							       plain->pid),
				 .event = model->events.items[plain->event] };
	AUTO_BUFFER struct buffer raw = {};
	bool holds;

	if (strcmp(record.thread->comm, plain->comm) != 0)
		threads_set_comm(&model->threads, record.thread, bytes_of_string(plain->comm));
	for (size_t level = plain->depth; level--;) {
		record.sample.ip = frame_of(model, plain->places[level]);
		record.sample.stack = model_intern_stack(model, record.sample.stack,
							 record.sample.ip);
	}
	buffer_put_le32(&raw, (uint32_t)plain->result);
	buffer_put_string(&raw, plain->path);
	sample_set_bytes(&record.sample, SAMPLE_RAW, buffer_view(&raw));
	sample_set_number(&record.sample, SAMPLE_FLAGS, (uint64_t)plain->flags);
	CHECK_OK(expression_test(expression, &record, START, &holds));
	return holds;
}

TEST(random_expressions_agree_with_a_naive_evaluator)
{
	struct model model;
	size_t held = 0, rounds = 1000;

	model_init(&model);
	make_events(&model);
	make_samples();
	for (size_t round = 0; round < rounds; round++) {
		AUTO_BUFFER struct buffer text = {};
		struct expression *expression = expression_create(&model);
		struct truths truths;
		struct node *root;

		make_expression(&text, 0, 3, &truths);
		CHECK_OK(syntax_parse(&(struct syntax_source){ buffer_view(&text) }, &root));
		expression_require(expression, root);
		for (size_t i = 0; i < SAMPLES; i++) {
			if (test_random_below(SAMPLES) == 0)
				model_reset(&model);
			if (evaluate(&model, expression, &samples[i]) != truths.of[i])
				test_fail(__FILE__, __LINE__, "sample %zu: %s", i,
					  buffer_string(&text));
			held += truths.of[i];
		}
		expression_destroy(expression);
	}
	CHECK(held > rounds * SAMPLES / 4 && held < rounds * SAMPLES * 3 / 4);
	model_deinit(&model);
}
