/* What went wrong with a binary. */
#include "lib/binary/faults.h"

#include <string.h>

void faults_deinit(struct faults *faults)
{
	vector_for_each(fault, &faults->all) {
		free(fault->subject);
		free(fault->detail);
	}
	vector_deinit(&faults->all);
}

void faults_add(struct faults *faults, enum fault_kind kind, const char *subject,
		const char *format, ...)
{
	va_list arguments;

	vector_for_each(fault, &faults->all)
		if (fault->kind == kind && !strcmp(fault->subject, subject))
			return;
	va_start(arguments, format);
	vector_push(&faults->all,
		    (struct fault){ kind, xstrdup(subject), xvasprintf(format, arguments) });
	va_end(arguments);
}

bool faults_take(struct faults *faults, struct fault *fault)
{
	if (faults->taken == faults->all.count)
		return false;
	*fault = faults->all.items[faults->taken++];
	return true;
}
