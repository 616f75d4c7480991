/* Holds samples against expressions. */
#include "lib/filter/expression.h"

#include <fnmatch.h>

#include "lib/base/text.h"
#include "lib/model/stack.h"

#define UNKNOWN "[unknown]"

enum outcome {
	OUTCOME_UNKNOWN, /* as a memo's slot starts */
	OUTCOME_ABSENT, /* the sample lacks the field, so not even != holds */
	OUTCOME_NO,
	OUTCOME_YES,
};

struct thread_outcome {
	uint64_t comm_stamp;
	enum outcome outcome;
};

struct bound_field {
	bool looked_up;
	const struct event_field *field;
};

/* What is known of one test. It uses the memos that its field's source calls for. */
struct check {
	const struct test *test;
	bool was_asked, was_recorded;
	MEMO(uint8_t) by_key; /* an enum outcome, by stack, location, event or stack end */
	MEMO(uint8_t) by_name, by_frame;
	MEMO(struct thread_outcome) by_thread;
	MEMO(struct bound_field) by_event;
};

struct expression {
	struct model *model;
	VECTOR(struct node *) conditions; /* that must all hold */
	VECTOR(struct check) checks;
	MEMO(uint32_t) depths;
	VECTOR(stack_id) path;
	struct buffer text;

	/* Of the current call. */
	const struct record *record;
	uint64_t start;
	struct error *error;
};

struct expression *expression_create(struct model *model)
{
	struct expression *expression = xnew(struct expression);

	expression->model = model;
	return expression;
}

void expression_destroy(struct expression *expression)
{
	vector_for_each(condition, &expression->conditions)
		node_destroy(*condition);
	vector_deinit(&expression->conditions);
	vector_for_each(check, &expression->checks) {
		memo_deinit(&check->by_key);
		memo_deinit(&check->by_name);
		memo_deinit(&check->by_frame);
		memo_deinit(&check->by_thread);
		memo_deinit(&check->by_event);
	}
	vector_deinit(&expression->checks);
	memo_deinit(&expression->depths);
	vector_deinit(&expression->path);
	buffer_deinit(&expression->text);
	free(expression);
}

static void add_checks(struct expression *expression, struct node *node)
{
	vector_for_each(operand, &node->operands)
		add_checks(expression, *operand);
	if (node->kind != NODE_TEST)
		return;
	node->number = expression->checks.count;
	vector_push(&expression->checks, (struct check){ .test = &node->test });
}

void expression_require(struct expression *expression, struct node *condition)
{
	vector_push(&expression->conditions, condition);
	add_checks(expression, condition);
}

bool expression_reads_stacks(const struct expression *expression)
{
	vector_for_each(check, &expression->checks)
		if (check->test->field->source == FROM_STACK ||
		    check->test->field->source == FROM_DEPTH)
			return true;
	return false;
}

struct error *names_required(const struct model *model, location_id id, enum name_level level,
			     const char *what)
{
	enum name_level actual = model_location(model, id)->names.level;

	if (!id || actual >= level)
		return NULL;
	if (actual == NAMES_NONE)
		return error_new(
			"%s needs names, and the input has none; put trace-symbolize before "
			"this command",
			what);
	return error_new("%s needs source lines, and the input has none; run trace-symbolize "
			 "without --names-only",
			 what);
}

static const struct location *named_location(struct expression *expression, const struct test *test,
					     location_id id, enum name_level level)
{
	if (!expression->error)
		expression->error = names_required(expression->model, id, level, test->field->name);
	return model_location(expression->model, id);
}

/* ---- One value against a test ---- */

static enum outcome outcome_of(bool matches)
{
	return matches ? OUTCOME_YES : OUTCOME_NO;
}

static bool matches_number(const struct expression *expression, const struct test *test,
			   struct number number)
{
	if (test->mask != UINT64_MAX)
		number = (struct number){ .bits = number.bits & test->mask };
	vector_for_each(value, &test->values) {
		struct number subject = value->is_relative ?
						number_of_signed(number.bits - expression->start) :
						number;
		int order = number_compare(subject, value->low);

		switch (test->relation) {
		case RELATION_LESS: return order < 0;
		case RELATION_AT_MOST: return order <= 0;
		case RELATION_GREATER: return order > 0;
		case RELATION_AT_LEAST: return order >= 0;
		default:
			if (order >= 0 && number_compare(subject, value->high) <= 0)
				return true;
		}
	}
	return false;
}

static bool matches_text(const struct test *test, const char *text)
{
	if (test->relation == RELATION_REGEX)
		return pattern_matches(test->regex, text);
	if (test->relation == RELATION_GLOB)
		return !fnmatch(test->values.items[0].text, text, 0);
	vector_for_each(value, &test->values)
		if (!strcmp(value->text, text))
			return true;
	return false;
}

static bool matches_bytes(struct expression *expression, const struct test *test, struct bytes text)
{
	expression->text.size = 0;
	buffer_put_bytes(&expression->text, text);
	return matches_text(test, buffer_string(&expression->text));
}

/* A path matches as a whole, or by its last part. */
static bool matches_path(const struct test *test, const char *path)
{
	const char *slash = strrchr(path, '/');

	return matches_text(test, path) || (slash && matches_text(test, slash + 1));
}

/* An event matches with or without its modifiers, as in cycles:u and cpu/cycles/pp. */
static bool matches_event(struct expression *expression, const struct test *test, const char *name)
{
	size_t size = strlen(name);

	while (size && strchr("ukhIGHpPSDWeb", name[size - 1]))
		size--;
	return matches_text(test, name) ||
	       (size && strchr(":/", name[size - 1]) &&
		matches_bytes(expression, test, bytes_of(name, size - (name[size - 1] == ':'))));
}

static bool matches_name(struct expression *expression, struct check *check, string_id name)
{
	const struct model *model = expression->model;
	uint8_t *known = memo_at(&check->by_name, model->epoch, name);
	const char *text = name ? model_text(model, name) : UNKNOWN;

	if (!*known)
		*known = outcome_of(check->test->field->source == FROM_FILE ?
					    matches_path(check->test, text) :
					    matches_text(check->test, text));
	return *known == OUTCOME_YES;
}

/* ---- Places and stacks ---- */

static bool matches_place(struct expression *expression, struct check *check, location_id id)
{
	const struct model *model = expression->model;
	const struct test *test = check->test;
	enum filter_source source = test->field->source;

	if (source == FROM_DSO) {
		const struct object *object = model_object(model,
							   model_location(model, id)->key.object);

		return matches_path(test, object ? object->name : UNKNOWN);
	}

	const struct location *location = named_location(expression, test, id,
							 source == FROM_SYMBOL ? NAMES_SYMBOLS :
										 NAMES_FULL);
	struct source_frame innermost = location_innermost(model, location);

	if (source == FROM_LINE)
		return matches_number(expression, test, number_of_signed(innermost.line));
	return matches_name(expression, check,
			    source == FROM_FILE ? innermost.file :
						  location_symbol(model, location));
}

static enum outcome check_place(struct expression *expression, struct check *check)
{
	const struct model *model = expression->model;
	const struct sample *sample = &expression->record->sample;
	frame_id frame = sample->ip ?: model_stack(model, sample->stack)->frame;
	location_id id = model_frame(model, frame)->location;
	uint8_t *known = memo_at(&check->by_key, model->epoch, id);

	if (unlikely(!*known))
		*known = frame ? outcome_of(matches_place(expression, check, id)) : OUTCOME_ABSENT;
	return *known;
}

static bool matches_frame(struct expression *expression, struct check *check, frame_id frame)
{
	const struct model *model = expression->model;
	const struct location *location = named_location(expression, check->test,
							 model_frame(model, frame)->location,
							 NAMES_SYMBOLS);

	location_for_each_source(source, model, location)
		if (matches_name(expression, check, source.name))
			return true;
	return false;
}

static enum outcome check_frame(struct expression *expression, struct check *check, frame_id frame)
{
	uint8_t *known = memo_at(&check->by_frame, expression->model->epoch, frame);

	if (unlikely(!*known))
		*known = outcome_of(matches_frame(expression, check, frame));
	return *known;
}

/* A stack's outcome follows from its caller's, so each level of the call tree is seen once. */
static enum outcome check_stack(struct expression *expression, struct check *check)
{
	struct model *model = expression->model;
	stack_id id = sample_stack(model, &expression->record->sample);
	enum outcome outcome = id ? OUTCOME_NO : OUTCOME_ABSENT;

	for (; id && !*memo_at(&check->by_key, model->epoch, id);
	     id = model_stack(model, id)->caller)
		vector_push(&expression->path, id);
	if (id)
		outcome = check->by_key.slots[id];
	while (expression->path.count) {
		id = vector_pop(&expression->path);
		if (outcome == OUTCOME_NO)
			outcome = check_frame(expression, check, model_stack(model, id)->frame);
		check->by_key.slots[id] = (uint8_t)outcome;
	}
	return outcome;
}

static uint32_t stack_functions(struct expression *expression)
{
	struct model *model = expression->model;
	stack_id id = sample_stack(model, &expression->record->sample);

	for (; id && !*memo_at(&expression->depths, model->epoch, id);
	     id = model_stack(model, id)->caller)
		vector_push(&expression->path, id);

	uint32_t depth = id ? expression->depths.slots[id] : 0;

	while (expression->path.count) {
		id = vector_pop(&expression->path);
		location_for_each_source(source, model,
					 model_frame_location(model, model_stack(model, id)->frame))
			depth++;
		expression->depths.slots[id] = depth;
	}
	return depth;
}

/* ---- Threads, events and payloads ---- */

static enum outcome check_comm(struct expression *expression, struct check *check)
{
	const struct thread *thread = expression->record->thread;

	if (!thread)
		return OUTCOME_ABSENT;

	struct thread_outcome *known = memo_at(&check->by_thread, expression->model->epoch,
					       thread->id);

	if (unlikely(!known->outcome || known->comm_stamp != thread->comm_stamp))
		*known = (struct thread_outcome){
			thread->comm_stamp, outcome_of(matches_text(check->test, thread->comm))
		};
	return known->outcome;
}

static enum outcome check_event(struct expression *expression, struct check *check)
{
	const struct event *event = expression->record->event;
	uint8_t *known = memo_at(&check->by_key, 0, event->id);

	if (unlikely(!*known))
		*known = outcome_of(matches_event(expression, check->test, event->name));
	return *known;
}

static enum outcome check_stack_end(struct expression *expression, struct check *check)
{
	enum stack_end end = expression->record->sample.stack_end;
	uint8_t *known = memo_at(&check->by_key, 0, end);

	if (unlikely(!*known))
		*known = end ? outcome_of(matches_text(check->test, stack_end_name(end))) :
			       OUTCOME_ABSENT;
	return *known;
}

/* Whether a test makes sense for a field of that type. */
static bool suits(const struct test *test, const struct event_field *field)
{
	if (field->type > FIELD_HEX)
		return test->item < 0 && test->mask == UINT64_MAX &&
		       (test->relation == RELATION_EQUAL || test->relation >= RELATION_GLOB);
	vector_for_each(value, &test->values)
		if (!value->is_number)
			return false;
	return test->item < 0 || field->item_size;
}

static bool matches_item(const struct expression *expression, const struct test *test,
			 const struct event_field *field, uint64_t bits)
{
	return matches_number(expression, test,
			      (struct number){ bits,
					       field->type == FIELD_SIGNED && (int64_t)bits < 0 });
}

static enum outcome check_payload(struct expression *expression, struct check *check)
{
	const struct record *record = expression->record;
	const struct test *test = check->test;
	struct bound_field *bound = memo_at(&check->by_event, 0, record->event->id);
	struct field_value value;

	if (unlikely(!bound->looked_up)) {
		const struct event_field *named = event_find_field(record->event, test->member);

		*bound = (struct bound_field){ true, named && suits(test, named) ? named : NULL };
	}

	const struct event_field *field = bound->field;

	if (!field || !event_read_field(record->event, field, &record->sample, &value))
		return OUTCOME_ABSENT;
	if (field->type > FIELD_HEX)
		return outcome_of(matches_bytes(expression, test, value.bytes));
	if (!field->item_size)
		return outcome_of(matches_item(expression, test, field, value.number));

	size_t count = value.bytes.size / field->item_size;
	size_t first = (size_t)max(test->item, 0), end = test->item < 0 ? count : first + 1;

	if (end > count)
		return OUTCOME_ABSENT;
	for (size_t i = first; i < end; i++)
		if (matches_item(expression, test, field, field_item(field, &value, i)))
			return OUTCOME_YES;
	return OUTCOME_NO;
}

/* ---- The tree ---- */

static enum outcome check_sample(struct expression *expression, struct check *check)
{
	const struct filter_field *field = check->test->field;
	struct number number;

	switch (field->source) {
	case FROM_NUMBER:
		if (!field->read(field, expression->model, expression->record, &number))
			return OUTCOME_ABSENT;
		return outcome_of(matches_number(expression, check->test, number));
	case FROM_DEPTH:
		number = number_of_signed(stack_functions(expression));
		return outcome_of(matches_number(expression, check->test, number));
	case FROM_PAYLOAD: return check_payload(expression, check);
	case FROM_COMM: return check_comm(expression, check);
	case FROM_EVENT: return check_event(expression, check);
	case FROM_STACK_END: return check_stack_end(expression, check);
	case FROM_STACK: return check_stack(expression, check);
	default: return check_place(expression, check);
	}
}

static bool node_holds(struct expression *expression, const struct node *node)
{
	if (node->kind == NODE_TEST) {
		struct check *check = &expression->checks.items[node->number];
		enum outcome outcome = check_sample(expression, check);

		check->was_asked = true;
		check->was_recorded |= outcome != OUTCOME_ABSENT;
		return outcome == (node->test.negated ? OUTCOME_NO : OUTCOME_YES);
	}
	if (node->kind == NODE_NOT)
		return !node_holds(expression, node->operands.items[0]);

	bool decisive = node->kind == NODE_ANY;

	vector_for_each(operand, &node->operands)
		if (node_holds(expression, *operand) == decisive)
			return decisive;
	return !decisive;
}

struct error *expression_test(struct expression *expression, const struct record *sample,
			      uint64_t start, bool *holds)
{
	expression->record = sample;
	expression->start = start;
	*holds = true;
	for (size_t i = 0; *holds && i < expression->conditions.count; i++)
		*holds = node_holds(expression, expression->conditions.items[i]);
	return TAKE(expression->error);
}

static struct error *explain_member(const struct model *model, const struct test *test)
{
	VECTOR(const char *) names = {};
	const struct event_field *namesake = NULL;

	vector_for_each(event, &model->events) {
		const struct event_field *field = event_find_field(*event, test->member);

		if (field && suits(test, field))
			return NULL;
		namesake = field ?: namesake;
	}
	if (namesake)
		return error_new(PAYLOAD_PREFIX "%s is %s, which its test does not suit",
				 test->member,
				 namesake->type > FIELD_HEX ? "text" :
				 namesake->item_size	    ? "an array of numbers" :
							      "a number");
	vector_for_each(event, &model->events)
		vector_for_each(field, &(*event)->fields)
			vector_push(&names, field->name);

	const char *nearest = text_nearest(test->member, names.items, names.count);

	vector_deinit(&names);
	if (nearest)
		return error_new("no event has " PAYLOAD_PREFIX "%s; did you mean " PAYLOAD_PREFIX
				 "%s?",
				 test->member, nearest);
	return error_new("no event has " PAYLOAD_PREFIX "%s; trace-print --json shows their fields",
			 test->member);
}

struct error *expression_finish(struct expression *expression)
{
	vector_for_each(check, &expression->checks) {
		const struct test *test = check->test;

		if (!check->was_asked || check->was_recorded)
			continue;
		if (test->member)
			TRY(explain_member(expression->model, test));
		else
			notices_raise(&expression->model->notices, NOTICE_WARNING,
				      test->field->name,
				      "not recorded in any sample that was tested for it");
	}
	return NULL;
}
