/* A choice of system calls. */
#include "lib/syscalls/selection.h"

#include <fnmatch.h>

#include "lib/base/text.h"

/* The members are what matches an extended glob, or else has a parameter or result of a kind. */
struct syscall_class {
	const char *name, *pattern;
	uint64_t kinds;
};

#define NETWORK                                                                              \
	"@(socket*|bind|listen|accept?(4)|connect|shutdown|?et@(sockopt|sockname|peername)|" \
	"send*|recv*)"

static const struct syscall_class classes[] = {
	{ "file", "getcwd", BIT(KIND_PATH) },
	{ "desc", "@(?(p)poll*|?(p|_new)select*|pipe*|close_range)",
	  BIT(KIND_FD) | BIT(KIND_DIRECTORY) },
	{ "network", NETWORK },
	{ "net", NETWORK },
	{ "process", "@(?(v)fork|clone*|execve*|exit*|wait@(4|id|pid)|*kill|pidfd_send_signal|"
		     "rt_*sigqueueinfo)" },
	{ "signal", "@(*sig*|*kill|pause)" },
	{ "memory",
	  "@(brk|m?(un|re)map?(2)|?(pkey_)mprotect|madvise|mbind|mincore|m?(un)lock*|mseal|"
	  "msync|*_mempolicy*|*_pages|shm@(at|dt)|map_shadow_stack)" },
	{ "ipc", "@(ipc|msg*|sem*|shm*)" },
	{ "clock", "@(clock_@(?ettime|getres|adjtime)*|?ettimeofday|adjtimex|time)" },
	{ "creds", "@(?et*[ug]id?(32)|?etgroups*|cap?et|prctl)" },
	{ "stat", "@(?(old|new)?([fl])stat?(at)?(64)|statx)" },
};

void syscall_selection_deinit(struct syscall_selection *selection)
{
	vector_for_each(term, &selection->terms)
		free(term->pattern);
	vector_deinit(&selection->terms);
}

static struct error *check_pattern(const char *pattern)
{
	static const struct arch_syscalls *const tables[] = { &syscalls_x86_64, &syscalls_i386,
							      &syscalls_arm64, &syscalls_arm,
							      &syscalls_s390x };
	VECTOR(const char *) names = {};
	bool matches = false;

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (uint32_t number = 0; number < tables[i]->count; number++)
			if (tables[i]->names[number])
				vector_push(&names, tables[i]->names[number]);
	vector_for_each(name, &names)
		matches = matches || !fnmatch(pattern, *name, 0);

	const char *nearest = matches ? NULL : text_nearest(pattern, names.items, names.count);

	vector_deinit(&names);
	if (nearest)
		return error_new("no system call is called '%s'; did you mean %s?", pattern,
				 nearest);
	return matches ? NULL : error_new("no system call is called '%s'", pattern);
}

static struct error *resolve(struct syscall_term *term)
{
	bool is_class = term->pattern[0] == '%';
	AUTO_BUFFER struct buffer known = {};
	/* As in strace, the % may be left out, but "signal" and "stat" are calls first. */
	struct error *error = check_pattern(term->pattern);

	for (size_t i = 0; error && i < ARRAY_SIZE(classes); i++) {
		buffer_printf(&known, " %%%s", classes[i].name);
		if (!strcmp(term->pattern + is_class, classes[i].name)) {
			term->class = &classes[i];
			error_free(TAKE(error));
		}
	}
	if (!error || !is_class)
		return error;
	error_free(error);
	return error_new("no class is called '%s'; there are:%s", term->pattern,
			 buffer_string(&known));
}

struct error *syscall_selection_parse(struct syscall_selection *selection, const char *list)
{
	AUTO_FREE char *copy =
		xstrdup(list + (bytes_start_with(bytes_of_string(list), "trace=") ? 6 : 0));
	bool excludes = false;

	for (char *rest = copy, *word; (word = strsep(&rest, ","));) {
		word += strspn(word, " ");
		excludes |= *word == '!';
		vector_push(&selection->terms,
			    (struct syscall_term){ bytes_to_string(text_trim(
							   bytes_of_string(word + (*word == '!')))),
						   .excludes = excludes });
		TRY(resolve(&vector_last(&selection->terms)));
	}
	return NULL;
}

static bool term_matches(const struct syscall_term *term, const struct syscall *call)
{
	const struct syscall_signature *signature = call->signature;
	uint64_t kinds = BIT(signature->result);

	if (!term->class)
		return !fnmatch(term->pattern, call->name ?: "", 0);
	for (size_t i = 0; i < signature->count; i++)
		kinds |= BIT(signature->parameters[i].kind);
	return kinds & term->class->kinds ||
	       !fnmatch(term->class->pattern, call->name ?: "", FNM_EXTMATCH);
}

bool syscall_selection_has(const struct syscall_selection *selection, const struct syscall *call)
{
	bool has = !selection->terms.count || selection->terms.items[0].excludes;

	vector_for_each(term, &selection->terms)
		if (term_matches(term, call))
			has = !term->excludes;
	return has;
}
