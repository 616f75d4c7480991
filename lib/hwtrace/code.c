/* Finds the bytes of the code that ran. */
#include "lib/hwtrace/code.h"

/* A file that the user named, with its segments. */
static struct error *open_named(const char *path, struct binary **binary)
{
	struct elf_file *file = path ? elf_file_open(path) : NULL;
	GElf_Phdr header;

	if (!file)
		return path ? error_errno("%s", path) : NULL;
	*binary = xnew(struct binary);
	(*binary)->file = file;
	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			vector_push(&(*binary)->segments,
				    (struct segment){ header.p_offset, header.p_vaddr,
						      header.p_filesz });
	return NULL;
}

static void close_named(struct binary *binary)
{
	if (!binary)
		return;
	elf_file_close(binary->file);
	vector_deinit(&binary->segments);
	free(binary);
}

struct error *code_init(struct code *code, struct model *model, const struct code_options *options)
{
	*code = (struct code){
		.options = *options,
		.images = xcalloc(model->tables.objects.count, sizeof(*code->images)),
		.jit = jit_create(model, options->paths),
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	binaries_init(&code->binaries, model, options->paths);
	TRY(open_named(options->paths->vmlinux, &code->vmlinux));
	TRY(open_named(options->paths->guestvmlinux, &code->guest_vmlinux));
	return open_named(options->kcore, &code->kcore);
}

void code_deinit(struct code *code)
{
	close_named(code->kcore);
	close_named(code->vmlinux);
	close_named(code->guest_vmlinux);
	if (code->jit)
		jit_destroy(code->jit);
	binaries_deinit(&code->binaries);
	free(code->images);
}

static bool find_symbol(const struct elf_file *file, const char *name, uint64_t *address)
{
	Elf_Scn *section = elf_file_section_of_type(file, SHT_SYMTAB);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!data || !gelf_getshdr(section, &header))
		return false;
	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *found = elf_strptr(file->elf, header.sh_link, symbol.st_name);

		if (found && !strcmp(found, name)) {
			*address = symbol.st_value;
			return true;
		}
	}
	return false;
}

static void open_image(struct code *code, const struct object *object, struct image *image)
{
	const struct object_identity *identity = &object->identity;

	if (identity->kind == OBJECT_FILE || identity->kind == OBJECT_VDSO) {
		image->binary = binaries_get(&code->binaries, object);
	} else if (identity->kind == OBJECT_KERNEL && code->vmlinux &&
		   (!identity->build_id.size ||
		    build_id_matches(&identity->build_id, &code->vmlinux->file->build_id))) {
		image->binary = code->vmlinux;
		if (!identity->base ||
		    !find_symbol(code->vmlinux->file, object_kernel_anchor(object), &image->bias))
			image->bias = identity->base;
	}
}

static const struct image *image_of(struct code *code, const struct object *object)
{
	struct image *image = &code->images[object->id];

	if (likely(__atomic_load_n(&image->tried, __ATOMIC_ACQUIRE)))
		return image;
	pthread_mutex_lock(&code->lock);
	if (!image->tried)
		open_image(code, object, image);
	__atomic_store_n(&image->tried, true, __ATOMIC_RELEASE);
	pthread_mutex_unlock(&code->lock);
	return image;
}

static struct bytes bytes_at_vaddr(const struct binary *binary, uint64_t vaddr)
{
	uint64_t offset;

	return binary && binary_offset(binary, vaddr, &offset) ? binary_bytes(binary, offset) :
								 (struct bytes){};
}

static struct bytes mapped_bytes(struct code *code, const struct mapping *mapping, uint64_t address)
{
	const struct image *image = image_of(code, mapping->object);
	uint64_t offset = mapping_offset(mapping, address);
	struct bytes found = {};

	if (mapping->object->identity.kind == OBJECT_KERNEL)
		found = bytes_at_vaddr(image->binary, offset + image->bias);
	else if (image->binary)
		found = binary_bytes(image->binary, offset);
	found.size = min(found.size, mapping->end - address);
	return found;
}

static struct code_bytes read_compiled(struct code *code, const struct object *object,
				       const struct context *context, uint64_t address, uint8_t *to,
				       size_t size)
{
	struct code_bytes result = {};

	pthread_mutex_lock(&code->lock);

	const struct thread *thread = model_intern_thread(code->binaries.model,
							  object->identity.machine, context->pid,
							  context->pid);
	struct jit_match match = jit_find(code->jit, object, thread, context->time, address);

	if (match.code && address - match.code->start < match.code->instructions.size) {
		struct bytes all = match.code->instructions;

		result = (struct code_bytes){ min(size, all.size - (address - match.code->start)),
					      match.from, match.until };
		memcpy(to, all.data + (address - match.code->start), result.size);
	}
	pthread_mutex_unlock(&code->lock);
	return result;
}

/* Lays a poke's bytes over those read at `address`. They may add to them, as in a trampoline. */
static void overlay(uint64_t at, struct bytes patch, uint64_t address, uint8_t *to, size_t room,
		    size_t *size)
{
	for (size_t i = 0; i < patch.size; i++) {
		uint64_t index = at + i - address;

		if (index < room && index <= *size) {
			to[index] = patch.data[i];
			*size = max(*size, index + 1);
		}
	}
}

/* An image shows the kernel at one time. Each poked place is put back as it was at `time`. */
static void apply_pokes(const struct history *history, uint64_t time, uint64_t address, uint8_t *to,
			size_t room, size_t *size)
{
	const struct poke *pokes = history->pokes.items;
	size_t first = 0;

	for (size_t high = history->pokes.count; first < high;) {
		size_t middle = (first + high) / 2;

		if (pokes[middle].address + history->longest_poke <= address)
			first = middle + 1;
		else
			high = middle;
	}
	for (size_t i = first; i < history->pokes.count && pokes[i].address < address + room; i++) {
		if (pokes[i].time <= time)
			overlay(pokes[i].address, pokes[i].after, address, to, room, size);
		else if (i == first || pokes[i - 1].address != pokes[i].address)
			overlay(pokes[i].address, pokes[i].before, address, to, room, size);
	}
}

struct code_bytes code_read(struct code *code, const struct history *history,
			    const struct context *context, uint64_t address, uint8_t *to,
			    size_t size)
{
	bool in_kernel = context_mode(context, history, address) == MODE_KERNEL;
	const struct mapping *mapping = view_find(code_view(code, history, context, address),
						  address);
	struct bytes found = bytes_at_vaddr(in_kernel ? code->kcore : NULL, address);
	struct code_bytes result = { .until = UINT64_MAX };

	if (mapping && mapping->object->identity.kind == OBJECT_JIT)
		return read_compiled(code, mapping->object, context, address, to, size);
	if (!found.size && mapping)
		found = mapped_bytes(code, mapping, address);
	result.size = min(size, found.size);
	if (result.size)
		memcpy(to, found.data, result.size);
	if (in_kernel)
		apply_pokes(history, context->time ? context->time : UINT64_MAX, address, to, size,
			    &result.size);
	return result;
}
