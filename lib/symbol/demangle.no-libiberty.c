/* Without libiberty, names stay mangled. */
#include "lib/symbol/demangle.h"

bool demangle(const char *name, struct buffer *out)
{
	buffer_put_string(out, name);
	return name[0] != '_' || (name[1] != 'Z' && name[1] != 'R');
}
