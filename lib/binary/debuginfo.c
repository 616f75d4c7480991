/* Source lines and inlined calls from DWARF. */
#include "lib/binary/debuginfo.h"

#include <dwarf.h>
#include <string.h>
#include <unistd.h>

#include "lib/binary/die.h"
#include "lib/binary/elf_file.h"
#include "lib/binary/lines.h"

#define DW_AT_GNU_discriminator 0x2136
#define NESTING_MAX 256

/* The inlined calls of a function are listed in the order of the tree. */
struct inlined_call {
	Dwarf_Die die;
	uint32_t first_range, end_range;
	uint32_t next_sibling;
};

struct subprogram {
	Dwarf_Die die;
	bool indexed;
	VECTOR(struct inlined_call) calls;
	struct ranges call_ranges;
};

struct unit {
	Dwarf_Die die; /* has the lines; with split DWARF, the functions are in a .dwo file */
	bool indexed;
	struct lines lines;
	VECTOR(struct subprogram) subprograms;
	struct ranges ranges;
};

struct debuginfo {
	VECTOR(struct unit) units;
	struct ranges ranges;
	struct line_sections sections;
	struct debug_faults faults;
};

/* As libdw sees it: inflated and relocated. */
static struct bytes debug_section(Dwarf *dwarf, const char *name)
{
	AUTO_FREE char *plain = xasprintf(".debug_%s", name), *gnu = xasprintf(".zdebug_%s", name);
	Elf *elf = dwarf_getelf(dwarf);
	const Elf_Data *data =
		elf_getdata(elf_section_named(elf, plain) ?: elf_section_named(elf, gnu), NULL);

	return data && data->d_buf ? bytes_of(data->d_buf, data->d_size) : bytes_of("", 0);
}

/* From the units themselves, since clang writes no .debug_aranges. */
struct debuginfo *debuginfo_create(Dwarf *dwarf)
{
	struct debuginfo *info = xnew(struct debuginfo);
	Dwarf_CU *cu = NULL;
	Dwarf_Die die;
	int result;

	info->sections = (struct line_sections){
		debug_section(dwarf, "line"),
		debug_section(dwarf, "line_str"),
		debug_section(dwarf, "str"),
		elf_getident(dwarf_getelf(dwarf), NULL)[EI_DATA] == ELFDATA2MSB,
	};
	while (!(result = dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &die, NULL))) {
		if (!die.addr || dwarf_tag(&die) == DW_TAG_invalid)
			info->faults.damaged = true;
		else if (ranges_add_die(&info->ranges, &die, (uint32_t)info->units.count))
			vector_push(&info->units, (struct unit){ .die = die });
	}
	info->faults.damaged |= result < 0;
	ranges_sort(&info->ranges);
	return info;
}

void debuginfo_destroy(struct debuginfo *info)
{
	if (!info)
		return;
	vector_for_each(unit, &info->units) {
		vector_for_each(subprogram, &unit->subprograms) {
			vector_deinit(&subprogram->calls);
			vector_deinit(&subprogram->call_ranges);
		}
		vector_deinit(&unit->subprograms);
		vector_deinit(&unit->ranges);
		lines_deinit(&unit->lines);
	}
	vector_deinit(&info->units);
	vector_deinit(&info->ranges);
	free(info);
}

/* Also looks inside functions, where gcc puts lambdas and nested functions. */
static void index_subprograms(struct unit *unit, Dwarf_Die *parent, int depth)
{
	die_for_each_child(die, parent) {
		int tag = dwarf_tag(&die);
		bool is_code = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
		bool is_container = tag == DW_TAG_namespace || tag == DW_TAG_module ||
				    tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
				    tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;

		if (tag == DW_TAG_subprogram &&
		    ranges_add_die(&unit->ranges, &die, (uint32_t)unit->subprograms.count))
			vector_push(&unit->subprograms, (struct subprogram){ .die = die });
		if (depth < NESTING_MAX && (is_container || is_code))
			index_subprograms(unit, &die, depth + 1);
	}
}

static void index_calls(struct subprogram *subprogram, Dwarf_Die *parent, int depth)
{
	if (depth == NESTING_MAX)
		return;
	die_for_each_child(die, parent) {
		int tag = dwarf_tag(&die);
		size_t index = subprogram->calls.count;
		uint32_t first_range = (uint32_t)subprogram->call_ranges.count;

		if (die_is_scope(tag))
			index_calls(subprogram, &die, depth + 1);
		if (tag != DW_TAG_inlined_subroutine ||
		    !ranges_add_die(&subprogram->call_ranges, &die, 0))
			continue;
		vector_push(&subprogram->calls,
			    (struct inlined_call){ die, first_range,
						   (uint32_t)subprogram->call_ranges.count, 0 });
		index_calls(subprogram, &die, depth + 1);
		subprogram->calls.items[index].next_sibling = (uint32_t)subprogram->calls.count;
	}
}

static const char *split_file_name(struct unit *unit)
{
	const char *name = string_attribute(&unit->die, DW_AT_dwo_name);

	return name ? name : string_attribute(&unit->die, DW_AT_GNU_dwo_name);
}

/*
 * libdw looks beside the binary only for a .dwo whose name is relative, and cannot be handed one.
 * So in our private copy of the DWARF, "/build/x.dwo" that is gone becomes ".//////x.dwo".
 */
static void make_relative(char *name)
{
	if (name[0] != '/' || !strchr(name + 1, '/') || !access(name, F_OK))
		return;
	memset(name, '/', (size_t)(strrchr(name, '/') - name));
	name[0] = '.';
}

static void index_unit(struct debuginfo *info, struct unit *unit)
{
	Dwarf_Die root = unit->die;
	const char *split = split_file_name(unit);
	Dwarf_Word table;

	unit->indexed = true;
	if (number_attribute(&unit->die, DW_AT_stmt_list, &table) &&
	    !lines_parse(&unit->lines, &info->sections, table,
			 string_attribute(&unit->die, DW_AT_comp_dir)))
		info->faults.damaged = true;
	if (split)
		make_relative((char *)split);
	if (split &&
	    (dwarf_cu_info(unit->die.cu, NULL, NULL, NULL, &root, NULL, NULL, NULL) || !root.addr))
		info->faults.lost_split_file = basename(split);
	else
		index_subprograms(unit, &root, 0);
	ranges_sort(&unit->ranges);
}

static struct subprogram *find_subprogram(struct debuginfo *info, struct unit *unit,
					  uint64_t address)
{
	if (!unit->indexed)
		index_unit(info, unit);

	const struct range *range = ranges_find(&unit->ranges, address);
	struct subprogram *subprogram = range ? &unit->subprograms.items[range->value] : NULL;

	if (subprogram && !subprogram->indexed) {
		subprogram->indexed = true;
		index_calls(subprogram, &subprogram->die, 0);
	}
	return subprogram;
}

static const char *function_name(Dwarf_Die *die)
{
	const char *name = string_attribute(die, DW_AT_linkage_name);

	if (!name)
		name = string_attribute(die, DW_AT_MIPS_linkage_name);
	return name ? name : string_attribute(die, DW_AT_name);
}

static struct debug_frame frame_of(Dwarf_Die *die)
{
	int line = 0;

	dwarf_decl_line(die, &line);
	return (struct debug_frame){ .name = function_name(die), .first_line = (uint32_t)line };
}

static void set_call_site(struct debug_frame *frame, struct unit *unit, Dwarf_Die *call)
{
	Dwarf_Word number;

	if (number_attribute(call, DW_AT_call_file, &number))
		frame->file = lines_path(&unit->lines, number);
	if (number_attribute(call, DW_AT_call_line, &number))
		frame->line = (uint32_t)number;
	if (number_attribute(call, DW_AT_GNU_discriminator, &number))
		frame->discriminator = (uint32_t)number;
}

static bool call_holds(const struct subprogram *subprogram, const struct inlined_call *call,
		       uint64_t address)
{
	for (uint32_t i = call->first_range; i < call->end_range; i++) {
		const struct range *range = &subprogram->call_ranges.items[i];

		if (address >= range->start && address < range->end)
			return true;
	}
	return false;
}

bool debuginfo_function(struct debuginfo *info, uint64_t address, Dwarf_Die *function)
{
	const struct range *range = ranges_find(&info->ranges, address);
	struct subprogram *subprogram =
		range ? find_subprogram(info, &info->units.items[range->value], address) : NULL;

	if (subprogram)
		*function = subprogram->die;
	return subprogram;
}

void debuginfo_find(struct debuginfo *info, uint64_t address, struct debug_frames *frames)
{
	const struct range *range = ranges_find(&info->ranges, address);

	frames->count = 0;
	if (!range)
		return;

	struct unit *unit = &info->units.items[range->value];
	struct subprogram *subprogram = find_subprogram(info, unit, address);

	vector_push(frames, subprogram ? frame_of(&subprogram->die) : (struct debug_frame){});
	for (size_t i = 0, end = subprogram ? subprogram->calls.count : 0; i < end;) {
		struct inlined_call *call = &subprogram->calls.items[i];

		if (!call_holds(subprogram, call, address)) {
			i = call->next_sibling;
			continue;
		}
		set_call_site(&vector_last(frames), unit, &call->die);
		vector_push(frames, frame_of(&call->die));
		end = call->next_sibling;
		i++;
	}

	const struct line_row *row = lines_find(&unit->lines, address);

	if (row) {
		vector_last(frames).file = lines_path(&unit->lines, row->file);
		vector_last(frames).line = row->line;
		vector_last(frames).discriminator = row->discriminator;
	}
}

struct debug_faults debuginfo_take_faults(struct debuginfo *info)
{
	struct debug_faults faults = info->faults;

	info->faults = (struct debug_faults){};
	return faults;
}

void debuginfo_for_each_split_file(struct debuginfo *info, split_file_visitor *visit, void *context)
{
	vector_for_each(unit, &info->units)
		if (split_file_name(unit))
			visit(context, string_attribute(&unit->die, DW_AT_comp_dir),
			      split_file_name(unit));
}
