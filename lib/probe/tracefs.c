/* The probes that the kernel keeps: kprobe_events and uprobe_events in tracefs. */
#include "lib/probe/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/base/text.h"
#include "lib/probe/scan.h"

static const char *events_path(struct tracefs *tracefs, bool is_user)
{
	return keep_printf(&tracefs->arena, "%s/%cprobe_events", tracefs->folder,
			   is_user ? 'u' : 'k');
}

static struct error *refusal(const char *path)
{
	if (errno == EACCES || errno == EPERM)
		return error_new("no privilege to use %s: it takes root, or access to that file",
				 path);
	return error_errno("%s", path);
}

/* "p:GROUP/EVENT PLACE ARGUMENT...", with r and perhaps a number for a return probe. */
static void add_line(struct tracefs *tracefs, bool is_user, struct bytes line)
{
	struct strings *arena = &tracefs->arena;
	const char *at = keep_text(arena, line);
	struct installed_probe probe = { is_user, *at == 'r' };

	at += strcspn(at, ":");
	if (!scan_literal(&at, ":") || !(probe.group = scan_name(&at, "-", arena)) ||
	    !scan_literal(&at, "/") || !(probe.event = scan_name(&at, "-", arena)) ||
	    !scan_literal(&at, " "))
		return;
	probe.place = keep_text(arena, bytes_of(at, strcspn(at, " ")));
	probe.arguments = at + strlen(probe.place);
	vector_push(&tracefs->probes, probe);
}

static struct error *read_probes(struct tracefs *tracefs, bool is_user)
{
	const char *path = events_path(tracefs, is_user);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	AUTO_BUFFER struct buffer contents = {};

	if (fd < 0)
		return errno == ENOENT ? NULL : refusal(path);
	TRY(file_read_fd(fd, &contents));

	struct bytes text = buffer_view(&contents), line;

	while (text_next_line(&text, &line))
		add_line(tracefs, is_user, line);
	return NULL;
}

struct error *tracefs_open(struct tracefs *tracefs)
{
	static const char *const folders[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		tracefs->folder = folders[i];
		if (!access(keep_printf(&tracefs->arena, "%s/events", folders[i]), F_OK) ||
		    (errno == EACCES && !i))
			return read_probes(tracefs, false) ?: read_probes(tracefs, true);
	}
	return error_new("tracefs is not mounted: as root, run mount -t tracefs tracefs %s",
			 folders[0]);
}

void tracefs_close(struct tracefs *tracefs)
{
	vector_deinit(&tracefs->probes);
	strings_deinit(&tracefs->arena);
}

/* Never with O_TRUNC, which would remove every probe. */
static struct error *write_line(struct tracefs *tracefs, bool is_user, const char *line)
{
	const char *path = events_path(tracefs, is_user);
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);

	if (fd < 0 && errno == ENOENT)
		return error_new("this kernel is built without CONFIG_%cPROBE_EVENTS",
				 is_user ? 'U' : 'K');
	if (fd < 0)
		return refusal(path);
	if (write(fd, line, strlen(line)) >= 0)
		return NULL;
	if (errno == EBUSY)
		return error_new("a recording or a tracer is using it");

	/* The log's last entry ends with the command, and starts with the reason. */
	int cause = errno;
	AUTO_BUFFER struct buffer log = {};
	const char *reason = NULL;

	error_free(file_read(keep_printf(&tracefs->arena, "%s/error_log", tracefs->folder), &log));
	for (const char *at = buffer_string(&log); (at = strstr(at, "error: "));)
		reason = at += strlen("error: ");
	if (!reason || !strstr(reason, line))
		reason = strerror(cause);
	return error_new("the kernel refuses '%s': %.*s", line, (int)strcspn(reason, "\n"), reason);
}

struct error *tracefs_remove(struct tracefs *tracefs, bool is_user, const char *group,
			     const char *event)
{
	const char *line = keep_printf(&tracefs->arena, "-:%s/%s", group, event);

	return error_wrap(write_line(tracefs, is_user, line), "cannot delete %s:%s", group, event);
}

static struct error *claim_names(struct tracefs *tracefs, struct probes *probes, bool force)
{
	struct strings installed = {}, taken = {};
	struct error *error = NULL;

	vector_for_each(probe, &tracefs->probes) {
		keep_printf(&installed, "%s:%s", probe->group, probe->event);
		keep_printf(&taken, "%s:%s", probe->group, probe->event);
	}
	vector_for_each(probe, probes)
		keep_printf(&taken, "%s", probe_full_name(probes, probe));
	for (size_t i = 0; i < probes->count && !error; i++) {
		const char *name = probe_full_name(probes, &probes->items[i]);

		if (!strings_find(&installed, bytes_of_string(name)))
			continue;
		if (!force)
			error = error_new("%s exists already: delete it, name the new one with "
					  "EVENT=, or number it with --force",
					  name);
		probes_rename(probes, i, &taken);
		keep_printf(&taken, "%s", probe_full_name(probes, &probes->items[i]));
	}
	strings_deinit(&installed);
	strings_deinit(&taken);
	return error;
}

static struct error *add_probe(struct tracefs *tracefs, const struct probe *probe)
{
	AUTO_BUFFER struct buffer line = {};

	if (strpbrk(probe->image->name, " \t\n#"))
		return error_new("tracefs takes no path with a blank or a # in it: %s",
				 probe->image->name);
	probe_print(probe, &line);
	return write_line(tracefs, probe->image->kind == IMAGE_USER, buffer_string(&line));
}

struct error *tracefs_add(struct tracefs *tracefs, struct probes *probes, bool force)
{
	TRY(claim_names(tracefs, probes, force));
	vector_for_each(probe, probes) {
		struct error *error = add_probe(tracefs, probe);

		if (!error)
			continue;
		/* An event with several probes goes at the first try, and the others fail. */
		for (const struct probe *added = probes->items; added < probe; added++)
			error_free(tracefs_remove(tracefs, added->image->kind == IMAGE_USER,
						  added->group, added->event));
		return error_wrap(error, "nothing was added");
	}
	return NULL;
}
