/* The files behind objects. */
#include "lib/object/binary.h"

#include "lib/object/find.h"

void binaries_init(struct binaries *binaries, struct model *model, const struct search_paths *paths)
{
	*binaries = (struct binaries){ .model = model, .paths = paths };
}

void binaries_deinit(struct binaries *binaries)
{
	vector_for_each(slot, &binaries->all) {
		struct binary *binary = *slot;

		elf_file_close(binary->debug_file);
		elf_file_close(binary->file);
		vector_deinit(&binary->segments);
		free(binary->name);
		free(binary);
	}
	vector_deinit(&binaries->all);
	strings_deinit(&binaries->keys);
	memo_deinit(&binaries->by_object);
}

static void read_segments(struct binary *binary)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(binary->file->elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			vector_push(&binary->segments,
				    (struct segment){ header.p_offset, header.p_vaddr,
						      header.p_filesz });
}

static struct binary *binary_create(struct binaries *binaries, const struct object *object)
{
	struct binary *binary = xnew(struct binary);

	vector_push(&binaries->all, binary);
	binary->id = (uint32_t)binaries->all.count;
	binary->name = xstrdup(object->name);
	binary->status = find_binary(binaries->paths, object, &binaries->model->notices,
				     &binary->file);
	if (binary->file) {
		binary->arch = arch_by_elf(binary->file->header.e_machine);
		read_segments(binary);
	}
	return binary;
}

/* Objects that differ only in where or on which machine they were loaded share a binary. */
static void put_key(struct buffer *key, const struct object *object)
{
	const struct object_identity *identity = &object->identity;

	buffer_put_byte(key, (uint8_t)identity->kind);
	buffer_put_blob(key, build_id_view(&identity->build_id));
	buffer_put_blob(key, bytes_of_string(identity->kind == OBJECT_JIT ? "" : object->name));
	if (identity->build_id.size)
		return;
	buffer_put_varint(key, identity->machine->id);
	buffer_put_varint(key, identity->inode);
	buffer_put_varint(key, identity->inode_generation);
}

struct binary *binaries_get(struct binaries *binaries, const struct object *object)
{
	struct binary **slot = memo_at(&binaries->by_object, binaries->model->epoch, object->id);

	if (likely(*slot))
		return *slot;

	AUTO_BUFFER struct buffer key = {};

	put_key(&key, object);

	string_id id = strings_intern(&binaries->keys, buffer_view(&key));

	*slot = id <= binaries->all.count ? binaries->all.items[id - 1] :
					    binary_create(binaries, object);
	return *slot;
}

struct elf_file *binary_debug_file(struct binaries *binaries, struct binary *binary)
{
	if (binary->file && !binary->debug_file_tried)
		binary->debug_file = find_debug_file(binaries->paths, binary->file);
	binary->debug_file_tried = true;
	return binary->debug_file;
}

Dwarf *binary_dwarf(struct binaries *binaries, struct binary *binary)
{
	if (binary->file && (elf_file_section(binary->file, ".debug_info") ||
			     elf_file_section(binary->file, ".zdebug_info")))
		return elf_file_dwarf(binary->file);

	struct elf_file *debug_file = binary_debug_file(binaries, binary);

	return debug_file ? elf_file_dwarf(debug_file) : NULL;
}

bool binary_vaddr(const struct binary *binary, uint64_t offset, uint64_t *vaddr)
{
	vector_for_each(segment, &binary->segments) {
		if (offset - segment->offset < segment->size) {
			*vaddr = offset - segment->offset + segment->vaddr;
			return true;
		}
	}
	return false;
}

bool binary_offset(const struct binary *binary, uint64_t vaddr, uint64_t *offset)
{
	vector_for_each(segment, &binary->segments) {
		if (vaddr - segment->vaddr < segment->size) {
			*offset = vaddr - segment->vaddr + segment->offset;
			return true;
		}
	}
	return false;
}

struct bytes binary_bytes(const struct binary *binary, uint64_t offset)
{
	size_t size = 0;
	const char *image = binary->file ? elf_rawfile(binary->file->elf, &size) : NULL;

	return image && offset < size ? bytes_of(image + offset, size - offset) : bytes_of("", 0);
}
