/* Allocation that does not fail, and growable arrays. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include "lib/base/compiler.h"

/* Called when memory runs out. It aborts, unless the program defines its own. */
_Noreturn void memory_exhausted(void);

void *xmalloc(size_t size);
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *old, size_t count, size_t size);
char *xstrdup(const char *text);
char *xvasprintf(const char *format, va_list arguments) PRINTF_LIKE(1, 0);
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);

/* One zeroed object. */
#define xnew(type) ((type *)xcalloc(1, sizeof(type)))

static inline void free_indirect(void *pointer)
{
	free(*(void **)pointer);
}

#define AUTO_FREE CLEANUP(free_indirect)

/* A growable array. Zeroed, it is empty. Growth moves the items. */
#define VECTOR(type)                    \
	struct {                        \
		type *items;            \
		size_t count, capacity; \
	}

void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

#define vector_reserve(vector, needed)                                                             \
	do {                                                                                       \
		if (unlikely((size_t)(needed) > (vector)->capacity))                               \
			(vector)->items = vector_grow((vector)->items, &(vector)->capacity,        \
						      (needed), sizeof(typeof(*(vector)->items))); \
	} while (0)

#define vector_push(vector, ...)                                  \
	do {                                                      \
		typeof(*(vector)->items) pushed_ = (__VA_ARGS__); \
		vector_reserve(vector, (vector)->count + 1);      \
		(vector)->items[(vector)->count++] = pushed_;     \
	} while (0)

#define vector_last(vector) ((vector)->items[(vector)->count - 1])
#define vector_pop(vector) ((vector)->items[--(vector)->count])

/* `item` points at each item in turn. The body must not grow the vector. */
#define vector_for_each(item, vector)                          \
	for (typeof(*(vector)->items) *item = (vector)->items; \
	     item && item < (vector)->items + (vector)->count; item++)

#define vector_sort(vector, comparator)                                                           \
	do {                                                                                      \
		if ((vector)->count > 1)                                                          \
			qsort((vector)->items, (vector)->count, sizeof(typeof(*(vector)->items)), \
			      comparator);                                                        \
	} while (0)

/* In a vector sorted by `member` (.start or ->start), how many items have it at most `limit`. */
#define vector_count_up_to(vector, member, limit)                       \
	({                                                              \
		size_t low_ = 0, high_ = (vector)->count;               \
		while (low_ < high_) {                                  \
			size_t middle_ = low_ + (high_ - low_) / 2;     \
			if ((vector)->items[middle_] member <= (limit)) \
				low_ = middle_ + 1;                     \
			else                                            \
				high_ = middle_;                        \
		}                                                       \
		low_;                                                   \
	})

#define vector_deinit(vector)                             \
	do {                                              \
		free((vector)->items);                    \
		(vector)->items = NULL;                   \
		(vector)->count = (vector)->capacity = 0; \
	} while (0)
