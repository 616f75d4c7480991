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

	if (likely(*number))
		return *number;
	/* With its NUL, an empty name gets a number too. */
	*number = strings_intern(&tally->event_names,
				 bytes_of(event->name, strlen(event->name) + 1));
	if (tally->joint_name && *number > 1) {
		*number = 1;
		tally->events.items[0].name = tally->joint_name;
	}
	if (*number > tally->events.count)
		vector_push(&tally->events, (struct tally_event){ event, event->name });
	return *number;
}

struct tally_entry tally_count(struct tally *tally, const struct record *record,
			       struct tally_key key, uint64_t weight)
{
	key.event = number_event(tally, record->event);

	struct tally_event *sampled = &tally->events.items[key.event - 1];

	weight_add(&sampled->weight, weight);
	sampled->samples++;
	sampled->cut_samples += stack_end_is_cut(record->sample.stack_end);
	return (struct tally_entry){ key, weight, 1 };
}

void tally_add(struct tally *tally, const struct record *record, struct tally_key key,
	       uint64_t weight)
{
	struct tally_entry entry = tally_count(tally, record, key, weight);
	uint32_t row = table_intern(&tally->entries, &entry.key);

	weight_add(&tally->entries.rows[row].weight, weight);
	tally->entries.rows[row].samples++;
}
