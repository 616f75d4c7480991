/* Names for the kernel addresses in the payloads of tracepoints. */
#include "cmd/print/functions.h"

#include "lib/model/stack.h"

void kernel_functions_deinit(struct kernel_functions *functions)
{
	if (!functions->symbolizer)
		return;
	symbolizer_destroy(functions->symbolizer);
	binaries_deinit(&functions->binaries);
}

const char *kernel_functions_find(void *context, struct machine *machine, uint64_t address,
				  uint64_t *start)
{
	struct kernel_functions *functions = context;
	struct model *model = &functions->stage->model;
	frame_id frame = model_resolve(model, &machine->kernel,
				       (struct frame){ .address = address, .mode = MODE_KERNEL });

	if (!model_frame_object(model, frame))
		return NULL;
	if (!functions->symbolizer) {
		binaries_init(&functions->binaries, model, &functions->stage->line.search);
		functions->symbolizer = symbolizer_create(&functions->binaries, NAMES_SYMBOLS);
	}
	symbolize_location(functions->symbolizer, model_frame(model, frame)->location);

	string_id name = location_symbol(model, model_frame_location(model, frame));

	if (!name)
		return NULL;
	*start = address - frame_symbol_offset(model, frame);
	return model_text(model, name);
}
