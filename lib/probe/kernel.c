/* The kernel and its modules as images: from their files if we have those, else from kallsyms. */
#include <sys/utsname.h>

#include "lib/base/file.h"
#include "lib/base/text.h"
#include "lib/object/host.h"
#include "lib/probe/image.h"
#include "lib/probe/scan.h"

static struct utsname host(void)
{
	struct utsname names = {};

	uname(&names);
	return names;
}

static struct error *read_kallsyms(struct image *image)
{
	const char *path = image->finder.paths->kallsyms ?: RUNNING_KALLSYMS;
	CLEANUP(kallsyms_deinit) struct kallsyms kallsyms = {};

	image->probing = arch_probing(host_arch());
	if (!image->probing)
		return error_new("probes work on x86-64, i386 and arm64, not %s", host().machine);
	TRY(kallsyms_read(&kallsyms, path));
	kallsyms_keep_functions(&kallsyms, image->kind == IMAGE_MODULE ? image->name : NULL);
	image->hides_addresses = kallsyms.hides_addresses;
	image->binary = binary_of_kallsyms(path, &kallsyms);
	image->symbols = binary_symbols(image->binary);
	vector_push(&image->code, (struct range){ 0, UINT64_MAX });
	if (!image->symbols->symbols.count && image->kind == IMAGE_MODULE)
		return error_new("no module '%s' is loaded or installed", image->name);
	return NULL;
}

static struct binary *find_running_kernel(struct image *image)
{
	struct utsname names = host();
	struct binary_identity kernel = { BINARY_KERNEL, "kernel", running_kernel_build_id(),
					  .origin.release = names.release };

	return binary_find(&image->finder, &kernel);
}

struct error *image_open_kernel(struct image *image, const char *vmlinux)
{
	image->kind = IMAGE_KERNEL;
	image->name = "kernel";
	if (vmlinux)
		TRY(binary_open(&image->finder, BINARY_KERNEL, vmlinux, &image->binary));
	else
		image->binary = find_running_kernel(image);
	if (!image->binary->file) {
		binary_close(TAKE(image->binary));
		return read_kallsyms(image);
	}
	TRY(image_read_binary(image));

	/* What lies outside these is freed after booting. */
	const struct symbol *start = image_symbol(image, "_stext").first;
	const struct symbol *end = image_symbol(image, "_etext").first;

	if (start && end) {
		image->code.count = 0;
		vector_push(&image->code, (struct range){ start->start, end->start });
	}
	return NULL;
}

/* From a path or a name to the name that the kernel uses. */
static const char *module_name(struct strings *arena, struct bytes path)
{
	AUTO_FREE char *copy = bytes_to_string(path);
	char *name = basename(copy);

	name[strcspn(name, ".")] = '\0';
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return keep_text(arena, bytes_of_string(name));
}

static const char *installed_module_path(struct image *image)
{
	struct strings *arena = &image->arena;
	const char *folder = keep_printf(arena, "/lib/modules/%s", host().release);
	AUTO_BUFFER struct buffer list = {};

	error_free(file_read(keep_printf(arena, "%s/modules.dep", folder), &list));

	struct bytes text = buffer_view(&list), line;

	while (text_next_line(&text, &line)) {
		const uint8_t *colon = memchr(line.data, ':', line.size);

		line.size = colon ? (size_t)(colon - line.data) : 0;
		if (!strcmp(module_name(arena, line), image->name))
			return keep_printf(arena, "%s/%.*s", folder, BYTES_ARG(line));
	}
	return NULL;
}

struct error *image_open_module(struct image *image, const char *module)
{
	bool is_path = strchr(module, '/') || strstr(module, ".ko");

	image->kind = IMAGE_MODULE;
	image->name = module_name(&image->arena, bytes_of_string(module));

	const char *path = is_path ? module : installed_module_path(image);

	if (is_path)
		TRY(binary_open(&image->finder, BINARY_MODULE, path, &image->binary));
	else if (path)
		error_free(binary_open(&image->finder, BINARY_MODULE, path, &image->binary));
	if (!image->binary)
		return read_kallsyms(image);
	if (!image->binary->file->is_module)
		return error_new("%s: not a kernel module", path);
	return image_read_binary(image);
}

struct error *image_check_running(const struct image *image)
{
	const struct elf_file *file = image->binary->file;

	if (image->kind == IMAGE_USER || !file)
		return NULL;

	/* A module need not be loaded yet. */
	struct build_id running = image->kind == IMAGE_MODULE ?
					  running_module_build_id(image->name) :
					  running_kernel_build_id();

	if (!running.size || build_id_matches(&running, &file->build_id))
		return NULL;
	return error_new("mismatching build ID: %s is not the build that is running; only -D, -F, "
			 "-L and -V work with another",
			 file->path);
}
