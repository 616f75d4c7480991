/* Rules for CPython's trampolines. */
#include "lib/unwind/python.h"

#include "lib/unwind/code/derive.h"

static bool may_be_interpreter(const struct mapping *mapping)
{
	struct bytes name = bytes_of_string(object_basename(mapping->object));

	return mapping->executable && mapping->object->identity.kind == OBJECT_FILE &&
	       (bytes_start_with(name, "python") || bytes_start_with(name, "libpython"));
}

static void find_original(struct python_trampoline *original, struct binaries *binaries,
			  const struct space *space)
{
	*original = (struct python_trampoline){ space->stamp };
	space_for_each(mapping, space) {
		if (!may_be_interpreter(mapping))
			continue;

		struct binary *binary = binaries_try(binaries, mapping->object);
		uint64_t vaddr, offset;

		if (symtab_address_of(binary_symbols(binary), "_Py_trampoline_func_start",
				      &vaddr) &&
		    binary_offset(binary, vaddr, &offset)) {
			struct bytes code = binary_bytes(binary, offset);

			original->size = min(code.size, sizeof(original->code));
			memcpy(original->code, code.data, original->size);
		}
	}
}

bool python_trampoline_rule(struct python_trampoline *original, struct binaries *binaries,
			    frame_id id, const struct unwind_state *state, struct rule *rule)
{
	const struct frame frame = *model_frame(binaries->model, id);
	const struct object *object = model_frame_object(binaries->model, id);

	if (!object || object->identity.kind != OBJECT_JIT)
		return false;
	if (original->stamp != state->space->stamp)
		find_original(original, binaries, state->space);
	if (!original->size)
		return false;

	const struct jit_code *copy = jit_find(binaries->jit, object, state->thread, state->time,
					       frame.address - frame.is_return)
					      .code;

	if (!copy || !bytes_start_with(copy->name, "py::") || copy->size > original->size)
		return false;

	struct code code = { state->arch, bytes_of(original->code, copy->size), copy->start,
			     copy->start, copy->start + copy->size };

	return derive_rule(&code, frame.address, frame.is_return, rule);
}
