/* Without libiberty, names stay mangled. */
#include "lib/binary/demangle.h"

bool demangle_with_libiberty(const char *name, struct buffer *out)
{
	buffer_put_string(out, name);
	return name[1] == 'D'; /* as _DYNAMIC is no mangled name */
}
