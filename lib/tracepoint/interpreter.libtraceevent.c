/* Any "print fmt", through libtraceevent. */
#include "lib/tracepoint/interpreter.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <traceevent/event-parse.h>
#include <unistd.h>

#include "lib/base/text.h"
#include "lib/model/machine.h"

/* A payload is followed by this many zeroes, so that a string in it ends. */
#define PAYLOAD_SLACK 256
#define TRIAL_SECONDS 2

struct print_interpreter {
	struct machine *machine;
	struct tracepoint_kernel kernel;
	struct tep_handle *tep;
	struct tep_event *format;
	struct trace_seq line;
	struct buffer payload;
};

static char *find_function(void *context, unsigned long long *address, char **module)
{
	const struct print_interpreter *interpreter = context;
	const struct tracepoint_kernel *kernel = &interpreter->kernel;
	uint64_t start = *address;
	const char *name = kernel->find_function(kernel->context, interpreter->machine, *address,
						 &start);

	*address = start;
	*module = NULL;
	return (char *)name;
}

static struct print_interpreter *create(const struct event *event,
					const struct tracepoint_kernel *kernel)
{
	struct print_interpreter *interpreter = xnew(struct print_interpreter);
	struct tep_handle *tep = tep_alloc();
	AUTO_FREE char *strings = bytes_to_string(kernel->strings);

	if (!tep)
		memory_exhausted();
	*interpreter = (struct print_interpreter){ event->machine, *kernel, tep };
	trace_seq_init(&interpreter->line);
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_file_bigendian(tep,
			       event->machine->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_long_size(tep, kernel->word_size == 4 ? 4 : 8);
	if (*strings)
		tep_parse_printk_formats(tep, strings);
	if (kernel->find_function)
		tep_set_function_resolver(tep, find_function, interpreter);
	/* With a "print fmt" that it cannot parse, the library still shows the fields. */
	if (!tep_parse_format(tep, &interpreter->format, event->format, strlen(event->format),
			      "") &&
	    tep_find_common_field(interpreter->format, "common_type"))
		return interpreter;
	print_interpreter_destroy(interpreter);
	return NULL;
}

static _Noreturn void try_and_exit(const struct event *event, struct tracepoint_kernel kernel,
				   struct bytes payload)
{
	struct buffer out = {};

	/* The command's handlers would remove its output, and the library may talk. */
	for (int number = 1; number < SIGRTMIN; number++)
		signal(number, SIG_DFL);
	prctl(PR_SET_DUMPABLE, 0);
	close(STDERR_FILENO);
	setrlimit(RLIMIT_CPU, &(struct rlimit){ TRIAL_SECONDS, TRIAL_SECONDS });
	kernel.find_function = NULL;

	struct print_interpreter *interpreter = create(event, &kernel);

	if (!interpreter)
		_exit(EXIT_FAILURE);
	print_interpreter_put(interpreter, payload, &out);
	print_interpreter_destroy(interpreter);
	_exit(EXIT_SUCCESS);
}

/* The library crashes on many a malformed format, so a child process tries each one first. */
struct print_interpreter *print_interpreter_create(const struct event *event,
						   const struct tracepoint_kernel *kernel,
						   struct bytes payload)
{
	pid_t child = fork();
	int status = 0;

	if (!child)
		try_and_exit(event, *kernel, payload);
	if (child > 0)
		TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
	return status ? NULL : create(event, kernel);
}

void print_interpreter_destroy(struct print_interpreter *interpreter)
{
	tep_reset_function_resolver(interpreter->tep);
	tep_free(interpreter->tep);
	trace_seq_destroy(&interpreter->line);
	buffer_deinit(&interpreter->payload);
	free(interpreter);
}

void print_interpreter_put(struct print_interpreter *interpreter, struct bytes payload,
			   struct buffer *out)
{
	interpreter->payload.size = 0;
	buffer_put_bytes(&interpreter->payload, payload);
	buffer_fill(&interpreter->payload, 0, PAYLOAD_SLACK);

	struct tep_record record = { .data = interpreter->payload.data, .size = (int)payload.size };

	trace_seq_reset(&interpreter->line);
	tep_print_event(interpreter->tep, &interpreter->line, &record, "%s", TEP_PRINT_INFO);

	struct bytes line = bytes_of(interpreter->line.buffer, interpreter->line.len);

	if (bytes_end_with(line, "\n"))
		line.size--;
	text_escape_with_tabs(out, line);
}
