/* A table with a row for each system call. */
#include "formats/syscalls/summary.h"

#include "formats/syscalls/values.h"

void syscall_summary_deinit(struct syscall_summary *summary)
{
	vector_for_each(total, &summary->totals)
		durations_deinit(&total->durations);
	vector_deinit(&summary->totals);
	strings_deinit(&summary->names);
	buffer_deinit(&summary->name);
}

void syscall_summary_add(struct syscall_summary *summary, const struct syscall_call *call)
{
	summary->name.size = 0;
	syscall_put_name(&summary->name, call);

	string_id id = strings_intern(&summary->names, buffer_view(&summary->name));

	if (id > summary->totals.count)
		vector_push(&summary->totals,
			    (struct syscall_total){ strings_text(&summary->names, id) });

	struct syscall_total *total = &summary->totals.items[id - 1];

	total->count++;
	total->errors += syscall_errno(call) != 0;
	if (syscall_has_duration(call))
		durations_add(&total->durations, call->duration);
}

static int compare_totals(const void *a, const void *b)
{
	const struct syscall_total *x = a, *y = b;

	return compare(y->durations.total, x->durations.total) ?: strcmp(x->name, y->name);
}

static void add_row(struct sheet *sheet, const struct syscall_total *total)
{
	const struct durations *durations = &total->durations;
	const uint64_t times[] = {
		durations->total,
		durations->least,
		(uint64_t)(durations_mean(durations) + 0.5),
		durations_percentile(durations, 50),
		durations_percentile(durations, 90),
		durations_percentile(durations, 99),
		durations->most,
	};

	sheet_add_text(sheet, bytes_of_string(total->name));
	sheet_add_weight(sheet, total->count, UNIT_EVENTS);
	sheet_add_weight(sheet, total->errors, UNIT_EVENTS);
	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		if (durations->count)
			sheet_add_weight(sheet, times[i], UNIT_NANOSECONDS);
		else
			sheet_add_digits(sheet, bytes_of("", 0));
	}
}

void syscall_summary_put(struct syscall_summary *summary, enum sheet_format format,
			 struct buffer *out)
{
	static const char *const keys[] = { "name", "count", "errors", "total", "min",
					    "mean", "p50",   "p90",    "p99",	"max" };
	struct sheet sheet = { .format = format };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		sheet_add_column(&sheet, keys[i], keys[i], i > 0);
	vector_sort(&summary->totals, compare_totals);
	vector_for_each(total, &summary->totals)
		add_row(&sheet, total);
	sheet_flush(&sheet, out);
	sheet_deinit(&sheet);
}
