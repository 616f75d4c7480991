/* A PMU as sysfs describes it. */
#include "lib/record/pmu.h"

#include <inttypes.h>
#include <unistd.h>

#include "lib/base/text.h"

#define NAMES_SHOWN_MAX 16

char *pmu_root(void)
{
	return xasprintf("%s/bus/event_source/devices", getenv("SYSFS_PATH") ?: "/sys");
}

bool pmu_find(struct pmu *pmu, const char *name)
{
	AUTO_FREE char *root = pmu_root();
	int64_t type = sysfs_number(-1, "%s/%s/type", root, name);

	*pmu = (struct pmu){ xstrdup(name), xasprintf("%s/%s", root, name), (uint32_t)type };
	return type >= 0;
}

void pmu_deinit(struct pmu *pmu)
{
	free(pmu->name);
	free(pmu->folder);
}

bool pmu_has(const struct pmu *pmu, const char *subfolder, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s/%s", pmu->folder, subfolder, name);

	return *name && !access(path, F_OK);
}

struct number_list pmu_cpus(const struct pmu *pmu)
{
	AUTO_FREE char *text = sysfs_text("%s/cpumask", pmu->folder) ?:
				       sysfs_text("%s/cpus", pmu->folder);
	struct number_list cpus = {};

	number_list_parse(&cpus, text);
	return cpus;
}

bool pmu_format_parse(const char *text, struct pmu_format *format)
{
	static const char *const words[] = { "config", "config1", "config2" };
	size_t length = strcspn(text, ":");
	AUTO_NUMBERS struct number_list bits = {};

	*format = (struct pmu_format){ .bits = text[length] ? 0 : UINT64_MAX };
	if (text[length] && !number_list_parse(&bits, text + length + 1))
		return false;
	vector_for_each(bit, &bits) {
		if (*bit >= 64)
			return false;
		format->bits |= BIT(*bit);
	}
	for (; format->word < ARRAY_SIZE(words); format->word++)
		if (bytes_equal(bytes_of(text, length), bytes_of_string(words[format->word])))
			return true;
	return false;
}

/* The names of the words themselves are terms of every PMU. */
static bool find_format(const struct pmu *pmu, const char *term, struct pmu_format *format)
{
	AUTO_FREE char *text = sysfs_text("%s/format/%s", pmu->folder, term);

	return pmu_format_parse(text ?: term, format);
}

uint64_t pmu_term_bits(const struct pmu *pmu, const char *term)
{
	struct pmu_format format;

	return find_format(pmu, term, &format) ? format.bits : 0;
}

struct error *pmu_error_unknown(const char *what, const char *name, const struct folder *known)
{
	const char *nearest = text_nearest(name, (const char *const *)known->names.items,
					   known->names.count);
	AUTO_BUFFER struct buffer list = {};

	if (nearest)
		return error_new("no %s is called '%s'; did you mean %s?", what, name, nearest);
	if (!known->names.count || known->names.count > NAMES_SHOWN_MAX)
		return error_new("no %s is called '%s'; see --list", what, name);
	vector_for_each(each, &known->names)
		buffer_printf(&list, "%s%s", list.size ? ", " : "", *each);
	return error_new("no %s is called '%s'; there are: %s", what, name, buffer_string(&list));
}

static struct error *lacks(const struct pmu *pmu, const char *what, const char *subfolder,
			   const char *name)
{
	AUTO_FOLDER struct folder known = folder_list("%s/%s", pmu->folder, subfolder);

	return pmu_error_unknown(what, name, &known);
}

struct error *pmu_set(const struct pmu *pmu, struct perf_event_attr *attr, const char *term,
		      uint64_t value)
{
	__u64 *const words[] = { &attr->config, &attr->config1, &attr->config2 };
	struct pmu_format format;
	uint64_t spread = 0, rest = value;

	if (!find_format(pmu, term, &format))
		return pmu_has(pmu, "format", term) ?
			       error_new("%s lies outside config, config1 and config2", term) :
			       lacks(pmu, "term", "format", term);
	for (uint64_t bits = format.bits; bits; bits &= bits - 1, rest >>= 1)
		spread |= rest & 1 ? bits & -bits : 0;
	if (rest)
		return error_new("%s can be at most %" PRIu64, term,
				 (uint64_t)BIT(__builtin_popcountll(format.bits)) - 1);
	*words[format.word] = (*words[format.word] & ~format.bits) | spread;
	return NULL;
}

static struct error *apply_term(const struct pmu *pmu, struct perf_event_attr *attr,
				const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *number = copy;
	const char *term = strsep(&number, "="), *at = number;
	uint64_t value = 1;

	if (number && (!text_scan_integer(&at, &value) || *at))
		return error_new("%s needs a number, and not '%s'", term, number);
	if (strcmp(term, "period") != 0 && strcmp(term, "freq") != 0)
		return pmu_set(pmu, attr, term, value);
	attr->freq = !strcmp(term, "freq");
	attr->sample_period = value;
	return NULL;
}

struct error *pmu_apply(const struct pmu *pmu, struct perf_event_attr *attr, const char *text)
{
	if (*text == '@') {
		int64_t sink = sysfs_number(-1, "%s/sinks/%s", pmu->folder, text + 1);

		return sink < 0 ? lacks(pmu, "sink", "sinks", text + 1) :
				  pmu_set(pmu, attr, "config2", (uint64_t)sink);
	}

	AUTO_FREE char *terms = sysfs_text("%s/events/%s", pmu->folder, text);

	if (!terms)
		return apply_term(pmu, attr, text);
	/* "TERM=?" leaves the value to the user. */
	for (char *rest = terms, *term; (term = strsep(&rest, ","));)
		if (!strchr(term, '?'))
			TRY(apply_term(pmu, attr, term));
	return NULL;
}
