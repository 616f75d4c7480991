/*
 * Turns a script on standard input into a stream that has its names already. A line is one of:
 *
 *   clock SECONDS              before all else: the time of day at time 0, since 1970
 *   event NAME [FIELD...]      with fields it is a tracepoint; each is signed, or *FIELD a pointer
 *   comm TID NAME              a thread is "app" until then; its process is TID / 10 * 10
 *   TIME TID EVENT PERIOD STACK [VALUE...]
 *   TIME TID call|return FUNCTION
 *   TIME TID out|preempt|in|exit|lost
 *
 * A STACK is "-" or frames from the root, between semicolons; a first frame "..." says that it was
 * cut, and "!" that it was by a bad address. A frame is NAME[@LINE[@FILE]], after one of "k:" for
 * the kernel, "j:" for JIT code, "p:" for Python and "i:" for a function inlined into the frame
 * before. The name "?" is none. %XX stands for a byte.
 */
#include <linux/perf_event.h>
#include <stdio.h>
#include <unistd.h>

#include "formats/stream/writer.h"
#include "lib/model/stack.h"

static struct model model;
static struct machine *machine;
static struct stream_writer *writer;
static struct strings places; /* the text of each frame, whose number makes its address */

static char *next_word(void)
{
	char *word = strtok(NULL, " \n");

	return word ? word : "";
}

static int64_t next_number(void)
{
	return strtoll(next_word(), NULL, 0);
}

static string_id intern_name(const char *text, size_t size)
{
	AUTO_BUFFER struct buffer name = {};

	for (size_t at = 0; at < size; at++) {
		bool is_coded = text[at] == '%' && at + 2 < size;

		buffer_put_byte(&name, is_coded ? (uint8_t)strtoul((char[]){ text[at + 1],
									     text[at + 2], 0 },
								   NULL, 16) :
						  (uint8_t)text[at]);
		at += is_coded ? 2 : 0;
	}
	return *text == '?' ? 0 : model_intern_string(&model, buffer_view(&name));
}

/* Takes a real function, and those inlined into it, off the start of a stack. */
static frame_id take_frame(const char **stack)
{
	const char *text = *stack, *at = text;
	int kind = at[1] == ':' ? at[0] : 'u';
	const char *path = kind == 'k' ? "[kernel.kallsyms]" : kind == 'j' ? "//anon" : "/bin/app";
	struct object_identity identity = { machine,
					    kind == 'k' ? OBJECT_KERNEL :
					    kind == 'j' ? OBJECT_JIT :
							  OBJECT_FILE,
					    bytes_of_string(path) };
	struct names names = { .level = NAMES_FULL };

	do {
		at += at[1] == ':' ? 2 : 0;

		size_t size = strcspn(at, "@;");
		struct scope scope = { names.scope, intern_name(at, size) };

		if (at[size] == '@') {
			char *end;

			scope.line = (uint32_t)strtoul(at + size + 1, &end, 10);
			scope.file = *end == '@' ? intern_name(end + 1, strcspn(end + 1, ";")) :
						   intern_name("/src/app.c", strlen("/src/app.c"));
		}
		if (!names.scope && scope.name)
			names.function = model_intern_function(
				&model,
				(struct function){ .name = scope.name,
						   .language = kind == 'p' ? LANGUAGE_PYTHON :
									     LANGUAGE_NATIVE });
		names.scope = model_intern_scope(&model, scope);
		at += strcspn(at, ";");
		at += *at == ';';
	} while (!strncmp(at, "i:", 2));
	*stack = at;

	uint64_t offset = 16ULL * strings_intern(&places, bytes_of(text, (size_t)(at - text)));
	location_id location = model_intern_location(
		&model,
		(struct location_key){ offset, model_intern_object(&model, &identity)->id });

	model_location(&model, location)->names = names;
	return model_intern_frame(&model, (struct frame){ offset, location,
							  kind == 'k' ? MODE_KERNEL : MODE_USER });
}

static void put(struct record record)
{
	record.machine = machine;
	model_apply(&model, &record);
	stream_write(writer, &record);
}

static struct thread *next_thread(void)
{
	int32_t tid = (int32_t)next_number();
	struct thread *thread = model_intern_thread(&model, machine, tid / 10 * 10, tid);

	if (!thread->has_comm)
		put((struct record){ .type = RECORD_COMM,
				     .comm = { thread, bytes_of_string("app") } });
	return thread;
}

static void add_event(const char *name)
{
	struct event *event = model_add_event(&model, machine);
	uint8_t attr[PERF_ATTR_SIZE_VER0] = { PERF_TYPE_SOFTWARE, [4] = PERF_ATTR_SIZE_VER0 };

	event_set_name(event, bytes_of_string(name));
	for (const char *field; *(field = next_word()); attr[0] = PERF_TYPE_TRACEPOINT)
		event_add_field(event, bytes_of_string(field + (*field == '*')),
				(struct event_field){ .type = *field == '*' ? FIELD_HEX :
									      FIELD_SIGNED,
						      .offset = 8 * (uint32_t)event->fields.count,
						      .size = 8 });
	attr[8] = !strcmp(name, "cs")	     ? PERF_COUNT_SW_CONTEXT_SWITCHES :
		  !strcmp(name, "cpu-clock") ? PERF_COUNT_SW_CPU_CLOCK :
					       PERF_COUNT_SW_PAGE_FAULTS;
	event_set_attr(event, bytes_of(attr, sizeof(attr)));
	put((struct record){ .type = RECORD_EVENT, .event = event });
}

static struct event *event_named(const char *name)
{
	vector_for_each(event, &model.events)
		if (!strcmp((*event)->name, name))
			return *event;
	fprintf(stderr, "make-story: no event is named '%s'\n", name);
	exit(EXIT_FAILURE);
}

static void put_sample(struct record record, const char *event)
{
	struct sample *sample = &record.sample;
	AUTO_BUFFER struct buffer raw = {};

	record.event = event_named(event);
	sample->fields = BIT(SAMPLE_PERIOD);
	sample->period = (uint64_t)next_number();

	const char *stack = next_word();

	if (strcmp(stack, "-") != 0) {
		sample->fields |= BIT(SAMPLE_IP) | BIT(SAMPLE_STACK);
		sample->stack_end = !strncmp(stack, "...;", 4) ? STACK_END_NO_CFI :
				    !strncmp(stack, "!;", 2)   ? STACK_END_BAD_ADDRESS :
								 STACK_END_ROOT;
		for (stack += stack_end_is_cut(sample->stack_end) ? strcspn(stack, ";") + 1 : 0;
		     *stack;) {
			sample->ip = take_frame(&stack);
			sample->stack = model_intern_stack(&model, sample->stack, sample->ip);
		}
	}
	while (raw.size < 8 * record.event->fields.count)
		buffer_put_le64(&raw, (uint64_t)next_number());
	sample_set_bytes(sample, SAMPLE_RAW, buffer_view(&raw));
	put(record);
}

static void put_branch(struct record record, uint64_t flag)
{
	const char *function = next_word();

	record.event = event_named("branches");
	record.sample.fields = BIT(SAMPLE_IP) | BIT(SAMPLE_TARGET);
	record.sample.ip = record.sample.target = take_frame(&function);
	sample_set_number(&record.sample, SAMPLE_FLAGS, SAMPLE_FLAG_BRANCH | flag);
	put(record);
}

static void put_timed(uint64_t time)
{
	struct record record = {
		.type = RECORD_SAMPLE, .has_time = true, .time = time, .thread = next_thread()
	};
	const char *what = next_word();

	if (!strcmp(what, "call") || !strcmp(what, "return")) {
		put_branch(record, *what == 'c' ? SAMPLE_FLAG_CALL : SAMPLE_FLAG_RETURN);
		return;
	}
	if (!strcmp(what, "out") || !strcmp(what, "preempt") || !strcmp(what, "in")) {
		record.type = RECORD_SWITCH;
		record.misc = (*what != 'i' ? PERF_RECORD_MISC_SWITCH_OUT : 0) |
			      (*what == 'p' ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0);
	} else if (!strcmp(what, "exit")) {
		record.type = RECORD_EXIT;
		record.task = (struct record_task){ record.thread, record.thread };
	} else if (!strcmp(what, "lost")) {
		record.type = RECORD_LOST;
		record.lost.count = 7;
	} else {
		put_sample(record, what);
		return;
	}
	put(record);
}

static void put_comm(void)
{
	struct thread *thread = next_thread();
	const char *name = next_word();

	put((struct record){
		.type = RECORD_COMM,
		.comm = { thread, model_string(&model, intern_name(name, strlen(name))) } });
}

int main(void)
{
	static struct sink sink;
	static char line[KIB(64)];

	model_init(&model);
	machine = model_add_machine(&model);
	sink_init(&sink, STDOUT_FILENO);
	writer = stream_writer_create(&model, &sink);
	while (fgets(line, sizeof(line), stdin)) {
		const char *first = strtok(line, " \t\n");

		if (first && !strcmp(first, "event"))
			add_event(next_word());
		else if (first && !strcmp(first, "clock"))
			machine->wall_time = (uint64_t)next_number() * NSEC_PER_SEC;
		else if (first && !strcmp(first, "comm"))
			put_comm();
		else if (first)
			put_timed(strtoull(first, NULL, 0));
	}
	stream_write(writer, &(struct record){ .type = RECORD_END });
	return sink_finish(&sink) ? EXIT_FAILURE : EXIT_SUCCESS;
}
