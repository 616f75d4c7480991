/* The members of a record's JSON object that need no names of code. */
#pragma once

#include "formats/describe.h"

/* A sample's numbers, registers, counts and payload. */
void json_put_sample_values(const struct record *record, struct buffer *out);

/* For a record that has a group: its "type", and what only that type has. */
const char *json_sideband_type(const struct record *record);
void json_put_sideband(const struct record *record, struct buffer *out);
