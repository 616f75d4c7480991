/* What the recorder tells of a made-up PMU, as the decoders of perf's recordings read it. */
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "lib/hwtrace/coresight/tracers.h"
#include "lib/hwtrace/pt/settings.h"
#include "lib/hwtrace/trace.h"
#include "lib/record/aux.h"
#include "tests/support/test.h"

#define PMU_TYPE 9

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	return remove(path);
}

static void put_file(const char *folder, const char *pair)
{
	AUTO_FREE char *path = xasprintf("%s/%.*s", folder, (int)strcspn(pair, "="), pair);

	for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}

	FILE *file = fopen(path, "w");

	CHECK(file && fputs(strchr(pair, '=') + 1, file) >= 0 && !fclose(file));
}

/* `files` are PATH=TEXT. The result is at the words after the record's kind. */
static struct cursor describe(const char *name, const char *const *files, struct aux_setup setup,
			      struct buffer *info)
{
	AUTO_FREE char *folder = xasprintf("%s/pmu.XXXXXX", getenv("TMPDIR") ?: "/tmp");
	struct pmu pmu = { .folder = mkdtemp(folder), .type = PMU_TYPE };

	CHECK(pmu.folder);
	for (; *files; files++)
		put_file(folder, *files);
	setup.pmu = &pmu;
	aux_put_info(aux_kind_of(name), &setup, info);
	nftw(folder, remove_entry, 8, FTW_DEPTH);

	struct cursor cursor = cursor_over(buffer_view(info), 0, __BYTE_ORDER == __BIG_ENDIAN);

	cursor_skip(&cursor, 8);
	return cursor;
}

TEST(the_coresight_decoder_gets_each_cpus_tracer)
{
	static const char *const files[] = {
		"format/retstack=config:29",	   "cpu0/trcidr/trcidr0=0x28000ea1",
		"cpu0/trcidr/trcidr2=0x488",	   "cpu3/trcidr/trcidr0=0x2801cea1",
		"cpu3/mgmt/trcdevarch=0x47705a13", NULL,
	};
	struct aux_setup setup = { .attr = &(struct perf_event_attr){ .config = BIT(29) },
				   .cpus = &(struct number_list){ (int[]){ 0, 3 }, 2 } };
	AUTO_BUFFER struct buffer info = {};
	struct cursor cursor = describe("cs_etm", files, setup, &info);
	struct tracers tracers = {};
	uint32_t pmu;

	CHECK_OK(tracers_read(&tracers, &cursor, &pmu));
	CHECK(pmu == PMU_TYPE && tracers.all.count == 2);

	const struct tracer *old = &tracers.all.items[0], *new = &tracers.all.items[1];

	CHECK(old->protocol == PROTOCOL_ETMV4 && old->id0 == 0x28000ea1 && old->id2 == 0x488);
	CHECK(new->protocol == PROTOCOL_ETE &&new->cpu == 3 && new->architecture == 0x47705a13);
	CHECK_EQUAL(BIT(12), old->config); /* TRCCONFIGR.RS */
	vector_deinit(&tracers.all);
}

TEST(the_intel_pt_decoder_gets_the_bits_the_clock_and_the_filter)
{
	static const char *const files[] = { "format/tsc=config:10",
					     "format/mtc_period=config:14-17",
					     "max_nonturbo_ratio=27", NULL };
	struct perf_event_mmap_page control = { .time_shift = 31, .time_mult = 5, .time_zero = 7 };
	struct aux_setup setup = { .filter = "filter 0x1040/0x20@/bin/app", .control = &control };
	AUTO_FREE struct pt_settings *settings = xnew(struct pt_settings);
	struct trace trace = { .machine = &(struct machine){}, .settings = settings };
	AUTO_BUFFER struct buffer info = {};
	uint32_t pmu;

	control.cap_user_time_zero = true;

	struct cursor cursor = describe("intel_pt", files, setup, &info);

	error_free(pt_configure(&trace, &cursor, &pmu)); /* it fails last, if Zydis is missing */
	CHECK(pmu == PMU_TYPE && settings->nominal_ratio == 27);
	CHECK(settings->tsc_bit == BIT(10) && settings->mtc_period_bits == 0xf << 14);
	CHECK(trace.clock.is_known && trace.clock.multiplier == 5 && trace.clock.zero == 7);
	CHECK(settings->filter_count == 1 && settings->filters[0].start == 0x1040);
}
