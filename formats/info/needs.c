/* The binaries that a recording needs. */
#include "formats/info/needs.h"

#include <sys/mman.h>

#include "lib/base/text.h"
#include "lib/symbol/kernel.h"

void needs_deinit(struct needs *needs)
{
	strings_deinit(&needs->keys);
	strings_deinit(&needs->paths);
	vector_deinit(&needs->all);
}

void needs_add(struct needs *needs, const struct record *record)
{
	if (record->type != RECORD_MMAP || !(record->mmap.prot & PROT_EXEC))
		return;

	const struct object *object = record->mmap.object;
	enum object_kind kind = object->identity.kind;
	bool in_kernel = kind == OBJECT_KERNEL || kind == OBJECT_MODULE;
	AUTO_BUFFER struct buffer key = {};

	if (kind != OBJECT_FILE && kind != OBJECT_VDSO && !in_kernel)
		return;
	buffer_put_blob(&key, build_id_view(&object->identity.build_id));
	buffer_put_string(&key, object->name);
	if (strings_intern(&needs->keys, buffer_view(&key)) <= needs->all.count)
		return;

	enum binary_status status = binaries_get(needs->binaries, object)->status;

	/* The names of a kernel and its modules come from kallsyms, unless there is a file. */
	if (in_kernel && status != BINARY_FOUND)
		status = kernel_has_kallsyms(needs->binaries->paths, kernel_of(object)) ?
				 BINARY_FOUND :
				 BINARY_MISSING;
	vector_push(&needs->all,
		    (struct need){ object->identity.build_id,
				   strings_intern(&needs->paths, bytes_of_string(object->name)),
				   status });
}

static const char *status_name(enum binary_status status)
{
	return status == BINARY_FOUND	    ? "found" :
	       status == BINARY_WRONG_BUILD ? "wrong-build" :
					      "missing";
}

void needs_describe(const struct needs *needs, struct outline *outline)
{
	if (outline->json)
		outline_open_list(outline, "build ids");
	vector_for_each(need, &needs->all) {
		struct bytes path = strings_get(&needs->paths, need->path);
		AUTO_BUFFER struct buffer id = {};

		buffer_put_hex_bytes(&id, build_id_view(&need->build_id));
		if (!outline->json) {
			buffer_printf(outline->out, "%-40s %-11s ",
				      id.size ? buffer_string(&id) : "-",
				      status_name(need->status));
			text_escape(outline->out, path, NULL);
			buffer_put_byte(outline->out, '\n');
			continue;
		}
		outline_open_group(outline, NULL);
		outline_bytes(outline, "build id", buffer_view(&id));
		outline_bytes(outline, "path", path);
		outline_text(outline, "status", status_name(need->status));
		outline_close_group(outline);
	}
	if (outline->json)
		outline_close_list(outline);
}
