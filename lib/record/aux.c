/* What it takes to record each kind of hardware trace. */
#include "lib/record/aux.h"

#include "lib/filter/address.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

enum { KIND_INTEL_PT = 1, KIND_CS_ETM = 3, KIND_ARM_SPE };

static bool is_range(enum address_action action)
{
	return action == ADDRESS_FILTER || action == ADDRESS_TRACESTOP;
}

static void put_words(struct buffer *out, const uint64_t *words, size_t count)
{
	buffer_put(out, words, count * sizeof(*words));
}

#define PUT_WORDS(out, ...) \
	put_words(out, (const uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }) / 8)

/* A default is for PMUs that have the term. */
static void set_default(const struct pmu *pmu, struct perf_event_attr *attr, const char *term,
			uint64_t value)
{
	error_free(pmu_set(pmu, attr, term, value));
}

static uint64_t hex_file(const struct pmu *pmu, const char *path)
{
	AUTO_FREE char *text = sysfs_text("%s/%s", pmu->folder, path);

	return text ? strtoull(text, NULL, 16) : 0;
}

/* ---- The clock ---- */

uint64_t aux_read_counter(void)
{
	uint64_t counter = 0;

#if defined(__x86_64__) || defined(__i386__)
	counter = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(counter));
#endif
	return counter;
}

/* The kernel counts `lock` up before and after it changes the page. */
static struct perf_event_mmap_page read_control(const struct perf_event_mmap_page *control)
{
	struct perf_event_mmap_page copy;
	uint32_t before;

	do {
		before = __atomic_load_n(&control->lock, __ATOMIC_ACQUIRE);
		copy = *control;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (before & 1 || before != __atomic_load_n(&control->lock, __ATOMIC_RELAXED));
	return copy;
}

bool aux_put_time_conv(const struct perf_event_mmap_page *control, struct buffer *out)
{
	struct perf_event_mmap_page page = read_control(control);
	uint8_t capabilities[8] = { page.cap_user_time_zero, page.cap_user_time_short };

	if (!page.cap_user_time_zero)
		return false;
	PUT_WORDS(out, page.time_shift, page.time_mult, page.time_zero, page.time_cycles,
		  page.time_mask);
	buffer_put(out, capabilities, sizeof(capabilities));
	return true;
}

/* ---- Intel PT ---- */

/* Of the periods that a bit mask offers, the longest up to 3, or else the shortest. */
static uint64_t choose_period(uint64_t offered)
{
	return offered & 15 ? 63 - (uint64_t)__builtin_clzll(offered & 15) :
			      (uint64_t)__builtin_ctzll(offered);
}

static void pt_set_defaults(const struct pmu *pmu, struct perf_event_attr *attr)
{
	uint64_t mtc = hex_file(pmu, "caps/mtc") ? hex_file(pmu, "caps/mtc_periods") : 0;
	uint64_t psb = hex_file(pmu, "caps/psb_cyc") ? hex_file(pmu, "caps/psb_periods") : 0;

	set_default(pmu, attr, "tsc", 1);
	/* Without "pt", the driver turns branches on by itself and refuses the term. */
	if (pmu_has(pmu, "format", "pt")) {
		set_default(pmu, attr, "pt", 1);
		set_default(pmu, attr, "branch", 1);
	}
	if (mtc) {
		set_default(pmu, attr, "mtc", 1);
		set_default(pmu, attr, "mtc_period", choose_period(mtc));
	}
	if (mtc && psb)
		set_default(pmu, attr, "psb_period", choose_period(psb));
}

static void put_crystal_ratio(struct buffer *out)
{
	unsigned int denominator = 0, numerator = 0;

#if defined(__x86_64__) || defined(__i386__)
	unsigned int unused;

	__get_cpuid(0x15, &denominator, &numerator, &unused, &unused);
#endif
	PUT_WORDS(out, numerator, denominator);
}

static void pt_put_info(const struct aux_setup *setup, struct buffer *out)
{
	enum { SWITCHES_BY_THREAD = 2, SWITCHES_BY_CPU };
	const struct pmu *pmu = setup->pmu;
	struct perf_event_mmap_page page = read_control(setup->control);
	struct bytes filter = bytes_of_string(setup->filter);

	PUT_WORDS(out, pmu->type, page.time_shift, page.time_mult, page.time_zero,
		  page.cap_user_time_zero, pmu_term_bits(pmu, "tsc"),
		  pmu_term_bits(pmu, "noretcomp"),
		  setup->is_system_wide ? SWITCHES_BY_CPU : SWITCHES_BY_THREAD,
		  setup->takes_snapshots, !setup->is_per_thread, pmu_term_bits(pmu, "mtc"),
		  pmu_term_bits(pmu, "mtc_period"));
	put_crystal_ratio(out);
	PUT_WORDS(out, pmu_term_bits(pmu, "cyc"),
		  (uint64_t)sysfs_number(0, "%s/max_nonturbo_ratio", pmu->folder), filter.size);
	buffer_put_bytes(out, filter);
	buffer_fill(out, 0, filter.size ? 8 - filter.size % 8 : 0);
	PUT_WORDS(out, hex_file(pmu, "caps/event_trace"));
}

static struct error *pt_check_filters(const struct address_filters *filters)
{
	vector_for_each(filter, &filters->all)
		if (!is_range(filter->action))
			return error_new(
				"Intel PT takes only filter and tracestop, and no start or stop");
	return NULL;
}

/* ---- Arm SPE ---- */

static void spe_set_defaults(const struct pmu *pmu, struct perf_event_attr *attr)
{
	set_default(pmu, attr, "ts_enable", 1);
}

static void spe_put_info(const struct aux_setup *setup, struct buffer *out)
{
	PUT_WORDS(out, setup->pmu->type, !setup->is_per_thread);
}

/* ---- CoreSight ---- */

#define ETM3_MAGIC 0x3030303030303030
#define ETM4_MAGIC 0x4040404040404040
#define ETE_MAGIC 0x5050505050505050
#define ETE_ARCHITECTURE 0x5a13 /* the low half of TRCDEVARCH */

static void etm_set_defaults(const struct pmu *pmu, struct perf_event_attr *attr)
{
	set_default(pmu, attr, "timestamp", 1);
	set_default(pmu, attr, "contextid", 1);
}

/* The TRCCONFIGR that the driver derives from the attr. */
static uint64_t etm4_configuration(const struct aux_setup *setup)
{
	static const struct {
		const char *term;
		uint64_t bits;
	} terms[] = {
		{ "branch_broadcast", BIT(3) }, { "cycacc", BIT(4) },
		{ "contextid1", BIT(6) },	{ "contextid2", BIT(7) | BIT(15) },
		{ "timestamp", BIT(11) },	{ "retstack", BIT(12) },
	};
	bool has_levels = pmu_has(setup->pmu, "format", "contextid1");
	uint64_t config = setup->attr->config;
	uint64_t bits = !has_levels && config & pmu_term_bits(setup->pmu, "contextid") ? BIT(6) : 0;

	for (size_t i = 0; i < ARRAY_SIZE(terms); i++)
		bits |= config & pmu_term_bits(setup->pmu, terms[i].term) ? terms[i].bits : 0;
	return bits;
}

static uint64_t etm_register(const struct pmu *pmu, int cpu, const char *path)
{
	return (uint64_t)sysfs_number(0, "%s/cpu%d/%s", pmu->folder, cpu, path);
}

static void etm_put_cpu(const struct aux_setup *setup, int cpu, struct buffer *out)
{
	const struct pmu *pmu = setup->pmu;
	/* Before Linux 6.3 this is the trace ID. Later, records of the kernel override it. */
	uint64_t id = 0x10 + 2 * (uint64_t)cpu;
	uint64_t architecture = etm_register(pmu, cpu, "mgmt/trcdevarch");
	bool is_ete = (architecture & 0xffff) == ETE_ARCHITECTURE;

	if (!etm_register(pmu, cpu, "trcidr/trcidr0")) {
		PUT_WORDS(out, ETM3_MAGIC, (uint64_t)cpu, 4, setup->attr->config, id,
			  etm_register(pmu, cpu, "mgmt/etmccer"),
			  etm_register(pmu, cpu, "mgmt/etmidr"));
		return;
	}
	PUT_WORDS(out, is_ete ? ETE_MAGIC : ETM4_MAGIC, (uint64_t)cpu, 8 + is_ete,
		  etm4_configuration(setup), id, etm_register(pmu, cpu, "trcidr/trcidr0"),
		  etm_register(pmu, cpu, "trcidr/trcidr1"),
		  etm_register(pmu, cpu, "trcidr/trcidr2"),
		  etm_register(pmu, cpu, "trcidr/trcidr8"),
		  etm_register(pmu, cpu, "mgmt/trcauthstatus"));
	if (is_ete)
		PUT_WORDS(out, architecture);
	PUT_WORDS(out, (uint64_t)sysfs_number(-1, "%s/cpu%d/ts_source", pmu->folder, cpu));
}

static void etm_put_info(const struct aux_setup *setup, struct buffer *out)
{
	PUT_WORDS(out, 2 /* version */, (uint64_t)setup->pmu->type << 32 | setup->cpus->count,
		  setup->takes_snapshots);
	vector_for_each(cpu, setup->cpus)
		etm_put_cpu(setup, *cpu, out);
}

static struct error *etm_check_filters(const struct address_filters *filters)
{
	vector_for_each(filter, &filters->all) {
		if (filter->action == ADDRESS_TRACESTOP)
			return error_new("an ETM takes no tracestop");
		if (is_range(filter->action) != is_range(filters->all.items[0].action))
			return error_new(
				"an ETM takes either filter, or start and stop, but not both");
	}
	return NULL;
}

/* ---- All kinds ---- */

static const struct aux_kind kinds[] = {
	{ "intel_pt", KIND_INTEL_PT, pt_set_defaults, pt_put_info, pt_check_filters, true },
	{ "arm_spe", KIND_ARM_SPE, spe_set_defaults, spe_put_info },
	{ "cs_etm", KIND_CS_ETM, etm_set_defaults, etm_put_info, etm_check_filters },
};

const struct aux_kind *aux_kind_of(const char *pmu)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (bytes_start_with(bytes_of_string(pmu), kinds[i].pmu_prefix))
			return &kinds[i];
	return NULL;
}

uint64_t aux_default_period(const struct aux_kind *kind, const struct pmu *pmu)
{
	return kind->number == KIND_ARM_SPE ?
		       (uint64_t)sysfs_number(4096, "%s/caps/min_interval", pmu->folder) :
		       1;
}

void aux_put_info(const struct aux_kind *kind, const struct aux_setup *setup, struct buffer *out)
{
	uint32_t head[] = { kind->number, 0 };

	buffer_put(out, head, sizeof(head));
	kind->put_info(setup, out);
}
