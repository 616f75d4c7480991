/*
 * Reads the entries of DWARF 2 to 5, as far as functions and lines need. Unlike libdw it works in
 * any thread, on one unit's bytes at a time, and on split units wherever they are kept.
 */
#pragma once

#include <dwarf.h>

#include "lib/base/cursor.h"
#include "lib/binary/dwarf/section.h"
#include "lib/binary/ranges.h"

/* Those that take longest to inflate come first. */
enum section_id {
	SECTION_INFO,
	SECTION_STR,
	SECTION_LINE,
	SECTION_ABBREV,
	SECTION_LINE_STR,
	SECTION_STR_OFFSETS,
	SECTION_ADDR,
	SECTION_RANGES,
	SECTION_RNGLISTS,
	SECTION_COUNT,
};

/* The sections of one file, which keeps them. None is NULL. */
struct dwarf_sections {
	struct section *of[SECTION_COUNT];
	struct section *shared_str; /* that of dwz's file, or NULL */
	bool big_endian;
};

/* `suffix` is ".dwo" or empty. */
void dwarf_sections_init(struct dwarf_sections *sections, struct elf_file *file,
			 const char *suffix);

/* The attributes that are read. */
enum attribute_id {
	ATTRIBUTE_IGNORED,
	ATTRIBUTE_NAME,
	ATTRIBUTE_LINKAGE_NAME,
	ATTRIBUTE_ORIGIN, /* the abstract instance, or the declaration */
	ATTRIBUTE_LOW_PC,
	ATTRIBUTE_HIGH_PC,
	ATTRIBUTE_RANGES,
	ATTRIBUTE_DECL_LINE,
	ATTRIBUTE_CALL_FILE,
	ATTRIBUTE_CALL_LINE,
	ATTRIBUTE_DISCRIMINATOR,
	ATTRIBUTE_DECLARATION,
	ATTRIBUTE_INLINE,
	ATTRIBUTE_EXTERNAL,
	ATTRIBUTE_STMT_LIST,
	ATTRIBUTE_COMP_DIR,
	ATTRIBUTE_DWO_NAME,
	ATTRIBUTE_DWO_ID,
	ATTRIBUTE_ADDR_BASE,
	ATTRIBUTE_STR_OFFSETS_BASE,
	ATTRIBUTE_RNGLISTS_BASE,
	ATTRIBUTE_RANGES_BASE,
	ATTRIBUTE_COUNT,
};

struct attribute_spec {
	uint64_t constant; /* of DW_FORM_implicit_const */
	uint16_t form;
	uint8_t id; /* enum attribute_id */
	uint8_t size; /* or FORM_SIZE_VARIES */
};

struct abbreviation {
	uint32_t first_spec, end_spec;
	uint32_t attributes; /* a bit for each attribute_id */
	uint16_t tag; /* 0 if the code is not defined */
	uint8_t size; /* of all its values, or FORM_SIZE_VARIES */
	bool has_children;
};

/* A debugging information entry. */
struct entry {
	uint64_t offset; /* in its unit */
	struct abbreviation kind; /* its tag is 0 at the end of a list of children */
	uint16_t forms[ATTRIBUTE_COUNT];
	uint64_t values[ATTRIBUTE_COUNT];
};

static inline bool entry_has(const struct entry *entry, enum attribute_id id)
{
	return entry->kind.attributes & BIT(id);
}

static inline uint64_t entry_number(const struct entry *entry, enum attribute_id id)
{
	return entry_has(entry, id) ? entry->values[id] : 0;
}

/* Where a unit's share of other sections starts. */
struct unit_bases {
	uint64_t abbrev, str_offsets, addr, ranges, rnglists;
};

struct unit {
	const struct dwarf_sections *sections;
	struct bytes bytes; /* from its header on */
	uint64_t offset; /* in its section */
	uint16_t version;
	uint8_t address_size, offset_size;
	uint64_t dwo_id;
	struct unit_bases bases;
	const struct unit *skeleton; /* of a split unit, which has its addresses; else NULL */
	struct entry root;

	VECTOR(struct abbreviation) abbreviations; /* by code */
	VECTOR(struct attribute_spec) specs;
	struct cursor unread_abbreviations;
};

#define FORM_SIZE_VARIES UINT8_MAX

/* The size of a value of that form, in a unit with that header. An unknown form's varies. */
uint8_t dwarf_form_size(uint64_t form, unsigned int version, uint8_t address_size,
			uint8_t offset_size);

/* The size of the unit whose first bytes these are, with its header; 0 if they do not say. */
uint64_t unit_size(struct bytes start, bool big_endian);

/*
 * Reads the header and the root entry, and says whether they are sound. Set `sections`, `bytes` and
 * `offset`, and for a split unit `skeleton` and the `bases` that a package gives; zero the rest.
 */
bool unit_open(struct unit *unit);
void unit_deinit(struct unit *unit);

/* Call it before reading any entry but the root. */
void unit_read_abbreviations(struct unit *unit);

struct cursor unit_cursor_at(const struct unit *unit, uint64_t offset);

/* Takes the start of an entry, and then one of the next two functions the rest. */
static inline void entry_begin(const struct unit *unit, struct cursor *cursor, struct entry *entry)
{
	entry->offset = (uint64_t)(cursor->at - unit->bytes.data);

	uint64_t code = cursor_varint(cursor);

	entry->kind = code < unit->abbreviations.count ? unit->abbreviations.items[code] :
							 (struct abbreviation){};
	if (unlikely(code && !entry->kind.tag))
		cursor_fail(cursor);
}

void entry_read(const struct unit *unit, struct cursor *cursor, struct entry *entry);
void entry_skip(const struct unit *unit, struct cursor *cursor, const struct entry *entry);

/* NULL if it has none. It lasts as long as the unit's bytes and sections. */
const char *entry_text(const struct unit *unit, const struct entry *entry, enum attribute_id id);

/* Adds an entry's code, less what the linker discarded, and says if it has any. */
bool entry_add_ranges(const struct unit *unit, const struct entry *entry, uint32_t value,
		      struct ranges *ranges);

struct reference {
	uint64_t offset; /* in the section */
	uint64_t is_shared; /* 1 if it is in dwz's file */
};

/* Where ATTRIBUTE_ORIGIN leads, if anywhere. `is_shared` says that the unit is in dwz's file. */
bool entry_origin(const struct unit *unit, const struct entry *entry, bool is_shared,
		  struct reference *origin);
