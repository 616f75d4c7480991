/* The paths at which caches, packs and other roots keep a binary. */
#include "lib/binary/find/identity.h"

#include <inttypes.h>

char *path_of_root(const struct search_paths *paths, const struct origin *origin)
{
	if (!origin->is_guest)
		return xstrdup(paths->symfs ? paths->symfs : "");
	if (!paths->guestmount)
		return NULL;
	return origin->hypervisor ? xasprintf("%s/%d", paths->guestmount, origin->hypervisor) :
				    xstrdup(paths->guestmount);
}

char *path_of_perf_cache(const struct search_paths *paths)
{
	return paths->home ? xasprintf("%s/.debug", paths->home) : NULL;
}

char *path_of_build_id(const char *folder, const struct build_id *id)
{
	AUTO_BUFFER struct buffer hex = {};

	buffer_put_hex_bytes(&hex, build_id_view(id));

	const char *text = buffer_string(&hex);

	return xasprintf("%s/.build-id/%.2s/%s", folder, text, text + min(hex.size, 2));
}

char *path_in_pack(const char *pack, const char *path, uint64_t inode)
{
	AUTO_FREE char *name = xstrdup(path);
	size_t size = strlen(name);

	/* One flat name, so that no recorded path leads out of the pack. */
	for (char *slash = name; (slash = strchr(slash, '/'));)
		*slash = '!';
	return xasprintf("%s/files/%" PRIu64 "%s", pack, inode, name + size - min(size, 200));
}

char *path_of_binary_in_pack(const char *pack, const struct binary_identity *identity,
			     const char *other_role)
{
	const char *role = other_role ?: identity->kind == BINARY_VDSO ? "vdso" : "elf";

	if (identity->build_id.size) {
		AUTO_FREE char *entry = path_of_build_id(pack, &identity->build_id);

		return xasprintf("%s/%s", entry, role);
	}
	if (identity->kind == BINARY_PROGRAM)
		return path_in_pack(pack, identity->name, identity->inode);

	/* What comes with a kernel is told apart by its release, and a guest's by its process. */
	AUTO_FREE char *name = xasprintf("%s.%s.%s", identity->name, identity->origin.release ?: "",
					 role);

	return path_in_pack(pack, name, (uint32_t)identity->origin.hypervisor);
}

char *path_of_real_folder(const char *path)
{
	char *folder = realpath(path, NULL);

	if (!folder)
		return xstrdup(".");
	*strrchr(folder, '/') = '\0';
	return folder;
}
