/* Finds the bytes of the code that ran. */
#include "lib/hwtrace/code.h"

static struct error *open_kcore(struct code *code, const char *path)
{
	GElf_Phdr header;

	code->kcore = elf_file_open(path);
	if (!code->kcore)
		return error_errno("%s", path);
	for (int i = 0; gelf_getphdr(code->kcore->elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			vector_push(&code->kcore_segments,
				    (struct segment){ .vaddr = header.p_vaddr,
						      .size = header.p_filesz,
						      .file_offset = header.p_offset });
	return NULL;
}

struct error *code_init(struct code *code, struct model *model, const struct code_options *options)
{
	*code = (struct code){
		.options = *options,
		.by_object = xcalloc(model->tables.objects.count, sizeof(*code->by_object)),
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	binaries_init(&code->binaries, model, options->paths);
	return options->kcore ? open_kcore(code, options->kcore) : NULL;
}

void code_deinit(struct code *code)
{
	elf_file_close(code->kcore);
	vector_deinit(&code->kcore_segments);
	binaries_deinit(&code->binaries);
	free(code->by_object);
}

static struct bytes kcore_bytes(const struct code *code, uint64_t address)
{
	vector_for_each(segment, &code->kcore_segments) {
		struct bytes image = elf_file_image(code->kcore);
		uint64_t inside = address - segment->vaddr, offset = segment->file_offset + inside;

		if (inside < segment->size && offset < image.size)
			return bytes_of(image.data + offset,
					min(segment->size - inside, image.size - offset));
	}
	return (struct bytes){};
}

static struct bytes mapped_bytes(struct code *code, const struct mapping *mapping, uint64_t address)
{
	struct binary **slot = &code->by_object[mapping->object->id];
	struct binary *binary = __atomic_load_n(slot, __ATOMIC_ACQUIRE);

	/* The calls in a module's file have yet to be relocated. */
	if (mapping->object->identity.kind == OBJECT_MODULE)
		return (struct bytes){};
	if (unlikely(!binary)) {
		pthread_mutex_lock(&code->lock);
		binary = binaries_get(&code->binaries, mapping->object);
		__atomic_store_n(slot, binary, __ATOMIC_RELEASE);
		pthread_mutex_unlock(&code->lock);
	}

	struct bytes found = binary_bytes(binary, mapping_offset(mapping, address));

	return bytes_of(found.data, min(found.size, mapping->end - address));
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
	struct jit_match match = jit_find(code->binaries.jit, object, thread, context->time,
					  address);
	struct bytes rest = jit_code_instructions_from(match.code, address);

	if (rest.size) {
		result = (struct code_bytes){ min(size, rest.size), match.from, match.until };
		memcpy(to, rest.data, result.size);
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
	bool in_kernel = context_mode(context, address) == MODE_KERNEL;
	const struct mapping *mapping = view_find(context_view(context, address), address);
	struct bytes found = in_kernel ? kcore_bytes(code, address) : (struct bytes){};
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
