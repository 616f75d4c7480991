/* trace-kvm: how often guests exit, and for how long. */
#include "cmd/common/stage.h"
#include "formats/table/kvm.h"

/* perf's spellings, in which "time" is the mean. */
static const char *const key_names[] = { "sample", "time",  "percent_time", "mean_t",
					 "min_t",  "max_t", "ev_name",	    NULL };
static const enum kvm_order key_orders[] = { KVM_BY_COUNT, KVM_BY_MEAN, KVM_BY_TOTAL, KVM_BY_MEAN,
					     KVM_BY_MIN,   KVM_BY_MAX,	KVM_BY_NAME };

static struct option_choice key = { .names = key_names };
static struct option_choice view = { .names = (const char *const[]){ "vmexit", "mmio", "ioport",
								     NULL } };
static struct option_choice side = { .names = (const char *const[]){ "perf", "host", "guest",
								     NULL } };
static struct kvm_exits exits;
static bool wants_json;

static const struct command command = {
	.name = "trace-kvm",
	.summary = "Count and time the exits, MMIO and port accesses of KVM guests.",
	.options =
		(const struct option_row[]){
			{ "event", 0, "WHAT", option_choose, &view,
			  "vmexit (the default), mmio or ioport" },
			{ "time-in", 0, "WHERE", option_choose, &side,
			  "host or guest; by default as perf: guest on arm64" },
			{ "vcpu", 0, "LIST", option_numbers, &exits.vcpu_numbers,
			  "only these virtual CPUs" },
			{ "pid", 'p', "PIDS", option_numbers, &exits.pids,
			  "only the guests that these processes run" },
			{ "key", 'k', "KEY", option_choose, &key,
			  "sort by sample (the default), time, max_t..." },
			{ "json", 0, NULL, option_flag, &wants_json, "JSON Lines, in nanoseconds" },
			{},
		},
	.example = "trace-record -e 'kvm:kvm_entry,kvm:kvm_exit' -p PID --for 10s | trace-kvm",
	.output = WRITES_TEXT,
};

int main(int argc, char **argv)
{
	struct stage stage;
	struct record record;

	stage_init(&stage, &command, argc, argv);
	exits.view = view.index;
	exits.side = side.index;
	if (exits.side == KVM_GUEST && exits.view != KVM_VMEXIT)
		die(error_new("--time-in guest is only for --event vmexit"));
	while (stage_read(&stage, &record))
		kvm_exits_add(&exits, &record);
	if (stage_check(&stage, kvm_exits_check(&exits, &stage.model))) {
		kvm_exits_sort(&exits, key_orders[key.index]);
		kvm_put(stage_text(&stage), &exits, wants_json ? SHEET_JSON : SHEET_TEXT);
	}
	kvm_exits_deinit(&exits);
	return stage_finish(&stage);
}
