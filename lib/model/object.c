/* Something that was mapped, as the recording describes it. */
#include "lib/model/object.h"

#include "lib/model/machine.h"

#define DELETED " (deleted)"

bool object_path_is_anonymous(struct bytes path)
{
	static const char *const prefixes[] = {
		"//anon",     "/dev/zero", "/anon_hugepage",	  "/SYSV", "[heap]",
		"[stack",     "[anon",	   "/memfd:doublemapper", /* .NET's code */
		"/memfd:jit", /* Android's */
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (bytes_start_with(path, prefixes[i]))
			return true;
	return false;
}

enum object_kind object_classify(struct bytes path, bool in_kernel, bool executable)
{
	if (in_kernel) {
		if (bytes_start_with(path, "[kernel.kallsyms") ||
		    bytes_start_with(path, "[guest.kernel.kallsyms"))
			return OBJECT_KERNEL;
		return bytes_start_with(path, "/") || bytes_start_with(path, "[") ? OBJECT_MODULE :
										    OBJECT_OTHER;
	}
	if (object_path_is_anonymous(path))
		return executable ? OBJECT_JIT : OBJECT_OTHER;
	if (bytes_start_with(path, "[vdso"))
		return OBJECT_VDSO;
	return bytes_start_with(path, "/") ? OBJECT_FILE : OBJECT_OTHER;
}

static char *display_name(const struct object_identity *identity)
{
	struct bytes name = bytes_until_nul(identity->path);

	if (identity->kind == OBJECT_JIT)
		return xasprintf("/tmp/perf-%d.map", identity->pid);
	if (identity->kind == OBJECT_KERNEL) {
		const uint8_t *bracket = memchr(name.data, ']', name.size);

		if (bracket)
			name.size = (size_t)(bracket + 1 - name.data);
	}
	if (identity->kind == OBJECT_FILE && bytes_end_with(name, DELETED))
		name.size -= strlen(DELETED);
	return bytes_to_string(name);
}

static char *display_label(const struct object *object)
{
	const char *base = object_basename(object), *suffix = strstr(base, ".ko");

	if (object->identity.kind != OBJECT_MODULE || !suffix || object->identity.build_id.size)
		return xstrdup(object->name);

	char *label = xasprintf("[%.*s]", (int)(suffix - base), base);

	for (char *dash = label; (dash = strchr(dash, '-'));)
		*dash = '_';
	return label;
}

struct object *object_create(const struct object_identity *identity)
{
	struct object *object = xnew(struct object);

	object->identity = *identity;
	object->identity.path = bytes_clone(identity->path);
	object->name = display_name(&object->identity);
	object->label = display_label(object);
	return object;
}

void object_destroy(struct object *object)
{
	bytes_free(object->identity.path);
	free(object->name);
	free(object->label);
	free(object);
}

void object_key(const struct object_identity *identity, struct buffer *key)
{
	const uint64_t numbers[] = {
		identity->machine->id, identity->kind,		identity->major,
		identity->minor,       identity->inode,		identity->inode_generation,
		identity->base,	       (uint32_t)identity->pid,
	};

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		buffer_put_varint(key, numbers[i]);
	buffer_put_blob(key, build_id_view(&identity->build_id));
	buffer_put_bytes(key, identity->path);
}

const char *object_basename(const struct object *object)
{
	const char *slash = strrchr(object->name, '/');

	return slash ? slash + 1 : object->name;
}

bool object_is_jitdump(const struct object *object)
{
	struct bytes name = bytes_of_string(object_basename(object));

	return object->identity.kind == OBJECT_FILE && bytes_start_with(name, "jit-") &&
	       bytes_end_with(name, ".dump");
}

const char *object_kernel_anchor(const struct object *object)
{
	const char *bracket = strchr((const char *)object->identity.path.data, ']');

	return bracket ? bracket + 1 : "";
}
