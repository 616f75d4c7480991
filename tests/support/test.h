/* Unit tests. Each TEST runs in a process of its own, and is reported as a line of TAP. */
#pragma once

#include "lib/base/bytes.h"
#include "lib/base/error.h"

/* The name states a behaviour: TEST(a_later_mapping_clips_an_earlier_one) { ... } */
#define TEST(name)                                                     \
	static void name(void);                                        \
	__attribute__((constructor)) static void register_##name(void) \
	{                                                              \
		test_register(#name, name);                            \
	}                                                              \
	static void name(void)

#define CHECK(condition) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, "%s", #condition))
#define CHECK_EQUAL(expected, actual) \
	test_check_equal(__FILE__, __LINE__, #actual, (uint64_t)(expected), (uint64_t)(actual))
#define CHECK_TEXT(expected, actual) test_check_text(__FILE__, __LINE__, #actual, expected, actual)
#define CHECK_OK(call) test_check_ok(__FILE__, __LINE__, call)

void test_register(const char *name, void (*body)(void));
_Noreturn void test_skip(const char *reason);
_Noreturn void test_fail(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);
void test_check_equal(const char *file, int line, const char *what, uint64_t expected,
		      uint64_t actual);
void test_check_text(const char *file, int line, const char *what, const char *expected,
		     const char *actual);
void test_check_ok(const char *file, int line, struct error *error);

/* The same sequence in every run of a test. */
uint64_t test_random(void);

static inline uint64_t test_random_below(uint64_t limit)
{
	return test_random() % limit;
}
