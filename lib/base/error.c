/* Errors as values. */
#include "lib/base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "lib/base/memory.h"

/* The calling function's format and variable arguments, as allocated text. */
#define FORMATTED(format)                                     \
	({                                                    \
		va_list arguments;                            \
		va_start(arguments, format);                  \
		char *result = xvasprintf(format, arguments); \
		va_end(arguments);                            \
		result;                                       \
	})

static struct error *error_create(enum error_kind kind, char *message)
{
	struct error *error = xnew(struct error);

	*error = (struct error){ kind, message, message };
	return error;
}

struct error *error_new(const char *format, ...)
{
	return error_create(ERROR_FAILED, FORMATTED(format));
}

struct error *error_errno(const char *format, ...)
{
	int cause = errno;
	AUTO_FREE char *text = FORMATTED(format);

	return error_create(ERROR_FAILED, xasprintf("%s: %s", text, strerror(cause)));
}

static struct error *error_at(enum error_kind kind, uint64_t offset, char *text)
{
	struct error *error = error_create(kind, xasprintf("offset %" PRIu64 ": %s", offset, text));

	free(text);
	return error;
}

struct error *error_damaged(uint64_t offset, const char *format, ...)
{
	return error_at(ERROR_DAMAGED, offset, FORMATTED(format));
}

struct error *error_cut(uint64_t offset, const char *format, ...)
{
	return error_at(ERROR_CUT, offset, FORMATTED(format));
}

struct error *error_wrap(struct error *error, const char *format, ...)
{
	if (!error)
		return NULL;

	AUTO_FREE char *context = FORMATTED(format);
	AUTO_FREE char *before = error->message;

	error->message = xasprintf("%s: %s", context, before);
	error->cause = error->message + strlen(error->message) - strlen(error->cause);
	return error;
}

void error_free(struct error *error)
{
	if (error)
		free(error->message);
	free(error);
}
