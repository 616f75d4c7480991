/* What was there before a recording began, from /proc and /sys. */
#include "lib/record/existing.h"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "lib/binary/kallsyms.h"
#include "lib/binary/running.h"
#include "lib/record/sysfs.h"

#define NAME_SIZE_MAX 4096

struct mmap2_body {
	int32_t pid, tid;
	uint64_t start, size, offset;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		};
		struct {
			uint8_t build_id_size, reserved[3], build_id[20];
		};
	};
	uint32_t prot, flags;
};

static void put_record(struct buffer *out, uint32_t type, uint16_t misc, struct bytes body,
		       const char *name)
{
	size_t length = name ? strnlen(name, NAME_SIZE_MAX) : 0;
	size_t zeroes = (name ? 8 - length % 8 : 0) + 8 * __builtin_popcount(LIVE_SAMPLE_ID);
	struct perf_event_header header = {
		type, misc, (uint16_t)(sizeof(header) + body.size + length + zeroes)
	};

	buffer_put(out, &header, sizeof(header));
	buffer_put_bytes(out, body);
	buffer_put(out, name, length);
	buffer_fill(out, 0, zeroes);
}

static void put_kernel_mapping(struct buffer *out, const char *name, struct mmap2_body body,
			       struct build_id id)
{
	body.pid = -1;
	body.prot = PROT_READ | PROT_EXEC;
	body.build_id_size = min(id.size, sizeof(body.build_id));
	memcpy(body.build_id, id.data, body.build_id_size);
	put_record(out, PERF_RECORD_MMAP2, PERF_RECORD_MISC_KERNEL | PERF_RECORD_MISC_MMAP_BUILD_ID,
		   bytes_of(&body, sizeof(body)), name);
}

/* A line has a name, a size, users, dependents, a state and an address. */
static void put_module(struct buffer *out, char *line)
{
	const char *name = strsep(&line, " "), *address = line ? strstr(line, " 0x") : NULL;
	uint64_t start = address ? strtoull(address, NULL, 16) : 0;

	if (!start)
		return;

	AUTO_FREE char *bracketed = xasprintf("[%s]", name);

	put_kernel_mapping(out, bracketed,
			   (struct mmap2_body){ .start = start, .size = strtoull(line, NULL, 10) },
			   running_module_build_id(name));
}

void existing_kernel(struct buffer *out)
{
	AUTO_FREE char *modules = sysfs_text("/proc/modules");
	uint64_t text = kallsyms_running_address("_text");

	put_kernel_mapping(out, "[kernel.kallsyms]_text",
			   (struct mmap2_body){ .start = text,
						.size = text ? UINT64_MAX - text : 0,
						.offset = text },
			   running_kernel_build_id());
	for (char *rest = modules, *line; (line = strsep(&rest, "\n"));)
		put_module(out, line);
}

/* A line is "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH". */
static void put_mapping(struct buffer *out, int pid, char *line, bool with_data)
{
	struct mmap2_body body = { .pid = pid, .tid = pid };
	char *at = strchr(line, ' ');

	if (!at || strlen(at) < strlen(" r-xp ") || (at[3] != 'x' && !with_data))
		return;
	body.prot = (at[1] == 'r' ? PROT_READ : 0) | (at[2] == 'w' ? PROT_WRITE : 0) |
		    (at[3] == 'x' ? PROT_EXEC : 0);
	body.flags = at[4] == 's' ? MAP_SHARED : MAP_PRIVATE;
	body.start = strtoull(line, &at, 16);
	body.size = strtoull(at + 1, &at, 16) - body.start;
	body.offset = strtoull(at + strlen(" r-xp"), &at, 16);
	body.major = (uint32_t)strtoul(at, &at, 16);
	body.minor = (uint32_t)strtoul(at + 1, &at, 16);
	body.inode = strtoull(at, &at, 10);
	at += strspn(at, " ");
	put_record(out, PERF_RECORD_MMAP2,
		   PERF_RECORD_MISC_USER | (body.prot & PROT_EXEC ? 0 : PERF_RECORD_MISC_MMAP_DATA),
		   bytes_of(&body, sizeof(body)), *at ? at : "//anon");
}

void existing_name(struct buffer *out, int pid, int tid, const char *name)
{
	int32_t ids[] = { pid, tid };

	put_record(out, PERF_RECORD_COMM, 0, bytes_of(ids, sizeof(ids)), name);
}

void existing_process(struct buffer *out, int pid, bool with_data)
{
	AUTO_NUMBERS struct number_list tids = folder_numbers("/proc/%d/task", pid);
	AUTO_FREE char *maps = NULL;

	vector_for_each(tid, &tids) {
		AUTO_FREE char *name = sysfs_text("/proc/%d/task/%d/comm", pid, *tid);

		if (name)
			existing_name(out, pid, *tid, name);
		/* A main thread that has ended before the others has no mappings. */
		if (!maps || !*maps) {
			free(maps);
			maps = sysfs_text("/proc/%d/task/%d/maps", pid, *tid);
		}
	}
	for (char *rest = maps, *line; (line = strsep(&rest, "\n"));)
		put_mapping(out, pid, line, with_data);
}

struct build_id existing_build_id(int pid, const struct object_identity *file)
{
	AUTO_FREE char *inside = xasprintf("/proc/%d/root%.*s", pid, BYTES_ARG(file->path));
	const char *paths[] = { inside, inside + strlen(inside) - file->path.size };
	struct build_id id = {};

	for (size_t i = 0; i < ARRAY_SIZE(paths) && !id.size; i++) {
		struct stat status;

		if (stat(paths[i], &status) || status.st_ino != file->inode)
			continue;

		struct elf_file *elf = elf_file_open(paths[i]);

		if (elf) {
			id = elf->build_id;
			elf_file_close(elf);
		}
	}
	return id;
}
