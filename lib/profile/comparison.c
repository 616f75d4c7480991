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
	return weight / calltree_scale(tree);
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
	double total = comparison_weigh(tree), scale = calltree_scale(tree);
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
	if (total * scale / (double)divisor <= SAMPLES_MAX)
		return (double)divisor / scale;
	/* The period varied. In a real profile, a quarter of the stacks were seen only once. */
	qsort(weights, count, sizeof(*weights), ascending);
	count /= 4;
	return (double)weights[count] / scale;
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

/* For each of the tree's names that counts, the comparison's. The caller frees it. */
static string_id *match_names(struct comparison *comparison, const struct calltree *tree)
{
	string_id *names = xcalloc(strings_count(&tree->names) + 1, sizeof(*names));

	for (node_id node = 1; node <= tree->nodes.count; node++) {
		const struct calltree_node *row = &tree->nodes.rows[node];
		string_id *name = &names[row->key.name];

		if (*name || !(row->self || comparison->children))
			continue;
		*name = strings_intern(&comparison->names, stable_name(calltree_name(tree, node)));
		if (*name > comparison->rows.count)
			vector_push(&comparison->rows, (struct comparison_row){ *name });
	}
	return names;
}

static void sum_self(const struct calltree *tree, const string_id *names, double *weights)
{
	for (node_id node = 1; node <= tree->nodes.count; node++)
		weights[names[tree->nodes.rows[node].key.name]] +=
			(double)tree->nodes.rows[node].self;
}

/* A function gains what is passed between its outermost call and that call's return. */
static void sum_children(const struct calltree *tree, const string_id *names, double *weights,
			 size_t count)
{
	const struct calltree_node *nodes = tree->nodes.rows;
	AUTO_FREE uint32_t *calls = xcalloc(count, sizeof(*calls));
	AUTO_FREE uint32_t *visited = xcalloc(tree->nodes.count + 1, sizeof(*visited));
	struct calltree_children children;
	double passed = 0;

	calltree_children_init(&children, tree);
	for (node_id node = 0;;) {
		uint32_t next = children.first[node] + visited[node]++;

		if (next < children.first[node + 1]) {
			node = children.nodes[next];
			if (!calls[names[nodes[node].key.name]]++)
				weights[names[nodes[node].key.name]] -= passed;
			passed += (double)nodes[node].self;
		} else if (node) {
			if (!--calls[names[nodes[node].key.name]])
				weights[names[nodes[node].key.name]] += passed;
			node = nodes[node].key.parent;
		} else {
			break;
		}
	}
	calltree_children_deinit(&children);
}

void comparison_add_run(struct comparison *comparison, enum side side, const struct calltree *tree,
			double period)
{
	double total = comparison_weigh(tree);
	AUTO_FREE string_id *names = match_names(comparison, tree);
	AUTO_FREE double *weights = xcalloc(comparison->rows.count + 1, sizeof(*weights));

	if (comparison->children)
		sum_children(tree, names, weights, comparison->rows.count + 1);
	else
		sum_self(tree, names, weights);
	vector_for_each(row, &comparison->rows)
		add_value(comparison, &row->moments[side],
			  weights[row->name] / calltree_scale(tree), total, period);
	add_value(comparison, &comparison->total.moments[side], total, total, period);
	comparison->runs[side]++;
	comparison->samples[side] += total / period;
}

/* The variances of one run's value, as far as the runs so far show them. */
struct noise {
	double sampling[SIDE_COUNT];
	double spread; /* beyond sampling, on either side */
	double sigmas; /* how many standard errors noise may reach */
};

static struct noise noise_of(const struct comparison *comparison, const struct comparison_row *row,
			     double sigmas)
{
	uint32_t freedom = comparison->runs[SIDE_BASE] + comparison->runs[SIDE_NEW] - 2;
	struct noise noise = { .sigmas = sigmas };
	double excess = 0;

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct moments *moments = &row->moments[side];
		double runs = comparison->runs[side];

		noise.sampling[side] = moments->sampling / runs;
		excess += moments->squares - moments->sum * moments->sum / runs -
			  noise.sampling[side] * (runs - 1);
	}
	if (freedom && excess > 0)
		noise.spread = excess / freedom;
	return noise;
}

/* How far noise reaches in the difference between the means of that many runs. */
static double bound_for(const struct noise *noise, uint32_t base_runs, uint32_t new_runs)
{
	uint32_t freedom = max(base_runs + new_runs - 2, 1);
	double t = fmax(student[min(freedom, ARRAY_SIZE(student)) - 1], noise->sigmas);

	return hypot(noise->sigmas * sqrt(noise->sampling[SIDE_BASE] / base_runs +
					  noise->sampling[SIDE_NEW] / new_runs),
		     t * sqrt(noise->spread / base_runs + noise->spread / new_runs));
}

static void judge_row(const struct comparison *comparison, struct comparison_row *row,
		      double sigmas)
{
	const uint32_t *runs = comparison->runs;
	struct noise noise = noise_of(comparison, row, sigmas);
	double matters = comparison->threshold / 100 * comparison->total.moments[SIDE_BASE].sum /
			 runs[SIDE_BASE];

	for (enum side side = 0; side < SIDE_COUNT; side++)
		row->mean[side] = row->moments[side].sum / runs[side];
	row->change = row->mean[SIDE_NEW] - row->mean[SIDE_BASE];
	row->bound = bound_for(&noise, runs[SIDE_BASE], runs[SIDE_NEW]);
	if (fabs(row->change) > row->bound) {
		row->verdict = row->change > 0 ? VERDICT_GREW : VERDICT_SHRANK;
	} else if (matters > 0 && row->bound > matters) {
		row->verdict = VERDICT_UNSURE;
		row->runs_needed = 2;
		while (row->runs_needed < RUNS_NEEDED_MAX &&
		       bound_for(&noise, row->runs_needed, row->runs_needed) > matters)
			row->runs_needed++;
	} else {
		row->verdict = VERDICT_SAME;
	}
}

static int in_order(const void *a, const void *b, void *names)
{
	const struct comparison_row *left = a, *right = b;
	int order = compare(left->verdict, right->verdict);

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
		judge_row(comparison, row, sigmas);
	judge_row(comparison, &comparison->total, 3);
	qsort_r(comparison->rows.items, comparison->rows.count, sizeof(struct comparison_row),
		in_order, &comparison->names);
}

double comparison_resolution(const struct comparison *comparison)
{
	return sqrt(1 / comparison->samples[SIDE_BASE] + 1 / comparison->samples[SIDE_NEW]);
}
