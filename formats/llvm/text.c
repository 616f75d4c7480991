/*
 * Writes LLVM's sample profile as text. Each level of inlining is indented by one more blank:
 *
 *	FUNCTION:TOTAL:ENTRIES
 *	 OFFSET[.DISCRIMINATOR]: COUNT [CALLEE:CALLS]...
 *	 OFFSET[.DISCRIMINATOR]: INLINED:TOTAL
 *	  ...
 */
#include "lib/base/text.h"
#include "formats/llvm/profile.h"
#include "lib/profile/weight.h"

/* A body, a line or a call, under the body or the line that it belongs to. */
struct item {
	uint32_t parent, row;
	uint64_t rank; /* lowest first, and then by name */
	struct bytes name;
};

struct items {
	struct item *items;
	size_t count, capacity; /* as in a VECTOR */
};

/* A body that is still to be written. */
struct task {
	body_id body;
	uint32_t depth;
};

struct writer {
	const struct llvm_profile *profile;
	struct buffer *out;
	uint64_t *totals; /* by body */
	struct items bodies, lines, calls;
	VECTOR(struct task) tasks; /* the next is the last */
};

/* A view of those with one parent, in a sorted list. */
static struct items items_under(const struct items *list, uint32_t parent)
{
	size_t first = parent ? vector_count_up_to(list, .parent, parent - 1) : 0;
	size_t count = vector_count_up_to(list, .parent, parent) - first;

	return (struct items){ count ? list->items + first : NULL, count };
}

static int in_order(const void *a, const void *b)
{
	const struct item *left = a, *right = b;
	int order = compare(left->parent, right->parent);

	if (!order)
		order = compare(left->rank, right->rank);
	return order ? order : bytes_compare(left->name, right->name);
}

static struct bytes name_of(const struct llvm_profile *profile, body_id body)
{
	return strings_get(&profile->names, profile->bodies.rows[body].key.name);
}

/* A body comes after the one that it is inlined into. */
static void sum_totals(struct writer *writer)
{
	const struct llvm_profile *profile = writer->profile;

	writer->totals = xcalloc(profile->bodies.count + 1, sizeof(*writer->totals));
	for (line_id id = 1; id <= profile->lines.count; id++)
		weight_add(&writer->totals[profile->lines.rows[id].key.body],
			   profile->lines.rows[id].count);
	for (body_id id = profile->bodies.count; id; id--) {
		line_id line = profile->bodies.rows[id].key.inlined_at;

		if (line)
			weight_add(&writer->totals[profile->lines.rows[line].key.body],
				   writer->totals[id]);
	}
}

static void sort_items(struct writer *writer)
{
	const struct llvm_profile *profile = writer->profile;

	for (body_id id = 1; id <= profile->bodies.count; id++)
		vector_push(&writer->bodies,
			    (struct item){ profile->bodies.rows[id].key.inlined_at, id,
					   ~writer->totals[id], name_of(profile, id) });
	for (line_id id = 1; id <= profile->lines.count; id++) {
		const struct llvm_line_key *key = &profile->lines.rows[id].key;

		vector_push(&writer->lines,
			    (struct item){ key->body, id,
					   (uint64_t)key->offset << 32 | key->discriminator });
	}
	for (uint32_t row = 1; row <= profile->calls.count; row++) {
		const struct llvm_call *call = &profile->calls.rows[row];

		vector_push(&writer->calls, (struct item){ call->key.line, row, ~call->count,
							   name_of(profile, call->key.callee) });
	}
	vector_sort(&writer->bodies, in_order);
	vector_sort(&writer->lines, in_order);
	vector_sort(&writer->calls, in_order);
}

/* The format has no quoting. No compiler makes a name that this changes. */
static void put_name_and_count(struct buffer *out, struct bytes name, uint64_t count)
{
	text_escape(out, bytes_of(name.data, name.data[0] < 0x80), " :0123456789[#!");
	text_escape(out, name.data[0] < 0x80 ? bytes_of(name.data + 1, name.size - 1) : name, " :");
	buffer_put_byte(out, ':');
	buffer_put_decimal(out, count, 0);
}

static void put_place(struct buffer *out, const struct llvm_line *line, uint32_t depth)
{
	buffer_fill(out, ' ', depth);
	buffer_put_decimal(out, line->key.offset, 0);
	if (line->key.discriminator) {
		buffer_put_byte(out, '.');
		buffer_put_decimal(out, line->key.discriminator, 0);
	}
	buffer_put_string(out, ": ");
}

static void put_line(const struct writer *writer, line_id id, uint32_t depth)
{
	const struct llvm_profile *profile = writer->profile;
	struct items calls = items_under(&writer->calls, id);

	put_place(writer->out, &profile->lines.rows[id], depth);
	buffer_put_decimal(writer->out, profile->lines.rows[id].count, 0);
	vector_for_each(call, &calls) {
		buffer_put_byte(writer->out, ' ');
		put_name_and_count(writer->out, call->name, profile->calls.rows[call->row].count);
	}
	buffer_put_byte(writer->out, '\n');
}

static void reverse_tasks(struct writer *writer, size_t first)
{
	for (size_t last = writer->tasks.count; first + 1 < last; first++) {
		struct task task = writer->tasks.items[first];

		writer->tasks.items[first] = writer->tasks.items[--last];
		writer->tasks.items[last] = task;
	}
}

/* It leaves the bodies that are inlined into this one as the next tasks. */
static void put_body(struct writer *writer, struct task task)
{
	const struct llvm_profile *profile = writer->profile;
	const struct llvm_body *body = &profile->bodies.rows[task.body];
	struct items lines = items_under(&writer->lines, task.body);
	size_t first = writer->tasks.count;

	if (task.depth)
		put_place(writer->out, &profile->lines.rows[body->key.inlined_at], task.depth);
	put_name_and_count(writer->out, name_of(profile, task.body), writer->totals[task.body]);
	if (!task.depth) {
		buffer_put_byte(writer->out, ':');
		buffer_put_decimal(writer->out, body->entries, 0);
	}
	buffer_put_byte(writer->out, '\n');
	vector_for_each(line, &lines) {
		struct items bodies = items_under(&writer->bodies, line->row);

		if (profile->lines.rows[line->row].has_count)
			put_line(writer, line->row, task.depth + 1);
		vector_for_each(inlined, &bodies)
			vector_push(&writer->tasks, (struct task){ inlined->row, task.depth + 1 });
	}
	reverse_tasks(writer, first);
}

void llvm_profile_write(const struct llvm_profile *profile, struct sink *sink)
{
	struct writer writer = { .profile = profile, .out = &sink->buffer };

	sum_totals(&writer);
	sort_items(&writer);
	vector_for_each(function, &writer.bodies)
		if (!function->parent && writer.totals[function->row])
			vector_push(&writer.tasks, (struct task){ function->row, 0 });
	reverse_tasks(&writer, 0);
	for (; writer.tasks.count; sink_poll(sink))
		put_body(&writer, vector_pop(&writer.tasks));
	free(writer.totals);
	vector_deinit(&writer.bodies);
	vector_deinit(&writer.lines);
	vector_deinit(&writer.calls);
	vector_deinit(&writer.tasks);
}
