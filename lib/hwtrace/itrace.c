/* Parses the letters of --itrace. */
#include "lib/hwtrace/itrace.h"

#include <ctype.h>

#include "lib/base/bytes.h"

#define PERIOD_DEFAULT 100000
#define BRANCH_DEPTH_DEFAULT 64
#define SEPARATORS " ,"

#define SWITCH(letter, member)                          \
	{                                               \
		letter, offsetof(struct itrace, member) \
	}

static const struct {
	char letter;
	size_t offset;
} switches[] = {
	SWITCH('b', branches),
	SWITCH('c', calls),
	SWITCH('r', returns),
	SWITCH('i', instructions),
	SWITCH('x', transactions),
	SWITCH('w', ptwrites),
	SWITCH('p', power),
	SWITCH('I', interrupts),
	SWITCH('e', errors),
	SWITCH('M', memory),
	SWITCH('f', first_level_cache),
	SWITCH('m', last_level_cache),
	SWITCH('t', tlb),
	SWITCH('a', remote_access),
	SWITCH('Z', timeless),
	SWITCH('T', trusts_timestamps),
};

static const struct {
	const char *suffix;
	enum period_unit unit;
	uint64_t scale;
} units[] = {
	{ "i", PERIOD_INSTRUCTIONS, 1 },       { "t", PERIOD_TICKS, 1 },
	{ "ms", PERIOD_NANOSECONDS, 1000000 }, { "us", PERIOD_NANOSECONDS, 1000 },
	{ "ns", PERIOD_NANOSECONDS, 1 },
};

/* A number too large for 64 bits reads as the largest. */
static bool take_number(const char **at, uint64_t *number)
{
	char *end;

	*at += strspn(*at, SEPARATORS);
	if (!isdigit((unsigned char)**at))
		return false;
	*number = strtoull(*at, &end, 10);
	*at = end + strspn(end, SEPARATORS);
	return true;
}

static struct error *take_period(const char **at, struct itrace *itrace)
{
	if (!take_number(at, &itrace->period) || !**at)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (!bytes_start_with(bytes_of_string(*at), units[i].suffix))
			continue;
		*at += strlen(units[i].suffix);
		itrace->unit = units[i].unit;
		return __builtin_mul_overflow(itrace->period, units[i].scale, &itrace->period) ?
			       error_new("the period is too long") :
			       NULL;
	}
	return error_new("a period ends with i, t, ms, us or ns, as in i100us");
}

static struct error *take_depth(const char **at, uint64_t wanted, uint32_t *depth)
{
	take_number(at, &wanted);
	*depth = (uint32_t)wanted;
	return wanted && wanted <= ITRACE_DEPTH_MAX ?
		       NULL :
		       error_new("a stack holds 1 to %d entries", ITRACE_DEPTH_MAX);
}

static struct error *take_error_flags(const char **at, struct itrace *itrace)
{
	for (; **at == '-' || **at == '+'; *at += 2) {
		if ((*at)[1] != 'o' && (*at)[1] != 'l')
			return error_new("e takes -o (no overflows) and -l (no lost data)");
		if ((*at)[1] == 'o')
			itrace->no_overflow_errors = **at == '-';
		else
			itrace->no_loss_errors = **at == '-';
	}
	return NULL;
}

static struct error *take_letter(const char **at, struct itrace *itrace)
{
	char letter = *(*at)++;
	bool known = strchr(SEPARATORS, letter);

	for (size_t i = 0; i < ARRAY_SIZE(switches); i++)
		if (switches[i].letter == letter)
			known = *((bool *)itrace + switches[i].offset) = true;

	switch (letter) {
	case 'i': return take_period(at, itrace);
	case 'e': return take_error_flags(at, itrace);
	case 'g': return take_depth(at, ITRACE_DEPTH_MAX, &itrace->stack_depth);
	case 'l': return take_depth(at, BRANCH_DEPTH_DEFAULT, &itrace->branch_depth);
	case 'G': return take_depth(at, ITRACE_DEPTH_MAX, &itrace->added_stack_depth);
	case 'L': return take_depth(at, BRANCH_DEPTH_DEFAULT, &itrace->added_branch_depth);
	case 'q': itrace->quickness++; return NULL;
	case 's': return take_number(at, &itrace->skip) ? NULL : error_new("s needs a number");
	default:
		return known ? NULL :
			       error_new("'%c' is %s; choose from bcrixwpIeglGLqsMfmtaZT", letter,
					 strchr("dyoA", letter) ? "a letter that only perf has" :
								  "unknown");
	}
}

struct error *itrace_parse(const char *letters, struct itrace *itrace)
{
	*itrace = (struct itrace){ .period = PERIOD_DEFAULT, .unit = PERIOD_NANOSECONDS };
	while (*letters)
		TRY(take_letter(&letters, itrace));
	if (itrace->quickness && (itrace->stack_depth || itrace->branch_depth ||
				  itrace->added_stack_depth || itrace->added_branch_depth))
		return error_new("q skips most branches, so it cannot give stacks");
	itrace->branches |= itrace->calls || itrace->returns;
	if (!itrace->period) {
		itrace->period = 1;
		itrace->unit = PERIOD_INSTRUCTIONS;
	}
	return NULL;
}

void itrace_make_quick(struct itrace *itrace)
{
	itrace->quickness = max(itrace->quickness, 1);
	itrace->stack_depth = itrace->branch_depth = 0;
	itrace->added_stack_depth = itrace->added_branch_depth = 0;
}
