/* Paths of source files, shortened. */
#include "lib/report/paths.h"

#include <ctype.h>

struct bytes path_last_parts(struct bytes path, size_t count)
{
	size_t start = path.size;

	while (start && (path.data[start - 1] != '/' || --count))
		start--;
	return bytes_of(path.data + start, path.size - start);
}

void path_put_tidy(struct buffer *out, struct bytes path)
{
	size_t start = out->size;

	for (size_t at = 0, size; at < path.size; at += size) {
		const uint8_t *slash = memchr(path.data + at, '/', path.size - at);

		size = slash ? (size_t)(slash - path.data) + 1 - at : path.size - at;

		struct bytes part = bytes_of(path.data + at, size);
		struct bytes folder =
			out->size > start ?
				path_last_parts(bytes_of(out->data + start, out->size - start), 2) :
				bytes_of("/", 1);

		if (bytes_equal(part, bytes_of_string("../")) && folder.size > 1 &&
		    !bytes_equal(folder, part))
			out->size -= folder.size;
		else if (!bytes_equal(part, bytes_of_string("./")))
			buffer_put_bytes(out, part);
	}
}

void path_set_deinit(struct path_set *set)
{
	strings_deinit(&set->paths);
	strings_deinit(&set->endings);
	memo_deinit(&set->owners);
}

static struct bytes without_line(struct bytes path)
{
	size_t size = path.size;

	while (size && isdigit(path.data[size - 1]))
		size--;
	return size && size < path.size && path.data[size - 1] == ':' ?
		       bytes_of(path.data, size - 1) :
		       path;
}

void path_set_add(struct path_set *set, struct bytes path)
{
	path = without_line(path);
	if (!path.size || strings_find(&set->paths, path))
		return;
	strings_intern(&set->paths, path);
	for (size_t parts = 1, size = 0; size < path.size; parts++) {
		struct bytes ending = path_last_parts(path, parts);

		++*memo_at(&set->owners, 0, strings_intern(&set->endings, ending));
		size = ending.size;
	}
}

struct bytes path_set_shorten(const struct path_set *set, struct bytes path)
{
	struct bytes file = without_line(path);

	for (size_t parts = 1;; parts++) {
		struct bytes ending = path_last_parts(file, parts);

		if (ending.size == file.size ||
		    set->owners.slots[strings_find(&set->endings, ending)] == 1)
			return bytes_of(ending.data, ending.size + path.size - file.size);
	}
}
