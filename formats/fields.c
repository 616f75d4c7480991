/* The names of trace-print's fields, and the syntax of -F. */
#include "formats/fields.h"

#include <linux/perf_event.h>

#include "lib/base/text.h"
#include "lib/model/machine.h"

#define PERF_TYPE_SYNTHESIZED 0x80000000U

static const struct {
	const char *name;
	uint64_t sample_type; /* an event needs one of these bits to have the field */
} fields[PRINT_FIELD_COUNT] = {
	[PRINT_HOST] = { "host" },
	[PRINT_MACHINE_PID] = { "machine_pid" },
	[PRINT_VCPU] = { "vcpu" },
	[PRINT_COMM] = { "comm" },
	[PRINT_PID] = { "pid" },
	[PRINT_TID] = { "tid" },
	[PRINT_CPU] = { "cpu", PERF_SAMPLE_CPU },
	[PRINT_MISC] = { "misc" },
	[PRINT_TOD] = { "tod", PERF_SAMPLE_TIME },
	[PRINT_TIME] = { "time", PERF_SAMPLE_TIME },
	[PRINT_PERIOD] = { "period" },
	[PRINT_EVENT] = { "event" },
	[PRINT_FLAGS] = { "flags" },
	[PRINT_TRACE] = { "trace" },
	[PRINT_SYNTH] = { "synth" },
	[PRINT_ADDR] = { "addr", PERF_SAMPLE_ADDR },
	[PRINT_DATA_SRC] = { "data_src", PERF_SAMPLE_DATA_SRC },
	[PRINT_WEIGHT] = { "weight", PERF_SAMPLE_WEIGHT_TYPE },
	[PRINT_INS_LAT] = { "ins_lat", PERF_SAMPLE_WEIGHT_STRUCT },
	[PRINT_RETIRE_LAT] = { "retire_lat", PERF_SAMPLE_WEIGHT_STRUCT },
	[PRINT_CGROUP] = { "cgroup", PERF_SAMPLE_CGROUP },
	[PRINT_IP] = { "ip" },
	[PRINT_SYM] = { "sym" },
	[PRINT_SYMOFF] = { "symoff" },
	[PRINT_DSO] = { "dso" },
	[PRINT_DSOFF] = { "dsoff" },
	[PRINT_SRCLINE] = { "srcline" },
	[PRINT_STACK] = { "stack" },
	[PRINT_IREGS] = { "iregs", PERF_SAMPLE_REGS_INTR },
	[PRINT_UREGS] = { "uregs", PERF_SAMPLE_REGS_USER },
	[PRINT_BRSTACK] = { "brstack" },
	[PRINT_BRSTACKSYM] = { "brstacksym" },
	[PRINT_BRSTACKOFF] = { "brstackoff" },
	[PRINT_BRSTACKINSN] = { "brstackinsn", PERF_SAMPLE_BRANCH_STACK },
	[PRINT_BRSTACKINSNLEN] = { "brstackinsnlen", PERF_SAMPLE_BRANCH_STACK },
	[PRINT_BPF_OUTPUT] = { "bpf-output" },
	[PRINT_INSNLEN] = { "insnlen" },
	[PRINT_INSN] = { "insn" },
	[PRINT_DISASM] = { "disasm" },
	[PRINT_CALLINDENT] = { "callindent" },
	[PRINT_PHYS_ADDR] = { "phys_addr", PERF_SAMPLE_PHYS_ADDR },
	[PRINT_DATA_PAGE_SIZE] = { "data_page_size", PERF_SAMPLE_DATA_PAGE_SIZE },
	[PRINT_CODE_PAGE_SIZE] = { "code_page_size", PERF_SAMPLE_CODE_PAGE_SIZE },
	[PRINT_SRCCODE] = { "srccode" },
	[PRINT_IPC] = { "ipc" },
	[PRINT_OTHERS] = { "" },
};

static const char *const class_names[CLASS_COUNT] = {
	[CLASS_HARDWARE] = "hw", [CLASS_SOFTWARE] = "sw",      [CLASS_TRACEPOINT] = "trace",
	[CLASS_RAW] = "raw",	 [CLASS_BREAKPOINT] = "break", [CLASS_SYNTHESIZED] = "synth",
};

const char *print_field_name(enum print_field field)
{
	return fields[field].name;
}

enum event_class event_class_of(const struct event *event)
{
	switch (event->attr.type) {
	case PERF_TYPE_SOFTWARE: return CLASS_SOFTWARE;
	case PERF_TYPE_TRACEPOINT: return CLASS_TRACEPOINT;
	case PERF_TYPE_RAW: return CLASS_RAW;
	case PERF_TYPE_BREAKPOINT: return CLASS_BREAKPOINT;
	case PERF_TYPE_SYNTHESIZED: return CLASS_SYNTHESIZED;
	default: return event->format ? CLASS_TRACEPOINT : CLASS_HARDWARE;
	}
}

print_fields fields_unrecorded(const struct event *event)
{
	print_fields lacking = event->machine->wall_time ? 0 : BIT(PRINT_TOD);

	for (enum print_field field = 0; field < PRINT_FIELD_COUNT; field++)
		if (fields[field].sample_type &&
		    !(fields[field].sample_type & event->attr.sample_type))
			lacking |= BIT(field);
	return lacking;
}

print_fields field_choice_named(const struct field_choice *choice)
{
	print_fields named = 0;

	for (size_t i = 0; i < CLASS_COUNT; i++)
		named |= choice->classes[i].added;
	return named;
}

bool field_choice_is_uniform(const struct field_choice *choice)
{
	for (size_t i = 0; i < CLASS_COUNT; i++)
		if (memcmp(&choice->classes[i], choice->classes, sizeof(*choice->classes)) != 0)
			return false;
	return true;
}

void field_choice_deinit(struct field_choice *choice)
{
	vector_for_each(field, &choice->others)
		field_deinit(field);
	vector_deinit(&choice->others);
}

static struct error *find_name(const char *what, const char *name, const char *const *names,
			       size_t count, size_t *index)
{
	for (*index = 0; *index < count; ++*index)
		if (!strcmp(names[*index], name))
			return NULL;

	const char *nearest = text_nearest(name, names, count);

	return nearest ? error_new("there is no %s '%s'; did you mean %s?", what, name, nearest) :
			 error_new("there is no %s '%s'; trace-print(1) lists them", what, name);
}

static bool is_part(const char *name)
{
	for (enum print_field field = 0; field < PRINT_OTHERS; field++)
		if (!strcmp(fields[field].name, name))
			return true;
	return false;
}

static struct error *add_other(struct field_choice *choice, const char *name)
{
	vector_for_each(other, &choice->others)
		if (!strcmp(other->name, name))
			return NULL;
	vector_push(&choice->others, (struct field){});
	return field_parse(&vector_last(&choice->others), bytes_of_string(name));
}

/* A name with no sign makes the list replace what was chosen before. */
static struct error *parse_list(struct field_choice *choice, char *list,
				struct field_changes *changes)
{
	const char *names[PRINT_FIELD_COUNT];
	bool replaces = !*list;

	for (enum print_field field = 0; field < PRINT_FIELD_COUNT; field++)
		names[field] = fields[field].name;
	for (char *rest, *name = strtok_r(list, ", ", &rest); name;
	     name = strtok_r(NULL, ", ", &rest)) {
		bool has_sign = *name == '+' || *name == '-';
		size_t field = PRINT_OTHERS;

		if (*name != '-' && !is_part(name + has_sign) && field_is_listed(name + has_sign))
			TRY(add_other(choice, name + has_sign));
		else
			TRY(find_name("field", name + has_sign, names, PRINT_OTHERS, &field));
		*(*name == '-' ? &changes->removed : &changes->added) |= BIT(field);
		replaces |= !has_sign;
	}
	changes->added &= ~changes->removed;
	if (replaces)
		changes->removed = UINT64_MAX;
	return NULL;
}

struct error *field_choice_parse(const char *argument, void *choice)
{
	AUTO_FREE char *copy = xstrdup(argument);
	char *colon = strchr(copy, ':');
	struct field_changes changes = {};
	size_t first = 0;

	if (colon) {
		*colon = '\0';
		TRY(find_name("class of events", copy, class_names, CLASS_COUNT, &first));
	}
	TRY(parse_list(choice, colon ? colon + 1 : copy, &changes));
	for (size_t i = first; i < (colon ? first + 1 : CLASS_COUNT); i++) {
		struct field_changes *all = &((struct field_choice *)choice)->classes[i];

		all->added = (all->added & ~changes.removed) | changes.added;
		all->removed |= changes.removed;
	}
	return NULL;
}
