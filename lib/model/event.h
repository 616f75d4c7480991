/* What was sampled: a perf_event_attr with a name and, for tracepoints and probes, typed fields. */
#pragma once

#include "lib/base/bytes.h"

struct sample;

/* Bits of event_attr.flags, in the order of perf_event_attr's bit fields. */
enum event_flag {
	EVENT_EXCLUDE_USER = 1 << 4,
	EVENT_EXCLUDE_KERNEL = 1 << 5,
	EVENT_EXCLUDE_HV = 1 << 6,
	EVENT_FREQ = 1 << 10,
	EVENT_PRECISE_IP = 3 << 15,
	EVENT_SAMPLE_ID_ALL = 1 << 18,
	EVENT_EXCLUDE_HOST = 1 << 19,
	EVENT_EXCLUDE_GUEST = 1 << 20,
	EVENT_WRITE_BACKWARD = 1 << 27,
};

/* The members of perf_event_attr that say how to read samples. Those not recorded are 0. */
struct event_attr {
	uint32_t type;
	uint64_t config, config1, config2;
	uint64_t period; /* or frequency, with EVENT_FREQ */
	uint64_t sample_type, read_format, branch_sample_type;
	uint64_t flags;
	uint64_t user_regs, intr_regs;
};

/* Stored in streams: add at the end. */
enum field_type {
	FIELD_UNSIGNED,
	FIELD_SIGNED,
	FIELD_HEX, /* unsigned, and best shown in hexadecimal */
	FIELD_STRING,
	FIELD_BYTES, /* the types of later releases are shown as this one */
};

/* Stored in streams: add at the end. */
enum field_place {
	FIELD_IN_RAW, /* at `offset` in sample.raw; a size of 0 reaches to its end */
	FIELD_DATA_LOC, /* 32 bits there hold its size << 16 | its offset */
	FIELD_REL_LOC, /* the same, with the offset counted from after those bits */
	FIELD_IN_ADDED, /* at `offset` in sample.added, which is little-endian */
};

struct event_field {
	char *name;
	enum field_type type;
	enum field_place place;
	uint32_t offset, size;
	uint32_t item_size; /* of an array of numbers; else 0 */
};

/* An event is complete before the first record that refers to it, and does not change after. */
struct event {
	uint32_t id; /* from 1; outlives resets */
	struct machine *machine;
	char *name;
	struct event_attr attr;
	struct bytes attr_bytes; /* the whole perf_event_attr at its recorded size, little-endian */
	VECTOR(uint64_t) ids; /* the kernel's, as sample.id and sample.read give them */
	char *format; /* the text of tracefs's format file, or NULL */
	VECTOR(struct event_field) fields;
};

void event_destroy(struct event *event);

void event_set_name(struct event *event, struct bytes name);

/* Keeps a copy of a little-endian perf_event_attr of any size, and decodes it. */
void event_set_attr(struct event *event, struct bytes attr);

/* `field` gives everything but the name. */
void event_add_field(struct event *event, struct bytes name, struct event_field field);

/* NULL if the event has no such field. */
const struct event_field *event_find_field(const struct event *event, const char *name);

struct field_value {
	struct bytes bytes; /* a string stops before its NUL */
	uint64_t number; /* of a single number; sign-extended if it is signed */
	bool big_endian;
};

/* False if the sample's payload does not hold the field. */
bool event_read_field(const struct event *event, const struct event_field *field,
		      const struct sample *sample, struct field_value *value);

static inline bool field_is_number(const struct event_field *field)
{
	return field->type <= FIELD_HEX && !field->item_size;
}

/* One of the value->bytes.size / field->item_size numbers of an array. */
uint64_t field_item(const struct event_field *field, const struct field_value *value, size_t index);
