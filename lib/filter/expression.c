/* Holds samples against expressions. */
#include "lib/filter/expression.h"

#include <fnmatch.h>

#include "lib/base/text.h"
#include "lib/field/event_name.h"
#include "lib/field/wall_time.h"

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

/* What is known of one test. It uses the memos that its field's basis calls for. */
struct check {
	struct test *test;
	bool is_of_event,
		is_of_stack; /* the fields of those names, which match in their own ways */
	bool was_asked, was_recorded;
	MEMO(uint8_t) by_stack, by_frame, by_name, by_event; /* an enum outcome */
	MEMO(struct thread_outcome) by_thread;
};

struct expression {
	struct model *model;
	VECTOR(struct node *) conditions; /* that must all hold */
	VECTOR(struct check) checks;
	VECTOR(stack_id) path;
	struct buffer text;

	/* Of the current call. */
	const struct record *record;
	const struct frame_function *function; /* in its place */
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
	if (!expression)
		return;
	vector_for_each(condition, &expression->conditions)
		node_destroy(*condition);
	vector_deinit(&expression->conditions);
	vector_for_each(check, &expression->checks) {
		memo_deinit(&check->by_stack);
		memo_deinit(&check->by_name);
		memo_deinit(&check->by_frame);
		memo_deinit(&check->by_thread);
		memo_deinit(&check->by_event);
	}
	vector_deinit(&expression->checks);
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
	vector_push(&expression->checks,
		    (struct check){ .test = &node->test,
				    .is_of_event = field_is(&node->test.field, "event"),
				    .is_of_stack = field_is(&node->test.field, "stack") });
}

void expression_require(struct expression *expression, struct node *condition)
{
	vector_push(&expression->conditions, condition);
	add_checks(expression, condition);
}

bool expression_reads_stacks(const struct expression *expression)
{
	vector_for_each(check, &expression->checks)
		if (check->test->field.kind->basis == BASIS_STACK)
			return true;
	return false;
}

struct error *expression_check_of_frames(const struct expression *expression)
{
	vector_for_each(check, &expression->checks)
		if (check->test->field.kind->basis != BASIS_FRAME)
			return error_new("%s is no field of a frame, as sym, dso, file and "
					 "language are",
					 check->test->field.name);
	return NULL;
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

static void require_names(struct expression *expression, const struct field *field, frame_id frame)
{
	if (!expression->error)
		expression->error = names_required(expression->model,
						   model_frame(expression->model, frame)->location,
						   field->kind->needs, field->name);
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
		struct number subject = number;

		if (unlikely(value->is_relative))
			subject = number_of_signed((int64_t)(number.bits - expression->start));
		if (unlikely(value->is_daily))
			subject = number_of_signed(
				(int64_t)(number.bits + value->low.bits -
					  wall_time_settle((struct typed_time){ value->low.bits },
							   number.bits)));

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

/* A path matches as a whole, or by any number of its last parts. */
static bool matches_path(struct expression *expression, const struct test *test, struct bytes path)
{
	if (matches_bytes(expression, test, path))
		return true;

	const char *text = buffer_string(&expression->text);

	/* A pattern such as "lib*" would match folders that nobody meant. */
	for (const char *slash = test->relation == RELATION_EQUAL ? strchr(text, '/') :
								    strrchr(text, '/');
	     slash; slash = strchr(slash + 1, '/'))
		if (matches_text(test, slash + 1))
			return true;
	return false;
}

static bool matches_event(struct expression *expression, const struct test *test, const char *name)
{
	struct bytes bare = event_name_bare(name);
	const char *synonym = test->relation == RELATION_EQUAL ? event_name_synonym(bare) : NULL;

	return matches_text(test, name) ||
	       matches_bytes(expression, test, event_name_unmodified(name)) ||
	       matches_bytes(expression, test, bare) || (synonym && matches_text(test, synonym));
}

/* Whether a test makes sense for a value of that form. Only a payload's can fail to. */
static bool suits(const struct test *test, enum value_form form)
{
	if (form_is_number(form) || form == FORM_ARRAY)
		return test->takes_numbers;
	return test->mask == UINT64_MAX &&
	       (test->relation == RELATION_EQUAL || test->relation >= RELATION_GLOB);
}

static enum outcome check_value(struct expression *expression, const struct test *test,
				const struct value *value)
{
	if (unlikely(!suits(test, value->form)))
		return OUTCOME_ABSENT;
	if (form_is_number(value->form))
		return outcome_of(matches_number(expression, test, value->number));
	if (value->is_unknown)
		return outcome_of(matches_text(test, UNKNOWN_NAME) ||
				  (test->relation == RELATION_EQUAL &&
				   matches_bytes(expression, test, value->text)));
	if (value->form == FORM_PATH)
		return outcome_of(matches_path(expression, test, value->text));
	if (value->form != FORM_ARRAY)
		return outcome_of(matches_bytes(expression, test, value->text));
	for (size_t i = 0; i < value_item_count(value); i++)
		if (matches_number(expression, test, value_item(value, i).number))
			return OUTCOME_YES;
	return OUTCOME_NO;
}

/* ---- Frames and stacks ---- */

/* Many frames have one name, and a pattern is slow. */
static enum outcome check_name(struct expression *expression, struct check *check,
			       const struct value *value)
{
	uint8_t *known = memo_at(&check->by_name, expression->model->epoch, value->name);

	if (!*known)
		*known = check_value(expression, check->test, value);
	return *known;
}

static enum outcome check_function(struct expression *expression, struct check *check,
				   const struct frame_function *function)
{
	struct field *field = &check->test->field;
	struct value value;

	require_names(expression, field, function->frame);
	if (!function->frame || !field_read_function(field, expression->model, function, &value))
		return OUTCOME_ABSENT;
	return value.name ? check_name(expression, check, &value) :
			    check_value(expression, check->test, &value);
}

static enum outcome check_address(struct expression *expression, struct check *check)
{
	const struct model *model = expression->model;
	frame_id frame = sample_frame(model, &expression->record->sample);
	uint8_t *known = memo_at(&check->by_frame, model->epoch, frame);

	if (unlikely(!*known)) {
		struct frame_function function = frame_real_function(model, frame);

		*known = check_function(expression, check, &function);
	}
	return *known;
}

static bool matches_any_function(struct expression *expression, struct check *check, frame_id frame)
{
	const struct model *model = expression->model;

	require_names(expression, &check->test->field, frame);
	location_for_each_source(source, model, model_frame_location(model, frame)) {
		struct value name = { FORM_TEXT, .name = source.name,
				      .text = source.name ? model_string(model, source.name) :
							    bytes_of_string(UNKNOWN_NAME) };

		if (check_name(expression, check, &name) == OUTCOME_YES)
			return true;
	}
	return false;
}

static enum outcome check_level(struct expression *expression, struct check *check, frame_id frame)
{
	uint8_t *known = memo_at(&check->by_frame, expression->model->epoch, frame);

	if (unlikely(!*known))
		*known = outcome_of(matches_any_function(expression, check, frame));
	return *known;
}

/* A stack's outcome follows from its caller's, so each level of the call tree is seen once. */
static enum outcome check_stack(struct expression *expression, struct check *check)
{
	struct model *model = expression->model;
	stack_id id = sample_stack(model, &expression->record->sample);
	enum outcome outcome = id ? OUTCOME_NO : OUTCOME_ABSENT;

	for (; id && !*memo_at(&check->by_stack, model->epoch, id);
	     id = model_stack(model, id)->caller)
		vector_push(&expression->path, id);
	if (id)
		outcome = check->by_stack.slots[id];
	while (expression->path.count) {
		id = vector_pop(&expression->path);
		if (outcome == OUTCOME_NO)
			outcome = check_level(expression, check, model_stack(model, id)->frame);
		check->by_stack.slots[id] = (uint8_t)outcome;
	}
	return outcome;
}

/* ---- Samples, threads and events ---- */

static enum outcome check_record(struct expression *expression, struct check *check)
{
	struct value value;

	if (!field_read(&check->test->field, expression->model, expression->record, &value))
		return OUTCOME_ABSENT;
	return check_value(expression, check->test, &value);
}

static enum outcome check_thread(struct expression *expression, struct check *check)
{
	const struct thread *thread = expression->record->thread;

	if (!thread)
		return OUTCOME_ABSENT;

	struct thread_outcome *known = memo_at(&check->by_thread, expression->model->epoch,
					       thread->id);

	if (unlikely(!known->outcome || known->comm_stamp != thread->comm_stamp))
		*known = (struct thread_outcome){ thread->comm_stamp,
						  check_record(expression, check) };
	return known->outcome;
}

static enum outcome check_event(struct expression *expression, struct check *check)
{
	const struct event *event = expression->record->event;
	uint8_t *known = memo_at(&check->by_event, 0, event->id);

	if (unlikely(!*known))
		*known = check->is_of_event ?
				 outcome_of(matches_event(expression, check->test, event->name)) :
				 check_record(expression, check);
	return *known;
}

/* ---- The tree ---- */

static enum outcome run_check(struct expression *expression, struct check *check)
{
	if (check->is_of_stack)
		return check_stack(expression, check);
	switch (check->test->field.kind->basis) {
	case BASIS_THREAD: return check_thread(expression, check);
	case BASIS_EVENT: return check_event(expression, check);
	case BASIS_FRAME:
		return expression->function ?
			       check_function(expression, check, expression->function) :
			       check_address(expression, check);
	default: return check_record(expression, check);
	}
}

static bool node_holds(struct expression *expression, const struct node *node)
{
	if (node->kind == NODE_TEST) {
		struct check *check = &expression->checks.items[node->number];
		enum outcome outcome = run_check(expression, check);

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

static struct error *test_all(struct expression *expression, bool *holds)
{
	*holds = true;
	for (size_t i = 0; *holds && i < expression->conditions.count; i++)
		*holds = node_holds(expression, expression->conditions.items[i]);
	return TAKE(expression->error);
}

struct error *expression_test(struct expression *expression, const struct record *sample,
			      uint64_t start, bool *holds)
{
	expression->record = sample;
	expression->function = NULL;
	expression->start = start;
	return test_all(expression, holds);
}

struct error *expression_test_function(struct expression *expression,
				       const struct frame_function *function, bool *holds)
{
	expression->function = function;
	return test_all(expression, holds);
}

static struct error *explain_payload(const struct model *model, struct test *test)
{
	enum value_form form, found = FORM_ANY;

	TRY(field_check_known(&test->field, model));
	vector_for_each(event, &model->events) {
		if (!field_form_in(&test->field, *event, &form))
			continue;
		if (suits(test, form))
			return NULL;
		found = form;
	}
	return error_new("%s is %s, which its test does not suit", test->field.name,
			 form_is_number(found) ? "a number" :
			 found == FORM_ARRAY   ? "an array of numbers" :
						 "text");
}

struct error *expression_finish(struct expression *expression)
{
	vector_for_each(check, &expression->checks) {
		struct test *test = check->test;

		if (!check->was_asked || check->was_recorded)
			continue;
		if (field_is_payload(&test->field))
			TRY(explain_payload(expression->model, test));
		else
			notices_raise(&expression->model->notices, NOTICE_WARNING, test->field.name,
				      "not recorded in any sample that was tested for it");
	}
	return NULL;
}
