/*
 * Cuts an Intel PT buffer into stretches. A PSB packet and those up to PSBEND restate all that a
 * decoder knows.
 */
#include "lib/hwtrace/pt/packet.h"

#define STRETCH_SIZE KIB(32)
#define PSB_GROUP_SIZE_MAX 512
#define OVERLAP_KEY_SIZE 128 /* from a PSB on, this includes a time stamp */
#define COMPARE_SIZE KIB(64)

static const struct bytes psb = { (const uint8_t *)PSB_PACKET, PSB_SIZE };

/* Where the group that starts at a PSB ends, or 0 if it is not whole. */
static uint64_t group_end(const struct trace *trace, const struct aux_buffer *buffer,
			  uint64_t start, uint64_t end)
{
	AUTO_BUFFER struct buffer window = {};
	CLEANUP(packet_reader_deinit) struct packet_reader reader;
	struct packet packet;

	packet_reader_init(&reader, trace->settings,
			   aux_buffer_read(buffer, start, min(end - start, PSB_GROUP_SIZE_MAX),
					   &window));
	for (size_t at = 0; at < window.size && packet_read(&reader, at, &packet) == PACKET_WHOLE &&
			    packet.known.type != ppt_ovf;
	     at += packet.known.size)
		if (packet.known.type == ppt_psbend)
			return start + at + packet.known.size;
	return 0;
}

/* Neighbours share a group: the first ends with it, and the second takes its bearings from it. */
static void add_stretches(struct trace *trace, struct lane *lane, struct stretch rest)
{
	const struct aux_buffer *buffer = lane->buffer;

	for (uint64_t from = rest.start + STRETCH_SIZE; from < rest.end;) {
		uint64_t start = aux_buffer_find(buffer, from, rest.end, psb);
		uint64_t end = group_end(trace, buffer, start, rest.end);

		from = start + (end ? STRETCH_SIZE : 2);
		if (!end)
			continue;
		vector_push(&lane->stretches, (struct stretch){ rest.start, end, rest.chunk,
								.resumes = rest.resumes });
		rest.start = start;
		rest.resumes = true;
		while (start >= rest.chunk->position + rest.chunk->size)
			rest.chunk++;
	}
	vector_push(&lane->stretches, rest);
}

/* How many bytes are equal from two positions on, up to `size`. */
static uint64_t count_equal(const struct aux_buffer *buffer, uint64_t first, uint64_t second,
			    uint64_t size)
{
	AUTO_BUFFER struct buffer a = {}, b = {};
	uint64_t count = 0;

	for (size_t i = COMPARE_SIZE; i == COMPARE_SIZE; count += i) {
		aux_buffer_read(buffer, first + count, min(size - count, COMPARE_SIZE), &a);
		aux_buffer_read(buffer, second + count, a.size, &b);
		for (i = 0; i < b.size && a.data[i] == b.data[i];)
			i++;
	}
	return count;
}

/*
 * Where the older snapshot reaches the first PSB of the newer, if the newer has the rest of it too.
 */
static uint64_t find_overlap(const struct aux_buffer *buffer, const struct stretch *older,
			     const struct stretch *newer)
{
	AUTO_BUFFER struct buffer window = {};
	struct bytes key = aux_buffer_read(buffer, newer->start,
					   min(newer->end - newer->start, OVERLAP_KEY_SIZE),
					   &window);

	for (uint64_t at = older->start;
	     key.size && (at = aux_buffer_find(buffer, at, older->end, key)) < older->end; at++) {
		uint64_t size = older->end - at;

		/* The older may end with padding. */
		if (size - count_equal(buffer, at, newer->start,
				       min(size, newer->end - newer->start)) <=
		    AUX_PADDING_MAX)
			return at;
	}
	return older->end;
}

/*
 * Snapshots are copies of a ring, so their offsets say little, and each may repeat the end of the
 * last.
 */
static void cut_snapshots(const struct trace *trace, const struct aux_buffer *buffer,
			  struct lane *cuts)
{
	vector_for_each(chunk, &buffer->chunks) {
		struct stretch newer = { chunk->position, chunk->position + chunk->size, chunk };

		newer.start = aux_buffer_find(buffer, newer.start, newer.end, psb);
		if (newer.start == newer.end)
			continue;
		if (cuts->stretches.count) {
			struct stretch *older = &vector_last(&cuts->stretches);
			uint64_t end = group_end(trace, buffer, find_overlap(buffer, older, &newer),
						 older->end);

			newer.resumes = end;
			older->end = end ? end : older->end;
			older->trouble = end ? TROUBLE_NONE : TROUBLE_GAP;
		}
		vector_push(&cuts->stretches, newer);
	}
}

void pt_plan(struct trace *trace, const struct aux_buffer *buffer)
{
	const struct pt_settings *settings = trace->settings;
	struct lane *lane = trace_add_lane(trace, buffer);
	struct lane cuts = {};

	if (pt_event_config(trace) & CONFIG_NO_TNT)
		itrace_make_quick(&trace->itrace);
	if (settings->is_snapshot)
		cut_snapshots(trace, buffer, &cuts);
	else
		trace_cut_at_trouble(buffer, &cuts);
	vector_for_each(cut, &cuts.stretches)
		add_stretches(trace, lane, *cut);
	vector_deinit(&cuts.stretches);
}
