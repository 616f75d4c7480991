/*
 * The interface of dlfilter plugins. Its names and layouts are those that `perf script --dlfilter`
 * uses, so one plugin runs under perf, trace-filter and trace-print. See tracepipe-dlfilter(7).
 *
 *	cc -O2 -shared -fPIC plugin.c -o plugin.so
 *
 * A structure grows only at its end. Read a late member only if `size` reaches past it.
 */
#pragma once

#include <linux/perf_event.h>
#include <linux/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The sample has machine_pid and vcpu. */
#define PERF_DLFILTER_HAS_MACHINE_PID

/* What kind of branch a sample is. */
enum {
	PERF_DLFILTER_FLAG_BRANCH = 0x1,
	PERF_DLFILTER_FLAG_CALL = 0x2,
	PERF_DLFILTER_FLAG_RETURN = 0x4,
	PERF_DLFILTER_FLAG_CONDITIONAL = 0x8,
	PERF_DLFILTER_FLAG_SYSCALLRET = 0x10,
	PERF_DLFILTER_FLAG_ASYNC = 0x20,
	PERF_DLFILTER_FLAG_INTERRUPT = 0x40,
	PERF_DLFILTER_FLAG_TX_ABORT = 0x80,
	PERF_DLFILTER_FLAG_TRACE_BEGIN = 0x100,
	PERF_DLFILTER_FLAG_TRACE_END = 0x200,
	PERF_DLFILTER_FLAG_IN_TX = 0x400,
	PERF_DLFILTER_FLAG_VMENTRY = 0x800,
	PERF_DLFILTER_FLAG_VMEXIT = 0x1000,
};

/*
 * perf_event_open(2) explains most members. Where not recorded, pid, tid, time, id, stream_id, cpu
 * and vcpu are -1, data_src says "not available", and the others are 0.
 */
struct perf_dlfilter_sample {
	__u32 size;
	__u16 ins_lat, p_stage_cyc; /* the second and third parts of a weight that has three */
	__u64 ip;
	__s32 pid, tid;
	__u64 time;
	__u64 addr;
	__u64 id, stream_id;
	__u64 period;
	__u64 weight;
	__u64 transaction;
	__u64 insn_cnt, cyc_cnt; /* since the last sample that had them, in a hardware trace */
	__s32 cpu;
	__u32 flags; /* PERF_DLFILTER_FLAG_* */
	__u64 data_src;
	__u64 phys_addr;
	__u64 data_page_size, code_page_size;
	__u64 cgroup;
	__u8 cpumode; /* PERF_RECORD_MISC_KERNEL, _USER... */
	__u8 addr_correlates_sym; /* resolve_addr() has an answer */
	__u16 misc;
	__u32 raw_size;
	const void *raw_data;
	__u64 brstack_nr;
	const struct perf_branch_entry *brstack;
	__u64 raw_callchain_nr;
	const __u64 *raw_callchain; /* as the kernel wrote it, with its context markers */
	const char *event;
	__s32 machine_pid, vcpu; /* of a sample in a guest */
};

/* What lies at an address. `sym` and `dso` are NULL if they are not known. */
struct perf_dlfilter_al {
	__u32 size;
	__u32 symoff;
	const char *sym;
	__u64 addr, sym_start, sym_end; /* offsets in the file; in the kernel, addresses */
	const char *dso;
	__u8 sym_binding; /* STB_* */
	__u8 is_64_bit;
	__u8 is_kernel_ip;
	__u32 buildid_size;
	__u8 *buildid;
	__u8 filtered; /* from resolve_ip() only: the command's own options drop the sample */
	const char *comm; /* from resolve_ip() only */
	void *priv; /* the host's */
};

/*
 * A plugin that defines `struct perf_dlfilter_fns perf_dlfilter_fns;` has it filled in when it is
 * loaded, so it must not be const. All but args() work only inside filter_event() and
 * filter_event_early().
 */
struct perf_dlfilter_fns {
	const struct perf_dlfilter_al *(*resolve_ip)(void *ctx);
	const struct perf_dlfilter_al *(*resolve_addr)(void *ctx);

	/* Each --dlarg, in order. */
	char **(*args)(void *ctx, int *dlargc);

	/* Any address of the sample's thread. Set al->size first. The result is 0 or -1. */
	__s32 (*resolve_address)(void *ctx, __u64 address, struct perf_dlfilter_al *al);

	/* The instruction and the source line at the sample's ip, or NULL. */
	const __u8 *(*insn)(void *ctx, __u32 *length);
	const char *(*srcline)(void *ctx, __u32 *line_number);

	struct perf_event_attr *(*attr)(void *ctx);

	/* Copies code from the binary. The result is how many bytes, or -1. */
	__s32 (*object_code)(void *ctx, __u64 ip, void *buf, __u32 len);

	/* Call it after resolve_address(), unless it is NULL, as it is in older perf. */
	void (*al_cleanup)(void *ctx, struct perf_dlfilter_al *al);

	void *(*reserved[119])(void *);
};

/* A plugin defines any of these. A negative result ends the run. */

/* Before the first sample and after the last. What start() puts in *data comes back as `data`. */
int start(void **data, void *ctx);
int stop(void *data, void *ctx);

/* 0 keeps the sample and 1 drops it. The early one also sees what the command's options drop. */
int filter_event(void *data, const struct perf_dlfilter_sample *sample, void *ctx);
int filter_event_early(void *data, const struct perf_dlfilter_sample *sample, void *ctx);

/* One line for --list-dlfilters, and more for --verbose. */
const char *filter_description(const char **long_description);

#ifdef __cplusplus
}
#endif
