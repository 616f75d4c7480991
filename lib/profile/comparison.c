/*
 * Tells change from noise. A function's samples are taken for a Poisson count, which gives the
 * error of sampling. Whatever spread the runs of a side have beyond that is a second error.
 */
#include "lib/profile/comparison.h"

#include <ctype.h>
#include <math.h>

/* Weights that add up to more than this are not counts of samples. */
#define SAMPLES_MAX 1e7

/* Student's t for 99%, one-sided, by degrees of freedom from 1. */
static const double student[] = { 31.82, 6.96, 4.54, 3.75, 3.36, 3.14, 3.00 };

void comparison_deinit(struct comparison *comparison)
{
	strings_deinit(&comparison->names);
	vector_deinit(&comparison->rows);
}

double comparison_weigh(const struct calltree *tree)
{
	double weight = 0;

	for (node_id node = 1; node <= tree->nodes.count; node++)
		weight += (double)tree->nodes.rows[node].self;
	return weight;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
	while (b) {
		uint64_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

static int ascending(const void *a, const void *b)
{
	return compare(*(const uint64_t *)a, *(const uint64_t *)b);
}

double comparison_guess_period(const struct calltree *tree)
{
	double total = comparison_weigh(tree);
	AUTO_FREE uint64_t *weights = xcalloc(tree->nodes.count + 1, sizeof(*weights));
	uint64_t divisor = 0;
	size_t count = 0;

	if (total <= SAMPLES_MAX)
		return 1;
	for (node_id node = 1; node <= tree->nodes.count; node++) {
		weights[count] = tree->nodes.rows[node].self;
		divisor = common_divisor(weights[count], divisor);
		count += weights[count] > 0;
	}
	if (total / (double)divisor <= SAMPLES_MAX)
		return (double)divisor;
	/* The period varied. In a real profile, a quarter of the stacks were seen only once. */
	qsort(weights, count, sizeof(*weights), ascending);
	count /= 4;
	return (double)weights[count];
}

/*
 * Less what compilers add anew in each build: f.isra.0, f.cold, f.llvm.123, f::h0123456789abcdef.
 */
static struct bytes stable_name(struct bytes name)
{
	static const char *const marks[] = { ".isra.", ".constprop.", ".part.",	  ".cold",
					     ".llvm.", ".lto_priv.",  ".__uniq.", " [clone " };
	const size_t hash_size = strlen("::h") + 16;

	for (size_t i = 0; i < ARRAY_SIZE(marks) && name.data[0] != '['; i++) {
		const uint8_t *mark = memmem(name.data + 1, name.size - 1, marks[i],
					     strlen(marks[i]));
		size_t end = mark ? (size_t)(mark - name.data) + strlen(marks[i]) : 0;

		if (mark && (end == name.size || !isalpha(name.data[end])))
			name.size = (size_t)(mark - name.data);
	}
	if (name.size > hash_size && !memcmp(name.data + name.size - hash_size, "::h", 3) &&
	    strspn((const char *)name.data + name.size - 16, "0123456789abcdef") >= 16)
		name.size -= hash_size;
	return name;
}

static void add_value(const struct comparison *comparison, struct moments *moments, double weight,
		      double total, double period)
{
	double value = comparison->shares ? weight / total : weight;

	moments->sum += value;
	moments->squares += value * value;
	moments->sampling += comparison->shares ? value * (1 - value) * period / total :
						  weight * period;
}

void comparison_add_run(struct comparison *comparison, enum side side, const struct calltree *tree,
			double period)
{
	double total = comparison_weigh(tree);
	MEMO(string_id) renamed = {};
	MEMO(double) weights = {};

	for (node_id node = 1; node <= tree->nodes.count; node++) {
		const struct calltree_node *leaf = &tree->nodes.rows[node];
		string_id *name = memo_at(&renamed, 0, leaf->key.name);

		if (!leaf->self)
			continue;
		if (!*name)
			*name = strings_intern(&comparison->names,
					       stable_name(calltree_name(tree, node)));
		if (*name > comparison->rows.count)
			vector_push(&comparison->rows, (struct comparison_row){ *name });
		*memo_at(&weights, 0, *name) += (double)leaf->self;
	}
	vector_for_each(row, &comparison->rows)
		add_value(comparison, &row->moments[side], *memo_at(&weights, 0, row->name), total,
			  period);
	add_value(comparison, &comparison->total.moments[side], total, total, period);
	comparison->runs[side]++;
	comparison->samples[side] += total / period;
	memo_deinit(&renamed);
	memo_deinit(&weights);
}

/* Of the difference of the two means. */
static double sampling_variance(const struct comparison *comparison,
				const struct comparison_row *row)
{
	double variance = 0;

	for (enum side side = 0; side < SIDE_COUNT; side++)
		variance += row->moments[side].sampling / pow(comparison->runs[side], 2);
	return variance;
}

/* `sigmas` is how many standard errors noise may reach. */
static void bound_row(const struct comparison *comparison, struct comparison_row *row,
		      double sigmas)
{
	uint32_t freedom = comparison->runs[SIDE_BASE] + comparison->runs[SIDE_NEW] - 2;
	double excess = 0, per_run = 0;

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct moments *moments = &row->moments[side];
		double runs = comparison->runs[side];

		row->mean[side] = moments->sum / runs;
		excess += moments->squares - moments->sum * row->mean[side] -
			  moments->sampling * (runs - 1) / runs;
		per_run += 1 / runs;
	}
	row->change = row->mean[SIDE_NEW] - row->mean[SIDE_BASE];
	row->bound = sigmas * sqrt(sampling_variance(comparison, row));
	if (freedom && excess > 0) {
		double t = fmax(student[min(freedom, ARRAY_SIZE(student)) - 1], sigmas);

		row->bound = hypot(row->bound, t * sqrt(excess / freedom * per_run));
	}
}

static int rank_of(const struct comparison_row *row)
{
	return comparison_grew(row) ? 0 : comparison_shrank(row) ? 1 : 2;
}

static int in_order(const void *a, const void *b, void *names)
{
	const struct comparison_row *left = a, *right = b;
	int order = compare(rank_of(left), rank_of(right));

	if (!order)
		order = compare(fabs(right->change), fabs(left->change));
	return order ? order :
		       bytes_compare(strings_get(names, left->name),
				     strings_get(names, right->name));
}

void comparison_finish(struct comparison *comparison)
{
	/* Among more functions, noise reaches further in some: about 1 run in 100 shows one. */
	double sigmas = fmax(3, sqrt(2 * log(20.0 * (double)comparison->rows.count)));

	vector_for_each(row, &comparison->rows)
		bound_row(comparison, row, sigmas);
	bound_row(comparison, &comparison->total, 3);
	qsort_r(comparison->rows.items, comparison->rows.count, sizeof(struct comparison_row),
		in_order, &comparison->names);
}

double comparison_resolution(const struct comparison *comparison)
{
	return sqrt(1 / comparison->samples[SIDE_BASE] + 1 / comparison->samples[SIDE_NEW]);
}
