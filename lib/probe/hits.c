/* What a running probe sends. */
#include "lib/probe/hits.h"

#include <assert.h>
#include <linux/perf_event.h>

#include "lib/record/sysfs.h"

static_assert(PLAN_LOADS_MAX == FETCH_LOADS_MAX, "a plan holds every fetch");
static_assert(PLAN_BYTES_MAX > FETCH_ITEMS_MAX * 8, "a payload holds every array");

static struct error *plan_base(const struct probe *probe, const struct fetch *fetch,
			       const struct arch_probing *host, struct kallsyms *kallsyms,
			       struct plan_value *value)
{
	const char *name = fetch->base == FETCH_RETVAL ? host->result : fetch->name;
	const struct saved_register *saved;
	uint64_t address;

	switch (fetch->base) {
	case FETCH_COMM: *value = (struct plan_value){ .base = PLAN_COMM }; return NULL;
	case FETCH_CONSTANT:
		*value = (struct plan_value){ fetch->value, .base = PLAN_CONSTANT };
		return NULL;
	case FETCH_IN_FILE:
		*value = (struct plan_value){ fetch->value - probe->offset,
					      .base = PLAN_NEAR_PROBE };
		return NULL;
	case FETCH_SYMBOL:
		if (!kallsyms->text.size)
			TRY(kallsyms_read(kallsyms, "/proc/kallsyms"));
		if (!kallsyms_address_of(kallsyms, name, &address))
			return error_new("/proc/kallsyms gives no address for '%s'", name);
		*value = (struct plan_value){ address, .base = PLAN_CONSTANT };
		return NULL;
	default:
		/* By name, since a 32-bit program's registers are saved in the kernel's layout. */
		if (!(saved = arch_saved_register(host, name)))
			return error_new("this kernel does not save %%%s", name);
		*value = (struct plan_value){ saved->offset, .base = PLAN_REGISTER };
		return NULL;
	}
}

static void plan_loads(const struct probe *probe, const struct fetch *fetch,
		       struct plan_value *value)
{
	const struct value_type *type = &fetch->type;
	unsigned int width = type->bit_width ?: type->size * 8;

	value->load_count = fetch->load_count;
	for (unsigned int i = 0; i < fetch->load_count; i++) {
		value->offsets[i] = fetch->loads[i].offset;
		if (probe->image->kind == IMAGE_USER || fetch->loads[i].in_user ||
		    (type->in_user && i + 1 == fetch->load_count))
			value->user_loads |= 1 << i;
	}
	value->form = type->kind == VALUE_STRING ? PLAN_STRING :
		      type->items		 ? PLAN_ARRAY :
		      type->kind == VALUE_SIGNED ? PLAN_SIGNED :
						   PLAN_UNSIGNED;
	value->size = type->size * (type->items ?: 1);
	value->left = 64 - width - type->bit_offset;
	value->right = 64 - width;
}

struct error *probe_plan(const struct probe *probe, const struct arch_probing *host,
			 struct kallsyms *kallsyms, struct plan *plan)
{
	const struct arch *arch = probe->image->probing->arch;

	if (arch != host->arch && arch != host->arch->compat)
		return error_new("%s is for %s, and cannot run here", probe->image->name,
				 arch->name);
	if (probe->values.count > PLAN_VALUES_MAX)
		return error_new("%s has %zu arguments, and the most is %d", probe->event,
				 probe->values.count, PLAN_VALUES_MAX);
	*plan = (struct plan){ probe->values.count, arch->word_size, probe->is_return };
	for (size_t i = 0; i < probe->values.count; i++) {
		TRY(plan_base(probe, &probe->values.items[i].fetch, host, kallsyms,
			      &plan->values[i]));
		plan_loads(probe, &probe->values.items[i].fetch, &plan->values[i]);
	}
	return NULL;
}

int64_t probe_pmu_type(const struct probe *probe)
{
	return sysfs_number(-1, "/sys/bus/event_source/devices/%cprobe/type",
			    probe->image->kind == IMAGE_USER ? 'u' : 'k');
}

static void add_fields(const struct probe *probe, struct event *event)
{
	static const enum field_type types[] = {
		[VALUE_ANY] = FIELD_HEX,       [VALUE_UNSIGNED] = FIELD_UNSIGNED,
		[VALUE_SIGNED] = FIELD_SIGNED, [VALUE_HEX] = FIELD_HEX,
		[VALUE_STRING] = FIELD_STRING,
	};
	uint32_t offset = 0;

	vector_for_each(value, &probe->values) {
		const struct value_type *type = &value->fetch.type;

		offset += sizeof(uint32_t);
		event_add_field(event, bytes_of_string(value->name),
				(struct event_field){ .type = types[type->kind],
						      .place = FIELD_DATA_LOC,
						      .offset = offset,
						      .size = sizeof(uint32_t),
						      .item_size = type->items ? type->size : 0 });
	}
}

void probe_describe_event(const struct probe *probe, struct bytes output_attr, struct event *event)
{
	struct perf_event_attr attr = {};

	memcpy(&attr, output_attr.data, min(output_attr.size, sizeof(attr)));
	attr.type = (uint32_t)probe_pmu_type(probe);
	attr.config = probe->is_return; /* the PMUs' "retprobe" */
	event_set_attr(event, bytes_of(&attr, sizeof(attr)));
	/* With a format, even one that lists no field, it is printed as tracepoints are. */
	event->format = xasprintf("name: %s\n", probe->event);
	add_fields(probe, event);
}

size_t hit_probe_number(struct bytes payload)
{
	return payload.size >= sizeof(uint32_t) ? load_le32(payload.data) : SIZE_MAX;
}
