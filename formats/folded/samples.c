/* Folded text as records. */
#include "formats/folded/samples.h"

#include <inttypes.h>
#include <linux/perf_event.h>

#include "formats/folded/reader.h"
#include "formats/named_frames.h"
#include "lib/model/stack.h"

struct folded_reader {
	struct reader reader;
	struct model *model;
	struct calltree tree;
	struct event *event;
	node_id last; /* that was given */
	MEMO(stack_id) stacks; /* by node */
	MEMO(frame_id) frames; /* by name */
	VECTOR(node_id) pending;
};

/* Periods are whole numbers. Their scale is in the event's name, so unlike ones never add up. */
static struct event *add_event(struct model *model, unsigned int decimals)
{
	struct event *event = model_add_event(model, model_add_machine(model));
	struct perf_event_attr attr = {
		.type = htole32(EVENT_TYPE_FOLDED),
		.size = htole32(PERF_ATTR_SIZE_VER0),
		.config = htole64(decimals),
		.sample_type = htole64(PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_PERIOD),
	};
	AUTO_FREE char *name = decimals ? xasprintf("weight*%" PRIu64, power_of_ten(decimals)) :
					  xstrdup("weight");

	event_set_name(event, bytes_of_string(name));
	event_set_attr(event, bytes_of(&attr, PERF_ATTR_SIZE_VER0));
	return event;
}

static frame_id frame_of(struct folded_reader *folded, node_id node)
{
	struct model *model = folded->model;
	frame_id *frame = memo_at(&folded->frames, model->epoch,
				  folded->tree.nodes.rows[node].key.name);

	if (!*frame) {
		struct function function = {
			.name = model_intern_string(model, calltree_name(&folded->tree, node)),
		};
		struct names names = { .function = model_intern_function(model, function) };

		*frame = named_frame(model, NULL, 0, MODE_USER, names);
	}
	return *frame;
}

static stack_id stack_of(struct folded_reader *folded, node_id node)
{
	struct model *model = folded->model;

	for (; node && !*memo_at(&folded->stacks, model->epoch, node);
	     node = folded->tree.nodes.rows[node].key.parent)
		vector_push(&folded->pending, node);

	stack_id stack = *memo_at(&folded->stacks, model->epoch, node);

	while (folded->pending.count) {
		node = vector_pop(&folded->pending);
		stack = model_intern_stack(model, stack, frame_of(folded, node));
		*memo_at(&folded->stacks, model->epoch, node) = stack;
	}
	return stack;
}

static struct error *folded_next(struct reader *reader, struct record *record)
{
	struct folded_reader *folded = container_of(reader, struct folded_reader, reader);
	const struct calltree *tree = &folded->tree;
	bool is_first = !folded->event;

	if (is_first)
		folded->event = add_event(folded->model, tree->decimals);
	*record = (struct record){ .type = RECORD_EVENT,
				   .machine = folded->event->machine,
				   .event = folded->event };
	if (is_first)
		return NULL;
	do
		folded->last++;
	while (folded->last <= tree->nodes.count && !tree->nodes.rows[folded->last].self);
	if (folded->last > tree->nodes.count) {
		*record = (struct record){ .type = RECORD_END };
		return NULL;
	}
	record->type = RECORD_SAMPLE;
	record->misc = MODE_USER;
	record->sample = (struct sample){
		.fields = BIT(SAMPLE_IP) | BIT(SAMPLE_STACK) | BIT(SAMPLE_PERIOD),
		.ip = frame_of(folded, folded->last),
		.stack = stack_of(folded, folded->last),
		.stack_end = STACK_END_RECORDED,
		.period = tree->nodes.rows[folded->last].self,
	};
	return NULL;
}

static void folded_destroy(struct reader *reader)
{
	struct folded_reader *folded = container_of(reader, struct folded_reader, reader);

	if (folded->event)
		model_close_machine(folded->model, folded->event->machine);
	calltree_deinit(&folded->tree);
	memo_deinit(&folded->stacks);
	memo_deinit(&folded->frames);
	vector_deinit(&folded->pending);
	free(folded);
}

struct error *folded_reader_create(struct model *model, struct source *source, const char *name,
				   struct reader **reader)
{
	struct folded_reader *folded = xnew(struct folded_reader);

	folded->reader = (struct reader){ folded_next, folded_destroy };
	folded->model = model;
	*reader = &folded->reader;
	TRY(folded_read(&folded->tree, source, &model->notices, name));
	if (!folded->tree.nodes.count)
		notices_raise(&model->notices, NOTICE_WARNING, name,
			      "is text with only comments and blank lines");
	return NULL;
}
