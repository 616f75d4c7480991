/* Samples summed by stack. */
#include "lib/profile/tally.h"

void tally_deinit(struct tally *tally)
{
	table_deinit(&tally->entries);
	strings_deinit(&tally->event_names);
	vector_deinit(&tally->events);
	memo_deinit(&tally->event_numbers);
}

static uint32_t number_event(struct tally *tally, const struct event *event)
{
	uint32_t *number = memo_at(&tally->event_numbers, 0, event->id);

	if (unlikely(!*number)) {
		/* With its NUL, an empty name gets a number too. */
		*number = strings_intern(&tally->event_names,
					 bytes_of(event->name, strlen(event->name) + 1));
		if (*number > tally->events.count)
			vector_push(&tally->events, (struct tally_event){ event });
	}
	return *number;
}

void tally_add(struct tally *tally, const struct record *record, struct tally_key key,
	       uint64_t weight)
{
	key.event = number_event(tally, record->event);

	uint32_t row = table_intern(&tally->entries, &key);
	struct tally_event *sampled = &tally->events.items[key.event - 1];

	weight_add(&tally->entries.rows[row].weight, weight);
	tally->entries.rows[row].samples++;
	weight_add(&sampled->weight, weight);
	sampled->samples++;
	sampled->cut_samples += stack_end_is_cut(record->sample.stack_end);
}
