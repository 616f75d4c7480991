/* What each sample adds to a profile. */
#include "lib/profile/weigher.h"

#include <inttypes.h>

void weigher_deinit(struct weigher *weigher)
{
	field_deinit(&weigher->field);
}

struct error *weigher_parse(const char *name, void *target)
{
	struct weigher *weigher = target;
	struct field *field = &weigher->field;

	field_deinit(field);
	TRY(field_parse_loosely(field, bytes_of_string(name)));
	weigher->by = !strcmp(name, "period")  ? WEIGH_PERIOD :
		      !strcmp(name, "samples") ? WEIGH_SAMPLES :
						 WEIGH_FIELD;
	if (form_is_text(field->kind->form))
		return error_new("%s is text, and a weight is a number", name);
	return NULL;
}

bool weigher_read(struct weigher *weigher, const struct model *model, const struct record *record,
		  uint64_t *weight)
{
	struct value value;

	if (!field_read(&weigher->field, model, record, &value) || !form_is_number(value.form)) {
		weigher->was_missed = true;
		return false;
	}
	weigher->was_found = true;
	weigher->negatives += value.number.negative;
	*weight = value.number.negative ? 0 : value.number.bits;
	return true;
}

const char *weigher_name(const struct weigher *weigher)
{
	const char *name = weigher->field.name ? weigher->field.name : "period";

	return name + (bytes_start_with(bytes_of_string(name), PAYLOAD_PREFIX) ?
			       strlen(PAYLOAD_PREFIX) :
			       0);
}

enum weight_unit weigher_unit(struct weigher *weigher, const struct event *event)
{
	enum value_form form;

	if (weigher->by == WEIGH_SAMPLES)
		return UNIT_SAMPLES;
	if (!event)
		return UNIT_UNKNOWN;
	if (weigher->by == WEIGH_PERIOD)
		return weight_unit_of(event);
	return field_form_in(&weigher->field, event, &form) && form == FORM_DURATION ?
		       UNIT_NANOSECONDS :
		       UNIT_EVENTS;
}

static struct error *explain_absence(struct field *field, const struct model *model)
{
	enum value_form form;

	TRY(field_check_known(field, model));
	vector_for_each(event, &model->events) {
		if (!field_form_in(field, *event, &form) || form_is_number(form))
			continue;
		return form == FORM_ARRAY ?
			       error_new("%s is an array; choose an item, as in %s[0]", field->name,
					 field->name) :
			       error_new("%s is text, and a weight is a number", field->name);
	}
	return error_new("no sample has %s", field->name);
}

struct error *weigher_finish(struct weigher *weigher, struct model *model)
{
	if (weigher->negatives)
		notices_raise(&model->notices, NOTICE_WARNING, weigher->field.name,
			      "is negative in %" PRIu64 " sample%s, and counts as 0 there",
			      weigher->negatives, weigher->negatives == 1 ? "" : "s");
	weigher->negatives = 0;
	if (weigher->by != WEIGH_FIELD || weigher->was_found)
		return NULL;
	return error_wrap(weigher->was_missed ? explain_absence(&weigher->field, model) :
						field_check_known(&weigher->field, model),
			  "--weight");
}
