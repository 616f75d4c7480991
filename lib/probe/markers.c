/* Statically defined markers: their notes, and their operands in the assembler's syntax. */
#include "lib/probe/markers.h"

#include <ctype.h>
#include <fnmatch.h>

#include "lib/base/cursor.h"
#include "lib/probe/scan.h"

#define NT_STAPSDT 3

static uint64_t take_word(struct cursor *cursor, const struct image *image)
{
	return image->probing->arch->word_size == 8 ? cursor_u64(cursor) : cursor_u32(cursor);
}

static bool parse_note(struct image *image, struct bytes note, struct site *site)
{
	struct cursor cursor = cursor_over(note, 0, false);
	uint64_t address = take_word(&cursor, image), base = take_word(&cursor, image);
	uint64_t semaphore = take_word(&cursor, image);
	Elf_Scn *section = elf_file_section(image->binary->file, ".stapsdt.base");
	GElf_Shdr header;
	/* Prelinking moves sections, and leaves notes as they are. */
	uint64_t shift = section && gelf_getshdr(section, &header) ? header.sh_addr - base : 0;

	*site = (struct site){ image, address + shift,
			       .semaphore = semaphore ? semaphore + shift : 0 };
	site->provider = keep_text(&image->arena, cursor_string(&cursor));
	site->name = keep_text(&image->arena, cursor_string(&cursor));
	site->operands = keep_text(&image->arena, cursor_string(&cursor));
	return !cursor.failed;
}

struct error *markers_find(struct image *image, const struct point *point, bool wants_dwarf,
			   struct sites *sites)
{
	Elf_Scn *section = image->kind == IMAGE_USER ?
				   elf_file_section(image->binary->file, ".note.stapsdt") :
				   NULL;
	Elf_Data *notes = section ? elf_getdata(section, NULL) : NULL;
	size_t name, body;
	GElf_Nhdr header;
	struct site site;

	if (!notes)
		return error_new("%s has no SDT markers", image->name);
	for (size_t at = 0; (at = gelf_getnote(notes, at, &header, &name, &body));) {
		struct bytes note = bytes_of((uint8_t *)notes->d_buf + body, header.n_descsz);

		if (header.n_type != NT_STAPSDT || !parse_note(image, note, &site) ||
		    fnmatch(point->function, site.name, 0) ||
		    (point->provider && fnmatch(point->provider, site.provider, 0)))
			continue;
		if (wants_dwarf) {
			struct site in_function = site_at(image, site.address);

			site.has_dwarf = in_function.has_dwarf;
			site.function = site.instance = in_function.function;
		}
		vector_push(sites, site);
	}
	return sites->count ? NULL :
			      error_new("%s has no such marker; -F --filter '%%*' lists them",
					image->name);
}

const char *marker_next_operand(const char **operands, struct strings *arena)
{
	const char *start = *operands + strspn(*operands, " "), *at = start;

	/* On arm64, there is a blank in "[sp, 16]". */
	while (*at && (*at != ' ' || at[-1] == ','))
		at++;
	*operands = at;
	return at > start ? keep_text(arena, bytes_of(start, (size_t)(at - start))) : NULL;
}

/* The whole register of which "eax", "al", "sil", "r8d" or "w3" is the low part, or NULL. */
static const char *take_register(const char **at, const struct arch_probing *probing,
				 struct strings *arena)
{
	const char *name = scan_name(at, "", arena);

	if (!name)
		return NULL;

	int size = (int)strlen(name);
	const char *spellings[] = {
		name,
		strchr("re", name[0]) ? name + 1 : "",
		strchr("ldwb", name[size - 1]) ? keep_printf(arena, "%.*s", size - 1, name) : "",
		size == 2 && name[1] == 'l' ? keep_printf(arena, "%cx", name[0]) : "",
		name[0] == 'w' ? keep_printf(arena, "x%s", name + 1) : "",
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		if (arch_saved_register(probing, spellings[i]))
			return arch_saved_register(probing, spellings[i])->name;
	return NULL;
}

/* x86's OFFSET(%REG), and SYMBOL, SYMBOL+OFFSET or OFFSET+SYMBOL with or without (%rip). */
static bool parse_x86_memory(const char **at, const struct arch_probing *probing,
			     struct strings *arena, struct fetch *fetch)
{
	int64_t *offset = &fetch->loads[fetch->load_count++].offset;

	if (scan_signed(at, offset))
		scan_literal(at, "+");
	if ((fetch->name = scan_name(at, ".", arena))) {
		fetch->base = FETCH_SYMBOL;
		scan_signed(at, offset);
		scan_literal(at, "(%rip)");
		return true;
	}
	return scan_literal(at, "(%") && (fetch->name = take_register(at, probing, arena)) &&
	       scan_literal(at, ")");
}

static bool parse_place(const char **at, const struct arch_probing *probing, struct strings *arena,
			struct fetch *fetch)
{
	const char *number = *at + (**at == '$' || **at == '#');
	int64_t value;

	if (scan_signed(&number, &value) && !*number) {
		*at = number;
		fetch->base = FETCH_CONSTANT;
		fetch->value = (uint64_t)value;
		return true;
	}
	if (scan_literal(at, "[")) {
		fetch->name = take_register(at, probing, arena);
		*at += strspn(*at, ", #");
		scan_signed(at, &fetch->loads[fetch->load_count++].offset);
		return fetch->name && scan_literal(at, "]");
	}
	if (scan_literal(at, "%") || probing == &probing_arm64)
		return (fetch->name = take_register(at, probing, arena));
	return parse_x86_memory(at, probing, arena, fetch);
}

struct error *marker_parse_operand(const char *operand, const struct arch_probing *probing,
				   struct strings *arena, struct fetch *fetch)
{
	const char *at = operand;
	int64_t size = probing->arch->word_size;

	if (strchr(at, '@') && scan_signed(&at, &size))
		at = strchr(at, '@') + 1;

	uint64_t bytes = size < 0 ? -(uint64_t)size : (uint64_t)size;

	*fetch = (struct fetch){ .type = { size < 0 ? VALUE_SIGNED : VALUE_UNSIGNED, bytes } };
	if (bytes > 8 || __builtin_popcountll(bytes) != 1 ||
	    !parse_place(&at, probing, arena, fetch) || *at)
		return error_new("probes cannot read the operand %s", operand);
	return NULL;
}
