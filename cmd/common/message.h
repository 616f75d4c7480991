/* What a command says on standard error, and its exit statuses. */
#pragma once

#include "lib/base/error.h"

enum exit_status {
	EXIT_DONE = 0,
	EXIT_NO = 1, /* the answer is no */
	EXIT_ERROR = 2, /* bad usage, failed I/O, or not a recording */
	EXIT_DAMAGED = 3, /* the input is cut or damaged */
};

/* The name that starts every message. */
void message_set_command(const char *name);
const char *message_command(void);

/* One line, with control characters escaped. */
void message(const char *format, ...) PRINTF_LIKE(1, 2);

/* Prints and frees an error, and returns the exit status for it. */
enum exit_status message_error(struct error *error);

/* Prints an error and exits, removing unfinished output. For mistakes in the command line. */
_Noreturn void die(struct error *error);

/* Draws a progress bar, which the next message or a negative share erases. */
void message_progress(double share);
