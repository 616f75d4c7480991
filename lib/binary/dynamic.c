/* Finds the dynamic symbols through PT_DYNAMIC. */
#include "lib/binary/dynamic.h"

#include "lib/base/cursor.h"

static Elf_Data *typed_data(const struct elf_file *file, uint64_t vaddr, uint64_t size,
			    Elf_Type type)
{
	struct bytes loaded = elf_file_loaded_at(file, vaddr);

	if (!size || size > loaded.size)
		return NULL;
	return elf_getdata_rawchunk(file->elf, loaded.data - elf_file_image(file).data, size, type);
}

/* 0 if there is no such tag. */
static uint64_t value_of(Elf_Data *entries, int64_t tag)
{
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(entries, i, &entry) && entry.d_tag != DT_NULL; i++)
		if (entry.d_tag == tag)
			return entry.d_un.d_val;
	return 0;
}

/* The last symbol ends the chain of the highest bucket, and the lowest bit marks such an end. */
static uint64_t count_by_gnu_hash(struct cursor table, size_t word_size)
{
	uint32_t buckets = cursor_u32(&table), first = cursor_u32(&table);
	uint32_t filter_words = cursor_u32(&table);
	uint64_t last = 0;

	cursor_u32(&table); /* the filter's shift */
	cursor_array(&table, filter_words, word_size);
	for (; buckets && !table.failed; buckets--) {
		uint32_t start = cursor_u32(&table);

		last = max(last, start);
	}
	if (last < first)
		return first;
	cursor_array(&table, last - first, sizeof(uint32_t));
	while (!(cursor_u32(&table) & 1) && !table.failed)
		last++;
	return last + 1;
}

/* No tag gives the number of symbols, but either hash table tells it. */
static uint64_t count_symbols(const struct elf_file *file, Elf_Data *entries)
{
	uint64_t gnu = value_of(entries, DT_GNU_HASH), hash = gnu ?: value_of(entries, DT_HASH);
	struct cursor table = cursor_over(elf_file_loaded_at(file, hash), 0,
					  elf_file_is_big_endian(file));

	if (gnu)
		return count_by_gnu_hash(table, gelf_fsize(file->elf, ELF_T_ADDR, 1, EV_CURRENT));
	cursor_u32(&table); /* the number of buckets */
	return hash ? cursor_u32(&table) : 0;
}

Elf_Data *dynamic_symbols(const struct elf_file *file, struct bytes *names)
{
	GElf_Phdr segment;

	if (!elf_file_segment(file, PT_DYNAMIC, &segment))
		return NULL;

	Elf_Data *entries = typed_data(file, segment.p_vaddr, segment.p_filesz, ELF_T_DYN);
	struct cursor text = cursor_over(elf_file_loaded_at(file, value_of(entries, DT_STRTAB)), 0,
					 false);

	*names = cursor_bytes(&text, value_of(entries, DT_STRSZ));
	return typed_data(file, value_of(entries, DT_SYMTAB),
			  gelf_fsize(file->elf, ELF_T_SYM, count_symbols(file, entries),
				     EV_CURRENT),
			  ELF_T_SYM);
}
