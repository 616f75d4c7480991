/* Picks the demangler for a name, and is that of OCaml. */
#include "lib/binary/demangle.h"

#include <ctype.h>

#define OCAML_PREFIX "caml"

/* A module's name has a capital, and a name in it follows "__", or a dot since OCaml 5.1. */
static bool is_ocaml(const char *name)
{
	return !strncmp(name, OCAML_PREFIX, strlen(OCAML_PREFIX)) &&
	       isupper((unsigned char)name[strlen(OCAML_PREFIX)]) &&
	       (strstr(name, "__") || strchr(name, '.'));
}

/* Any other character is $ and two hexadecimal digits. */
static void put_ocaml(const char *name, struct buffer *out)
{
	for (const char *at = name + strlen(OCAML_PREFIX); *at; at++) {
		uint8_t byte = (uint8_t)*at;

		if (at[0] == '_' && at[1] == '_') {
			byte = '.';
			at++;
		} else if (at[0] == '$' && isxdigit((unsigned char)at[1]) &&
			   isxdigit((unsigned char)at[2])) {
			byte = (uint8_t)strtoul((char[]){ at[1], at[2], '\0' }, NULL, 16) ?: '?';
			at += 2;
		}
		buffer_put_byte(out, byte);
	}
}

bool demangle(const char *name, struct buffer *out)
{
	if (name[0] == '_' && name[1] && strchr("ZRD", name[1]))
		return demangle_with_libiberty(name, out);
	if (is_ocaml(name))
		put_ocaml(name, out);
	else
		buffer_put_string(out, name);
	return true;
}
