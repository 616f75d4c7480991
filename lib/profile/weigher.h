/* What each sample adds to a profile: the value of the field that --weight names. */
#pragma once

#include "lib/field/field.h"
#include "lib/profile/weight.h"

/* Zeroed, it takes the period. */
struct weigher {
	enum { WEIGH_PERIOD, WEIGH_SAMPLES, WEIGH_FIELD } by;
	struct field field;
	bool was_found, was_missed; /* in some sample */
	uint64_t negatives;
};

void weigher_deinit(struct weigher *weigher);

/* An option_parser for a struct weigher. An event's own field needs no "fields." before it. */
MUST_CHECK struct error *weigher_parse(const char *name, void *target);

bool weigher_read(struct weigher *weigher, const struct model *model, const struct record *record,
		  uint64_t *weight);

/* False if the sample lacks the field, and so is left out. A negative value weighs nothing. */
static inline bool weigher_weigh(struct weigher *weigher, const struct model *model,
				 const struct record *record, uint64_t *weight)
{
	if (unlikely(weigher->by == WEIGH_FIELD))
		return weigher_read(weigher, model, record, weight);
	/* Folded text has only one number for a stack, which may as well be a count. */
	*weight = weigher->by == WEIGH_SAMPLES && !event_is_folded(record->event) ?
			  1 :
			  sample_period(&record->sample);
	return true;
}

/* "period", "samples", or the field's name without "fields.". */
const char *weigher_name(const struct weigher *weigher);

/* `event` may be NULL, as for folded text. */
enum weight_unit weigher_unit(struct weigher *weigher, const struct event *event);

/* After the last sample: fails if none had the field as a number, and warns of negative ones. */
MUST_CHECK struct error *weigher_finish(struct weigher *weigher, struct model *model);
