/* Holds the samples that fall inside a span, until it ends and they can be told of it. */
#include "lib/span/state.h"

#define HELD_SIZE_MAX MIB(128)

static size_t size_of(const struct record *sample)
{
	size_t size = sizeof(*sample) + sample->sample.branch_count * sizeof(struct branch);

	for (size_t i = 0; i < ARRAY_SIZE(sample->sample.blobs); i++)
		size += sample->sample.blobs[i].size;
	return size;
}

struct enclosure *enclosure_open(struct spanner *spanner, const struct record *opening,
				 const struct span_role *role)
{
	if (!spanner->plan->keeps_inside || !role->encloses)
		return NULL;

	struct enclosure *enclosure = xnew(struct enclosure);

	enclosure->track = track_of(spanner, opening->machine, opening->thread->tid);
	TAILQ_INSERT_TAIL(&enclosure->track->enclosures, enclosure, link);
	spanner->counts.enclosing++;
	return enclosure;
}

void enclosures_hold(struct spanner *spanner, const struct record *sample)
{
	struct track *track = track_of(spanner, sample->machine, sample->thread->tid);
	struct enclosure *oldest = TAILQ_FIRST(&track->enclosures);

	if (!oldest)
		return;
	if (spanner->held_size > HELD_SIZE_MAX) {
		spanner->counts.unheld++;
		return;
	}
	spanner->held_size += size_of(sample);
	vector_push(&oldest->held, record_clone(sample));
}

static void write_inside(struct spanner *spanner, struct record *sample, const struct record *span)
{
	struct annex *annex = &spanner->inner_annex;
	struct bytes name = bytes_of_string(span->event->name);

	annex_begin(annex);
	annex_add_text(annex, SPAN_PREFIX "event", name, (uint32_t)name.size + 1);
	annex_add_number(annex, SPAN_PREFIX "start", FIELD_UNSIGNED, span->time);
	vector_for_each(field, &span->event->fields)
		if (field_is_telling(field))
			annex_add_copy(annex, SPAN_PREFIX, field->name, span, field);
	annex_attach(annex, sample);
	spanner_write(spanner, sample);
}

void enclosure_close(struct spanner *spanner, struct enclosure *enclosure,
		     const struct record *span)
{
	if (!enclosure)
		return;
	vector_for_each(sample, &enclosure->held) {
		spanner->held_size -= size_of(*sample);
		if (span)
			write_inside(spanner, *sample, span);
		free(*sample);
	}
	TAILQ_REMOVE(&enclosure->track->enclosures, enclosure, link);
	vector_deinit(&enclosure->held);
	free(enclosure);
}
