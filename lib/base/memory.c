/* Allocation that does not fail, and growable arrays. */
#include "lib/base/memory.h"

#include <stdio.h>
#include <string.h>

__attribute__((weak)) _Noreturn void memory_exhausted(void)
{
	abort();
}

static void *checked(void *memory)
{
	if (!memory)
		memory_exhausted();
	return memory;
}

void *xmalloc(size_t size)
{
	return checked(malloc(max(size, 1)));
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(max(count, 1), size));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, max(count, 1), size));
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xvasprintf(const char *format, va_list arguments)
{
	char *text;

	if (vasprintf(&text, format, arguments) < 0)
		memory_exhausted();
	return text;
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	return text;
}

void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	*capacity = max(max(needed, 8), *capacity * 2);
	return xreallocarray(items, *capacity, item_size);
}
