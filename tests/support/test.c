/* Runs the unit tests of one program. */
#include "tests/support/test.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/hash.h"

#define EXIT_SKIPPED 77

struct test {
	const char *name;
	void (*body)(void);
};

static VECTOR(struct test) tests;
static const char *running;

void test_register(const char *name, void (*body)(void))
{
	vector_push(&tests, (struct test){ name, body });
}

void test_skip(const char *reason)
{
	printf("ok %s # skip %s\n", running, reason);
	_exit(EXIT_SKIPPED);
}

void test_fail(const char *file, int line, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	printf("# %s:%d: %s\n", file, line, xvasprintf(format, arguments));
	va_end(arguments);
	_exit(EXIT_FAILURE);
}

void test_check_equal(const char *file, int line, const char *what, uint64_t expected,
		      uint64_t actual)
{
	if (expected != actual)
		test_fail(file, line, "%s is %#" PRIx64 ", not %#" PRIx64, what, actual, expected);
}

void test_check_text(const char *file, int line, const char *what, const char *expected,
		     const char *actual)
{
	if (!actual || strcmp(expected, actual) != 0)
		test_fail(file, line, "%s is \"%s\", not \"%s\"", what, actual ? actual : "(null)",
			  expected);
}

void test_check_ok(const char *file, int line, struct error *error)
{
	if (error)
		test_fail(file, line, "%s", error->message);
}

uint64_t test_random(void)
{
	static uint64_t counter;

	return hash_mix(hash_mix(hash_mix(0, ++counter), 1), 2);
}

int main(void)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	vector_for_each(test, &tests) {
		int status = -1;

		running = test->name;

		pid_t child = fork();

		if (!child) {
			test->body();
			exit(EXIT_SUCCESS);
		}
		waitpid(child, &status, 0);
		if (!WIFEXITED(status) || WEXITSTATUS(status) != EXIT_SKIPPED)
			printf("%s %s\n", status ? "not ok" : "ok", test->name);
	}
	return tests.count ? EXIT_SUCCESS : EXIT_FAILURE;
}
