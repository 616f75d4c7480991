/* The table of trace-kvm. */
#include "formats/table/kvm.h"

#include <inttypes.h>

/* Text has one unit for all, so that columns can be compared at a glance. */
static void add_time(struct sheet *sheet, double nanoseconds)
{
	AUTO_FREE char *text = sheet->format == SHEET_TEXT ?
				       xasprintf("%.2fus", nanoseconds / 1000) :
				       xasprintf("%.0f", nanoseconds);

	sheet_add_digits(sheet, bytes_of_string(text));
}

static void add_row(struct sheet *sheet, const struct kvm_total *total, const struct durations *all)
{
	const struct durations *own = &total->durations;

	sheet_add_text(sheet, bytes_of_string(total->name));
	sheet_add_weight(sheet, own->count, UNIT_EVENTS);
	sheet_add_percent(sheet, weight_percent((double)own->count, (double)all->count), false);
	sheet_add_percent(sheet, weight_percent((double)own->total, (double)all->total), false);
	add_time(sheet, (double)own->least);
	add_time(sheet, (double)own->most);
	add_time(sheet, durations_mean(own));
	add_time(sheet, (double)own->total);
}

void kvm_put(struct buffer *out, const struct kvm_exits *exits, enum sheet_format format)
{
	static const char *const causes[] = {
		[KVM_VMEXIT] = "exit", [KVM_MMIO] = "address", [KVM_IOPORT] = "port"
	};
	static const struct {
		const char *key, *heading;
	} numbers[] = {
		{ "count", "count" },
		{ "count_percent", "count%" },
		{ "time_percent", "time%" },
		{ "min", "min" },
		{ "max", "max" },
		{ "mean", "mean" },
		{ "total", "total" },
	};
	struct sheet sheet = { .format = format };
	struct durations all = {};

	sheet_add_column(&sheet, "reason", causes[exits->view], false);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sheet_add_column(&sheet, numbers[i].key, numbers[i].heading, true);
	for (uint32_t row = 1; row <= exits->totals.count; row++) {
		all.count += exits->totals.rows[row].durations.count;
		weight_add(&all.total, exits->totals.rows[row].durations.total);
	}
	for (uint32_t row = 1; row <= exits->totals.count; row++)
		add_row(&sheet, &exits->totals.rows[row], &all);
	sheet_flush(&sheet, out);
	sheet_deinit(&sheet);
	if (format == SHEET_TEXT)
		buffer_printf(out, "\n%" PRIu64 " in all, with %.2fus in the %s\n", all.count,
			      (double)all.total / 1000,
			      exits->side == KVM_GUEST ? "guest before them" : "host");
}
