/* Without libtraceevent, no interpreter is ever made. */
#include "lib/tracepoint/interpreter.h"

struct print_interpreter *print_interpreter_create(const struct event *event,
						   const struct tracepoint_kernel *kernel,
						   struct bytes payload)
{
	return NULL;
}

void print_interpreter_destroy(struct print_interpreter *interpreter)
{
}

void print_interpreter_put(struct print_interpreter *interpreter, struct bytes payload,
			   struct buffer *out)
{
}
