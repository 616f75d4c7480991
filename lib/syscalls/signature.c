/* Joins an architecture's numbers to the signatures that all share. */
#include "lib/syscalls/signature.h"

#include "lib/base/bytes.h"

static const struct syscall_signature signatures[] = {
#include "lib/syscalls/signatures.inc"
};

static const struct syscall_signature six_words = {
	.result = KIND_LONG,
	.count = SYSCALL_ARGUMENTS,
	.parameters = { { "arg0", KIND_HEX },
			{ "arg1", KIND_HEX },
			{ "arg2", KIND_HEX },
			{ "arg3", KIND_HEX },
			{ "arg4", KIND_HEX },
			{ "arg5", KIND_HEX } },
};

static const struct syscall unknown = { .signature = &six_words,
					.registers = { 0, 1, 2, 3, 4, 5 } };

static const struct {
	const char *name;
	enum syscall_effect effect;
} effects[] = {
	{ "execve", EFFECT_EXEC },   { "execveat", EFFECT_EXEC },
	{ "close", EFFECT_CLOSE },   { "close_range", EFFECT_CLOSE_RANGE },
	{ "dup", EFFECT_DUP },	     { "dup2", EFFECT_DUP },
	{ "dup3", EFFECT_DUP },	     { "fcntl", EFFECT_FCNTL },
	{ "fcntl64", EFFECT_FCNTL },
};

static int compare_name(const void *name, const void *signature)
{
	return strcmp(name, ((const struct syscall_signature *)signature)->name);
}

static const struct syscall_signature *find(const char *name)
{
	return bsearch(name, signatures, ARRAY_SIZE(signatures), sizeof(*signatures), compare_name);
}

static const struct syscall_signature *signature_of(const char *name, const struct arch *arch)
{
	static const char *const suffixes[] = { "", "_time64", "64", "32" };
	AUTO_FREE char *key = xasprintf("%s@%s", name, arch->name);
	const struct syscall_signature *found = find(key);
	size_t length = strlen(name);

	for (size_t i = 0; i < ARRAY_SIZE(suffixes) && !found; i++) {
		if (!bytes_end_with(bytes_of(name, length), suffixes[i]))
			continue;
		key[length - strlen(suffixes[i])] = '\0';
		found = find(key);
	}
	return found ?: &six_words;
}

int syscall_find_kind(const struct syscall_signature *signature, enum syscall_kind kind)
{
	for (int i = 0; i < signature->count; i++)
		if (signature->parameters[i].kind == kind)
			return i;
	return -1;
}

static struct syscall describe(const char *name, const struct arch *arch)
{
	struct syscall call = { name, signature_of(name, arch) };

	for (size_t i = 0; i < ARRAY_SIZE(effects); i++)
		if (!strcmp(name, effects[i].name))
			call.effect = effects[i].effect;
	for (unsigned int i = 0, next = 0; i < call.signature->count; i++) {
		bool is_pair = call.signature->parameters[i].kind == KIND_OFFSET &&
			       arch->word_size == 4;

		next += is_pair && arch->syscalls->aligns_pairs && next % 2;
		call.registers[i] = (uint8_t)min(next, SYSCALL_ARGUMENTS - 1U - is_pair);
		next += 1 + is_pair;
	}
	return call;
}

struct syscall_table *syscall_table_create(const struct arch *arch)
{
	uint32_t count = arch ? arch->syscalls->count : 0;
	struct syscall_table *table = xmalloc(sizeof(*table) + count * sizeof(*table->calls));

	*table = (struct syscall_table){ arch, count, unknown };
	for (uint32_t number = 0; number < count; number++) {
		const char *name = arch->syscalls->names[number];

		table->calls[number] = name ? describe(name, arch) : unknown;
	}
	return table;
}
