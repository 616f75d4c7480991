/* The kernel and its modules as images: from their files if we have those, else from kallsyms. */
#include <errno.h>
#include <sys/utsname.h>

#include "lib/base/file.h"
#include "lib/base/text.h"
#include "lib/object/find.h"
#include "lib/object/host.h"
#include "lib/probe/image.h"
#include "lib/probe/scan.h"

#define FUNCTION_SIZE_MAX MIB(1)

static struct utsname host(void)
{
	struct utsname names = {};

	uname(&names);
	return names;
}

/* Unlike lib/symbol, this wants only one module's functions, and those even with no address. */
static void add_kallsyms_line(struct image *image, struct bytes line, const char *tag)
{
	uint64_t address;

	if (!text_take_hex(&line, &address) || line.size < 4 || !strchr("tTwW", line.data[1]))
		return;

	const uint8_t *name = line.data + 3, *end = line.data + line.size;
	const uint8_t *tab = memchr(name, '\t', (size_t)(end - name)) ?: end;

	if (!bytes_equal(bytes_of(tab, (size_t)(end - tab)), bytes_of_string(tag)))
		return;
	image->hides_addresses |= !address;

	string_id kept = strings_append(&image->arena, bytes_of(name, (size_t)(tab - name)));

	vector_push(&image->symbols.symbols,
		    (struct symbol){ .start = address ?: kept * (uint64_t)FUNCTION_SIZE_MAX,
				     .name = strings_text(&image->arena, kept),
				     .size = FUNCTION_SIZE_MAX,
				     .open_ended = true,
				     .last_alias_wins = true });
}

static struct error *read_kallsyms(struct image *image)
{
	const char *path = image->finder.paths->kallsyms ?: HOST_KALLSYMS;
	const char *tag = image->kind == IMAGE_MODULE ?
				  keep_printf(&image->arena, "\t[%s]", image->name) :
				  "";
	AUTO_BUFFER struct buffer contents = {};

	image->probing = arch_probing(host_arch());
	if (!image->probing)
		return error_new("probes work on x86-64, i386 and arm64, not %s", host().machine);
	TRY(file_read(path, &contents));

	struct bytes text = text_skip_bom(buffer_view(&contents)), line;

	while (text_next_line(&text, &line))
		add_kallsyms_line(image, line, tag);
	symtab_sort(&image->symbols);
	vector_push(&image->code, (struct range){ 0, UINT64_MAX });
	if (!image->symbols.symbols.count && image->kind == IMAGE_MODULE)
		return error_new("no module '%s' is loaded or installed", image->name);
	return NULL;
}

static struct elf_file *find_vmlinux(struct image *image)
{
	AUTO_SEARCH struct search search = { &image->finder, .build_id = host_kernel_build_id() };

	search_build_id_links(&search, ".debug");
	if (search.build_id.size)
		search_kernel(&search, "", host().release);
	return search.found;
}

struct error *image_open_kernel(struct image *image, const char *vmlinux)
{
	image->kind = IMAGE_KERNEL;
	image->name = "kernel";
	image->file = vmlinux ? elf_file_open(vmlinux) : find_vmlinux(image);
	if (vmlinux && !image->file)
		return errno == ENOEXEC ? error_new("%s: not an ELF file: give a vmlinux, which is "
						    "not compressed",
						    vmlinux) :
					  error_errno("%s", vmlinux);
	if (!image->file)
		return read_kallsyms(image);
	TRY(image_read_file(image));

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

static struct elf_file *find_module(struct image *image)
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
			return elf_file_open(
				keep_printf(arena, "%s/%.*s", folder, BYTES_ARG(line)));
	}
	return NULL;
}

static int find_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			const char *file, const char *link, GElf_Word checksum, char **found)
{
	return -1;
}

static void add_module_symbols(struct image *image, Dwfl_Module *module)
{
	for (int i = 1; i < dwfl_module_getsymtab(module); i++) {
		GElf_Sym entry;
		GElf_Addr address;
		const char *name = dwfl_module_getsym_info(module, i, &entry, &address, NULL, NULL,
							   NULL);
		int type = name ? GELF_ST_TYPE(entry.st_info) : STT_NOTYPE;

		if ((type != STT_FUNC && type != STT_OBJECT) || !entry.st_size)
			continue;
		vector_push(&image->symbols.symbols,
			    (struct symbol){ address, name, (uint32_t)entry.st_size,
					     GELF_ST_BIND(entry.st_info) });
		if (type == STT_FUNC)
			vector_push(&image->code,
				    (struct range){ address, address + entry.st_size });
	}
	symtab_sort(&image->symbols);
	ranges_sort(&image->code);
}

/* A module is not linked yet. lib/object places only its code, and libdwfl its variables too. */
static struct error *relocate(struct image *image)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_nothing,
						  .section_address = dwfl_offline_section_address };
	const char *path = (image->debug_file ?: image->file)->path;
	Dwarf_Addr bias;

	image->relocated = dwfl_begin(&callbacks);

	Dwfl_Module *module = dwfl_report_offline(image->relocated, image->name, path, -1);

	if (!module || dwfl_report_end(image->relocated, NULL, NULL))
		return error_new("%s: %s", path, dwfl_errmsg(-1));
	image->dwarf = dwfl_module_getdwarf(module, &bias);
	image->dwarf_tried = true;
	add_module_symbols(image, module);
	return NULL;
}

struct error *image_open_module(struct image *image, const char *module)
{
	bool is_path = strchr(module, '/') || strstr(module, ".ko");

	image->kind = IMAGE_MODULE;
	image->name = module_name(&image->arena, bytes_of_string(module));
	image->file = is_path ? elf_file_open(module) : find_module(image);
	if (is_path && !image->file && errno != ENOEXEC)
		return error_errno("%s", module);
	if (is_path && (!image->file || image->file->header.e_type != ET_REL))
		return error_new("%s: not a kernel module", module);
	if (!image->file)
		return read_kallsyms(image);
	TRY(image_read_file(image));
	return relocate(image);
}

struct error *image_check_running(const struct image *image)
{
	struct build_id running = host_kernel_build_id();
	AUTO_BUFFER struct buffer notes = {};

	if (image->kind == IMAGE_USER || !image->file)
		return NULL;
	if (image->kind == IMAGE_MODULE) {
		AUTO_FREE char *path = xasprintf("/sys/module/%s/notes/.note.gnu.build-id",
						 image->name);

		error_free(file_read(path, &notes)); /* it need not be loaded yet */
		running = elf_notes_build_id(buffer_view(&notes));
	}
	if (!running.size || build_id_matches(&running, &image->file->build_id))
		return NULL;
	return error_new("mismatching build ID: %s is not the build that is running; only -D, -F, "
			 "-L and -V work with another",
			 image->file->path);
}
