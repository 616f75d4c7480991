/* trace-record --dry-run: what would be asked of the kernel. */
#include "cmd/record/dry_run.h"

#include <inttypes.h>

#include "lib/base/text.h"

struct member {
	const char *name;
	uint64_t value;
	bool is_hex;
};

#define DECIMAL(name) ((struct member){ #name, attr->name, false })
#define HEX(name) ((struct member){ #name, attr->name, true })

void dry_run_describe(const struct counter_request *request, struct buffer *out)
{
	const struct perf_event_attr *attr = &request->attr;
	const struct member members[] = {
		DECIMAL(type),
		HEX(config),
		HEX(config1),
		HEX(config2),
		{ attr->freq ? "sample_freq" : "sample_period", attr->sample_period },
		HEX(sample_type),
		HEX(read_format),
		HEX(branch_sample_type),
		DECIMAL(exclude_user),
		DECIMAL(exclude_kernel),
		DECIMAL(exclude_hv),
		DECIMAL(exclude_idle),
		DECIMAL(exclude_host),
		DECIMAL(exclude_guest),
		DECIMAL(precise_ip),
		DECIMAL(exclude_callchain_user),
		HEX(sample_regs_user),
		DECIMAL(sample_stack_user),
		DECIMAL(use_clockid),
		DECIMAL(clockid),
	};
	const size_t always_shown = 2;

	text_escape(out, bytes_of_string(request->name), NULL);
	for (size_t i = 0; i < ARRAY_SIZE(members); i++)
		if (members[i].value || i < always_shown)
			buffer_printf(out,
				      members[i].is_hex ? "\n  %s: 0x%" PRIx64 : "\n  %s: %" PRIu64,
				      members[i].name, members[i].value);
	vector_for_each(cpu, &request->cpus)
		buffer_printf(out, "%s%d", cpu == request->cpus.items ? "\n  cpus: " : ",", *cpu);
	if (request->is_member)
		buffer_put_string(out, "\n  group: member");
	if (request->filter) {
		buffer_put_string(out, "\n  filter: ");
		text_escape(out, bytes_of_string(request->filter), NULL);
	}
	buffer_put_byte(out, '\n');
}
