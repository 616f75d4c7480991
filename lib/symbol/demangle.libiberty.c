/* Demangling by libiberty. Only these two entry points are linked in. */
#include "lib/symbol/demangle.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

static void append(const char *text, size_t size, void *out)
{
	buffer_put(out, text, size);
}

bool demangle(const char *name, struct buffer *out)
{
	size_t start = out->size;

	if (name[0] == '_' && (name[1] == 'Z' || name[1] == 'R')) {
		/* Rust's older mangling is valid C++ too, so Rust goes first. */
		if (rust_demangle_callback(name, DMGL_NO_OPTS, append, out))
			return true;
		out->size = start;
		if (cplus_demangle_v3_callback(name, DMGL_NO_OPTS, append, out))
			return true;
		out->size = start;
	}
	buffer_put_string(out, name);
	return true;
}
