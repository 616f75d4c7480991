/* The members of a record's JSON object that need no names of code. */
#pragma once

#include "formats/describe.h"
#include "lib/field/field.h"

/* After its key. Addresses, bytes and the time of day are strings, and a time is nanoseconds. */
void json_put_value(struct buffer *out, const struct value *value);

/* A sample's numbers, registers, counts and payload. */
void json_put_sample_values(const struct record *record, struct buffer *out);

/* For a record that has a group: its "type", and what only that type has. */
const char *json_sideband_type(const struct record *record);
void json_put_sideband(const struct record *record, struct buffer *out);
