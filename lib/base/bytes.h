/* A view of bytes that somebody else owns, and unaligned loads and stores. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "lib/base/memory.h"

struct bytes {
	const uint8_t *data;
	size_t size;
};

/* For printf's "%.*s". */
#define BYTES_ARG(view) (int)(view).size, (view).size ? (const char *)(view).data : ""

static inline struct bytes bytes_of(const void *data, size_t size)
{
	return (struct bytes){ data, size };
}

/* NULL counts as empty. */
static inline struct bytes bytes_of_string(const char *text)
{
	return bytes_of(text, text ? strlen(text) : 0);
}

/* What comes before the first NUL, or all if there is none. */
static inline struct bytes bytes_until_nul(struct bytes view)
{
	return bytes_of(view.data, view.size ? strnlen((const char *)view.data, view.size) : 0);
}

static inline bool bytes_equal(struct bytes a, struct bytes b)
{
	return a.size == b.size && (!a.size || !memcmp(a.data, b.data, a.size));
}

static inline int bytes_compare(struct bytes a, struct bytes b)
{
	int order = a.size && b.size ? memcmp(a.data, b.data, min(a.size, b.size)) : 0;

	return order ? order : compare(a.size, b.size);
}

static inline bool bytes_start_with(struct bytes view, const char *prefix)
{
	size_t size = strlen(prefix);

	return view.size >= size && bytes_equal(bytes_of(view.data, size), bytes_of(prefix, size));
}

static inline bool bytes_end_with(struct bytes view, const char *suffix)
{
	size_t size = strlen(suffix);

	return view.size >= size && !memcmp(view.data + view.size - size, suffix, size);
}

/* A copy with a NUL after it. The caller frees it. */
static inline char *bytes_to_string(struct bytes view)
{
	char *copy = xmalloc(view.size + 1);

	if (view.size)
		memcpy(copy, view.data, view.size);
	copy[view.size] = '\0';
	return copy;
}

/* A copy, to be released with bytes_free(). */
static inline struct bytes bytes_clone(struct bytes view)
{
	return bytes_of(bytes_to_string(view), view.size);
}

static inline void bytes_free(struct bytes clone)
{
	free((void *)clone.data);
}

#define DEFINE_ACCESSORS(bits)                                                             \
	static inline uint##bits##_t load_u##bits(const void *from, bool big_endian)       \
	{                                                                                  \
		uint##bits##_t value;                                                      \
		memcpy(&value, from, sizeof(value));                                       \
		return unlikely(big_endian) ? be##bits##toh(value) : le##bits##toh(value); \
	}                                                                                  \
	static inline uint##bits##_t load_le##bits(const void *from)                       \
	{                                                                                  \
		return load_u##bits(from, false);                                          \
	}                                                                                  \
	static inline void store_le##bits(void *to, uint##bits##_t value)                  \
	{                                                                                  \
		value = htole##bits(value);                                                \
		memcpy(to, &value, sizeof(value));                                         \
	}

/* load_u16(), load_le16(), store_le16(), and the same for 32 and 64 bits. */
DEFINE_ACCESSORS(16)
DEFINE_ACCESSORS(32)
DEFINE_ACCESSORS(64)
#undef DEFINE_ACCESSORS
