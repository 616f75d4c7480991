/*
 * A plugin that prints all that the interface offers, one line to a topic, so that two hosts can be
 * compared. It builds against perf's header and against ours. With no --dlarg it asks for no
 * source lines, which perf 6.1 does not survive where a binary is missing.
 */
#include <stdio.h>

#ifdef USE_PERFS_HEADER
#include <perf/perf_dlfilter.h>
#else
#include "filters/perf_dlfilter.h"
#endif

struct perf_dlfilter_fns perf_dlfilter_fns;

static int argument_count;

static void print_bytes(const char *topic, const void *data, long size)
{
	printf("%s %ld:", topic, size);
	for (long i = 0; data && i < size; i++)
		printf("%02x", ((const unsigned char *)data)[i]);
	printf("%s\n", data ? "" : " none");
}

static void print_place(const char *topic, const struct perf_dlfilter_al *al)
{
	if (!al) {
		printf("%s none\n", topic);
		return;
	}
	printf("%s addr=%llx dso=%s kernel=%d filtered=%d comm=%s\n", topic, al->addr,
	       al->dso ?: "-", al->is_kernel_ip, al->filtered, al->comm ?: "-");
	printf("%s.sym %s+%x %llx-%llx binding=%d\n", topic, al->sym ?: "-", al->symoff,
	       al->sym_start, al->sym_end, al->sym_binding);
	printf("%s.file 64=%d ", topic, al->is_64_bit);
	print_bytes("id", al->buildid, al->buildid_size);
}

static void print_address(const char *topic, __u64 address, void *ctx)
{
	struct perf_dlfilter_al al = { .size = sizeof(al) };

	print_place(topic, perf_dlfilter_fns.resolve_address(ctx, address, &al) ? NULL : &al);
}

static void print_sample(const struct perf_dlfilter_sample *s)
{
	printf("sample %s size=%u time=%llu pid=%d tid=%d cpu=%d ip=%llx addr=%llx id=%lld "
	       "stream=%lld period=%llu mode=%d misc=%x flags=%x correlates=%d machine=%d "
	       "vcpu=%d\n",
	       s->event, s->size, s->time, s->pid, s->tid, s->cpu, s->ip, s->addr, s->id,
	       s->stream_id, s->period, s->cpumode, s->misc, s->flags, s->addr_correlates_sym,
	       s->machine_pid, s->vcpu);
	printf("memory weight=%llu,%d,%d transaction=%llx insn=%llu cycles=%llu source=%llx "
	       "physical=%llx pages=%llu,%llu cgroup=%llu\n",
	       s->weight, s->ins_lat, s->p_stage_cyc, s->transaction, s->insn_cnt, s->cyc_cnt,
	       s->data_src, s->phys_addr, s->data_page_size, s->code_page_size, s->cgroup);
	print_bytes("raw", s->raw_data, s->raw_size);
	print_bytes("chain", s->raw_callchain, (long)(s->raw_callchain_nr * sizeof(__u64)));
	print_bytes("branches", s->brstack, (long)(s->brstack_nr * sizeof(*s->brstack)));
}

int start(void **data, void *ctx)
{
	static unsigned long samples;
	char **arguments = perf_dlfilter_fns.args(ctx, &argument_count);

	*data = &samples;
	for (int i = 0; i < argument_count; i++)
		printf("argument %s\n", arguments[i]);
	print_place("start", perf_dlfilter_fns.resolve_ip(ctx));
	return 0;
}

int filter_event_early(void *data, const struct perf_dlfilter_sample *sample, void *ctx)
{
	++*(unsigned long *)data;
	print_sample(sample);
	print_place("ip", perf_dlfilter_fns.resolve_ip(ctx));
	return 0;
}

int filter_event(void *data, const struct perf_dlfilter_sample *sample, void *ctx)
{
	const struct perf_event_attr *attr = perf_dlfilter_fns.attr(ctx);
	unsigned char code[16];
	__u32 size = 0, line = 0;
	const __u8 *instruction = perf_dlfilter_fns.insn(ctx, &size);
	const char *file = argument_count ? perf_dlfilter_fns.srcline(ctx, &line) : NULL;

	print_bytes("attr", attr, PERF_ATTR_SIZE_VER0);
	print_bytes("insn", instruction, size);
	print_bytes("code", code,
		    perf_dlfilter_fns.object_code(ctx, sample->ip, code, sizeof(code)));
	printf("source %s:%u\n", line ? file : "-", line); /* perf has three ways to say "none" */
	print_place("addr", perf_dlfilter_fns.resolve_addr(ctx));
	print_address("nowhere", 1, ctx);
	for (__u64 i = 0; i < sample->raw_callchain_nr && i < 5; i++)
		if (sample->raw_callchain[i] < (__u64)PERF_CONTEXT_MAX)
			print_address("caller", sample->raw_callchain[i], ctx);
	if (sample->brstack_nr)
		print_address("branch", sample->brstack[0].from, ctx);
	return 1;
}

int stop(void *data, void *ctx)
{
	printf("stop after %lu\n", *(unsigned long *)data);
	return 0;
}
