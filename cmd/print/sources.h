/* Lines of source files, for srccode. Zeroed, it is empty. */
#pragma once

#include "lib/model/stack.h"

struct source_file {
	struct buffer text;
	VECTOR(uint32_t) line_starts;
};

struct sources {
	struct strings paths;
	VECTOR(struct source_file) files; /* by the number of their path, less 1 */
	size_t size; /* of all the texts */
	TABLE(struct last_source_line {
		int32_t tid;
		uint32_t line;
		string_id path;
	}) last_shown;
};

void sources_deinit(struct sources *sources);

/* Appends "|NUMBER TEXT" and a newline, unless that is the line that the thread showed last. */
void sources_put_new_line(struct sources *sources, struct model *model, const struct thread *thread,
			  struct source_frame source, struct buffer *out);
