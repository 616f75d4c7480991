/*
 * Demangling by libiberty. Only these three entry points are linked in. It knows Ada too, but any C
 * name with two underscores would pass for that.
 */
#include "lib/binary/demangle.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/* D's demangler recurses with no limit of its own. */
#define D_NAME_SIZE_MAX 4096

/* It calls this and xmalloc(). Left to libiberty, this one would bring a second xmalloc() along. */
void *xrealloc(void *old, size_t size)
{
	return xreallocarray(old, size, 1);
}

static void append(const char *text, size_t size, void *out)
{
	buffer_put(out, text, size);
}

/* It always gives the parameters, in the last parentheses, and then words such as "const". */
static bool put_d(const char *name, struct buffer *out)
{
	AUTO_FREE char *text = strlen(name) < D_NAME_SIZE_MAX ? dlang_demangle(name, DMGL_NO_OPTS) :
								NULL;
	char *at = text ? strrchr(text, ')') : NULL;

	if (at && !strchr(at, '.')) {
		for (int depth = 1; depth && at > text;) {
			at--;
			depth += (*at == ')') - (*at == '(');
		}
		*at = '\0';
	}
	buffer_put_bytes(out, bytes_of_string(text));
	return text && *text;
}

bool demangle_with_libiberty(const char *name, struct buffer *out)
{
	size_t start = out->size;

	/* Rust's older mangling is valid C++ too, so Rust goes first. */
	if (name[1] == 'D' ? put_d(name, out) :
			     rust_demangle_callback(name, DMGL_NO_OPTS, append, out))
		return true;
	out->size = start;
	if (cplus_demangle_v3_callback(name, DMGL_NO_OPTS, append, out))
		return true;
	out->size = start;
	buffer_put_string(out, name);
	return true;
}
