/* The parts of a line of text. printer.c has the table that puts them in order. */
#pragma once

#include "formats/frame_texts.h"
#include "formats/payload_texts.h"

#define WHO_CACHE_SIZE 64

/* The name, IDs and CPU at the start of a line, which many lines share. */
struct who_text {
	struct who_key {
		uint64_t comm_stamp;
		int32_t pid, tid;
		uint32_t cpu, style;
	} key;
	struct buffer text;
};

struct text_printer {
	struct printer printer;
	struct model *model;
	const struct print_options *options;
	MEMO(struct text_layout *) layouts; /* by event */
	struct frame_texts frames; /* the lines of stacks, with `frame_fields` */
	print_fields frame_fields;
	struct payload_texts payloads;
	struct cgroup_names cgroups;

	struct who_text who[WHO_CACHE_SIZE];
	MEMO(struct buffer) event_names; /* escaped */

	/* Columns that grow. */
	size_t events_measured, event_width;
	size_t data_source_width;
};

/* The record that is being printed. */
struct text_line {
	struct text_printer *printer;
	const struct record *record;
	const struct thread *thread; /* whose name starts the line; may be NULL */
	print_fields fields;
	bool has_stack; /* it is printed, a line for each frame */
};

typedef void text_part(const struct text_line *line, struct buffer *out);

static inline bool line_shows(const struct text_line *line, enum print_field field)
{
	return line->fields & BIT(field);
}

/* heading.c: what any record starts with. */
text_part text_put_host, text_put_machine_pid, text_put_vcpu, text_put_who, text_put_misc,
	text_put_wall_time, text_put_time, text_put_period, text_put_event;

/* places.c: addresses and their names. */
text_part text_put_ip, text_put_addr, text_put_branch_target, text_put_branch_stack, text_put_call;
frame_printer text_put_stack_frame; /* its context is the printer */

/* values.c: the other fields of a sample. */
text_part text_put_flags, text_put_payload, text_put_data_source, text_put_weights, text_put_cgroup,
	text_put_registers, text_put_bpf_output, text_put_instruction, text_put_pages, text_put_ipc;

/* sideband.c: the rest of the line, for a record that is not a sample. */
text_part text_put_sideband;
text_part text_put_trace_error; /* a whole line */
