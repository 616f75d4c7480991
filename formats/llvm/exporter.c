/* LLVM's sample profile. Which binary it is about is known only once all has been counted. */
#include "formats/llvm/exporter.h"

#include <inttypes.h>

#include "formats/llvm/fill.h"

struct llvm {
	struct exporter exporter;
	struct model *model;
	struct code_counts counts;
	struct finder finder;
	struct chosen_build build;
	struct llvm_profile profile;
};

static void llvm_add(struct exporter *exporter, const struct record *record, uint64_t weight)
{
	code_counts_add(&container_of(exporter, struct llvm, exporter)->counts, record);
}

static bool has_counts(const struct llvm_profile *profile)
{
	for (line_id id = 1; id <= profile->lines.count; id++)
		if (profile->lines.rows[id].count)
			return true;
	return false;
}

/* Counts from a file that changed or is damaged would be put on the wrong lines. */
static struct error *check_binary(struct binary *binary)
{
	struct fault fault;

	if (binary)
		binary_check_files(binary);
	while (binary && binary_take_fault(binary, &fault))
		if (fault.kind != FAULT_DOUBT)
			return error_new("%s: %s", fault.subject, fault.detail);
	return NULL;
}

static struct error *llvm_finish(struct exporter *exporter, struct sink *sink)
{
	struct llvm *llvm = container_of(exporter, struct llvm, exporter);
	const struct code_counts *counts = &llvm->counts;

	if (counts->has_traced_calls && !counts->has_traced_jumps)
		return error_new("the trace has only calls and returns; decode it with --itrace=b");
	TRY(chosen_build_settle(&llvm->build));
	TRY((counts->has_runs ? llvm_fill_from_runs : llvm_fill_from_samples)(&llvm->profile,
									      &llvm->build));
	TRY(check_binary(llvm->build.binary));
	if (!has_counts(&llvm->profile))
		return error_new("%s: its sampled code has no debug information; build it with "
				 "clang -g -fdebug-info-for-profiling, or rustc -C debuginfo=1",
				 llvm->build.object->name);
	if (counts->has_runs && counts->plain_samples)
		notices_raise(&llvm->model->notices, NOTICE_WARNING, "",
			      "%" PRIu64 " samples without branches were left out, since others "
			      "have them",
			      counts->plain_samples);
	llvm_profile_write(&llvm->profile, sink);
	return NULL;
}

static void llvm_destroy(struct exporter *exporter)
{
	struct llvm *llvm = container_of(exporter, struct llvm, exporter);

	llvm_profile_deinit(&llvm->profile);
	chosen_build_deinit(&llvm->build);
	finder_deinit(&llvm->finder);
	code_counts_deinit(&llvm->counts);
	free(llvm);
}

struct error *llvm_exporter_create(const struct export_setup *setup, struct exporter **exporter)
{
	if (setup->weigher->by == WEIGH_FIELD)
		return error_new("--weight: a compiler's profile counts samples, not fields");

	struct llvm *llvm = xnew(struct llvm);

	*llvm = (struct llvm){
		.exporter = { llvm_add, llvm_finish, llvm_destroy },
		.model = setup->model,
		.counts.archive = setup->archive,
		.build = { setup->binary, &llvm->counts, &llvm->finder },
	};
	finder_init(&llvm->finder, setup->search);
	*exporter = &llvm->exporter;
	return NULL;
}
