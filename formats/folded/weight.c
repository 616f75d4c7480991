/* The numbers at the ends of folded lines, added up exactly in decimal. */
#include "formats/folded/weight.h"

#include <ctype.h>
#include <math.h>

#define FRACTION_DIGITS 18
#define ONE 1000000000000000000ULL

/* A scaled total stays below this, so that a double holds it exactly. */
#define SCALED_TOTAL_MAX 1e15

static size_t count_digits(struct bytes word, size_t start)
{
	size_t end = start;

	while (end < word.size && isdigit(word.data[end]))
		end++;
	return end - start;
}

/* An exponent needs its sign, which printf always writes. Without, "1e3" may be an address. */
static bool take_exponent(struct bytes *word, int *exponent)
{
	size_t start = word->size;

	*exponent = 0;
	while (start && word->size - start < 3 && isdigit(word->data[start - 1]))
		start--;
	if (start < 2 || tolower(word->data[start - 2]) != 'e')
		return true;
	for (size_t at = start; at < word->size; at++)
		*exponent = 10 * *exponent + word->data[at] - '0';

	uint8_t sign = word->data[start - 1];
	bool has_digits = start < word->size;

	*exponent = sign == '-' ? -*exponent : *exponent;
	word->size = start - 2;
	return has_digits && (sign == '-' || sign == '+');
}

static bool append_digit(uint64_t *number, unsigned int digit)
{
	return !__builtin_mul_overflow(*number, 10, number) &&
	       !__builtin_add_overflow(*number, digit, number);
}

bool folded_parse_weight(struct bytes word, struct folded_weight *weight)
{
	size_t before = count_digits(word, 0), after = 0;
	int exponent = 0;

	if (before < word.size) {
		if (!take_exponent(&word, &exponent))
			return false;

		bool has_point = before < word.size && word.data[before] == '.';

		after = has_point ? count_digits(word, before + 1) : 0;
		if (before + has_point + after != word.size)
			return false;
	}

	/* Digits from this place on stand for less than 1. */
	ptrdiff_t point = (ptrdiff_t)before + exponent, count = (ptrdiff_t)(before + after);

	*weight = (struct folded_weight){};
	for (ptrdiff_t at = 0; at < max(point, count) && at < point + FRACTION_DIGITS; at++) {
		unsigned int digit = at < count ? word.data[at + ((size_t)at >= before)] - '0' : 0;

		if (at >= point)
			weight->fraction += digit * power_of_ten(FRACTION_DIGITS - 1 -
								 (unsigned int)(at - point));
		else if (!append_digit(&weight->whole, digit))
			return false;
	}
	return count > 0;
}

struct folded_weight folded_weight_unscale(uint64_t scaled, uint64_t decimals)
{
	uint64_t scale = power_of_ten((unsigned int)min(decimals, FRACTION_DIGITS));

	return (struct folded_weight){ scaled / scale, scaled % scale * (ONE / scale) };
}

void fractions_begin(struct fractions *fractions, struct calltree *tree)
{
	*fractions = (struct fractions){ .tree = tree };
	for (node_id node = 1; tree->decimals && node <= tree->nodes.count; node++) {
		uint64_t *self = &tree->nodes.rows[node].self;
		struct folded_weight weight = folded_weight_unscale(*self, tree->decimals);

		*self = weight.whole;
		*memo_at(&fractions->by_node, 0, node) = weight.fraction;
	}
	tree->decimals = 0;
}

void fractions_add(struct fractions *fractions, node_id node, struct folded_weight weight)
{
	calltree_add(fractions->tree, node, weight.whole);
	if (!weight.fraction)
		return;

	uint64_t *sum = memo_at(&fractions->by_node, 0, node);

	*sum += weight.fraction;
	calltree_add(fractions->tree, node, *sum / ONE);
	*sum %= ONE;
}

static unsigned int choose_decimals(struct fractions *fractions)
{
	const struct calltree *tree = fractions->tree;
	unsigned int decimals = 0;
	double total = 0;

	for (node_id node = 1; node <= tree->nodes.count; node++) {
		uint64_t fraction = *memo_at(&fractions->by_node, 0, node);

		total += (double)tree->nodes.rows[node].self + (double)fraction / (double)ONE;
		while (fraction % power_of_ten(FRACTION_DIGITS - decimals))
			decimals++;
	}
	while (decimals && total * (double)power_of_ten(decimals) >= SCALED_TOTAL_MAX)
		decimals--;
	return decimals;
}

bool fractions_end(struct fractions *fractions)
{
	struct calltree *tree = fractions->tree;
	bool rounded = false;

	if (!fractions->by_node.slots)
		return false;
	tree->decimals = choose_decimals(fractions);

	uint64_t scale = power_of_ten(tree->decimals), step = ONE / scale;

	for (node_id node = 1; node <= tree->nodes.count; node++) {
		uint64_t *self = &tree->nodes.rows[node].self;
		uint64_t fraction = *memo_at(&fractions->by_node, 0, node);
		uint64_t steps = (fraction + step / 2) / step;

		*self *= scale;
		weight_add(self, steps);
		rounded |= fabs((double)fraction / (double)step - (double)steps) >
			   1e-6 * (double)*self;
	}
	memo_deinit(&fractions->by_node);
	return rounded;
}
