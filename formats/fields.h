/*
 * What -F chooses. perf script's names stand for the parts of its lines, each in its fixed place.
 * Any other name is a field of lib/field.
 */
#pragma once

#include "lib/field/field.h"

enum print_field {
	PRINT_HOST,
	PRINT_MACHINE_PID,
	PRINT_VCPU,
	PRINT_COMM,
	PRINT_PID,
	PRINT_TID,
	PRINT_CPU,
	PRINT_MISC,
	PRINT_TOD,
	PRINT_TIME,
	PRINT_PERIOD,
	PRINT_EVENT,
	PRINT_FLAGS,
	PRINT_TRACE,
	PRINT_SYNTH,
	PRINT_ADDR,
	PRINT_DATA_SRC,
	PRINT_WEIGHT,
	PRINT_INS_LAT,
	PRINT_RETIRE_LAT,
	PRINT_CGROUP,
	PRINT_IP,
	PRINT_SYM,
	PRINT_SYMOFF,
	PRINT_DSO,
	PRINT_DSOFF,
	PRINT_SRCLINE,
	PRINT_STACK,
	PRINT_IREGS,
	PRINT_UREGS,
	PRINT_BRSTACK,
	PRINT_BRSTACKSYM,
	PRINT_BRSTACKOFF,
	PRINT_BRSTACKINSN,
	PRINT_BRSTACKINSNLEN,
	PRINT_BPF_OUTPUT,
	PRINT_INSNLEN,
	PRINT_INSN,
	PRINT_DISASM,
	PRINT_CALLINDENT,
	PRINT_PHYS_ADDR,
	PRINT_DATA_PAGE_SIZE,
	PRINT_CODE_PAGE_SIZE,
	PRINT_IPC,
	PRINT_SRCCODE,
	PRINT_OTHERS, /* all of field_choice.others */
	PRINT_FIELD_COUNT,
};

/* A bit for each enum print_field. */
typedef uint64_t print_fields;

/* -F can choose for one class of events at a time, as in "trace:comm,trace". */
enum event_class {
	CLASS_HARDWARE,
	CLASS_SOFTWARE,
	CLASS_TRACEPOINT,
	CLASS_RAW,
	CLASS_BREAKPOINT,
	CLASS_SYNTHESIZED,
	CLASS_COUNT,
};

/* What the -F options have said. Zeroed, it leaves the defaults. */
struct field_choice {
	struct field_changes {
		print_fields added, removed;
	} classes[CLASS_COUNT];
	VECTOR(struct field) others;
};

void field_choice_deinit(struct field_choice *choice);

/* Applies one -F to a struct field_choice. */
MUST_CHECK struct error *field_choice_parse(const char *argument, void *choice);

static inline print_fields field_choice_apply(const struct field_choice *choice,
					      enum event_class class, print_fields defaults)
{
	return (defaults & ~choice->classes[class].removed) | choice->classes[class].added;
}

/* All that was asked for by name, for any class. */
print_fields field_choice_named(const struct field_choice *choice);

/* Whether -F said the same of all classes of events. */
bool field_choice_is_uniform(const struct field_choice *choice);

enum event_class event_class_of(const struct event *event);

/* The fields that an event's samples cannot have, going by its attr. */
print_fields fields_unrecorded(const struct event *event);

const char *print_field_name(enum print_field field);
