/* What each system call of an architecture takes and gives. */
#pragma once

#include "arch/arch.h"
#include "lib/base/memory.h"

enum syscall_kind {
	KIND_NONE, /* the result of a call that does not return */

	/* Numbers. */
	KIND_INT,
	KIND_UINT,
	KIND_LONG,
	KIND_SIZE,
	KIND_OFFSET, /* 64 bits, even where that takes two registers */
	KIND_FD,
	KIND_DIRECTORY, /* a descriptor, or AT_FDCWD */

	/* Words in hexadecimal, 32 bits in hexadecimal, and permissions in octal. */
	KIND_HEX,
	KIND_BITS,
	KIND_MODE,

	/* Pointers. What the later ones point to is copied by trace-record. */
	KIND_POINTER,
	KIND_PATH,
	KIND_STRING,
	KIND_ARGV,
	KIND_SENT, /* as many bytes as the next argument says */
	KIND_ADDRESS, /* a socket address of that size */
	KIND_RECEIVED, /* as many bytes as the result says */
	KIND_TEXT, /* a path of that size */
	KIND_PEER, /* a socket address whose size the next argument points to */
	KIND_PAIR, /* two new descriptors */

	/* Constants and flags with names: see constants.c. */
	KIND_ACCESS,
	KIND_ADVICE,
	KIND_AT,
	KIND_AT_ACCESS,
	KIND_AT_UNLINK,
	KIND_CLOCK,
	KIND_CLONE,
	KIND_DESCRIPTOR,
	KIND_EPOLL,
	KIND_FAMILY,
	KIND_FCNTL,
	KIND_FUTEX,
	KIND_IOCTL,
	KIND_LOCK,
	KIND_MAP,
	KIND_MASK_HOW,
	KIND_MESSAGE,
	KIND_OPEN,
	KIND_PROT,
	KIND_RANDOM,
	KIND_REMAP,
	KIND_RENAME,
	KIND_RESOURCE,
	KIND_SHUTDOWN,
	KIND_SIGNAL,
	KIND_SOCKET,
	KIND_SOCKET_FLAGS,
	KIND_WAIT,
	KIND_WHENCE,
	KIND_COUNT,
};

#define KIND_FIRST_NAMED KIND_ACCESS

struct syscall_signature {
	const char *name;
	enum syscall_kind result;
	uint8_t count;
	struct syscall_parameter {
		const char *name;
		enum syscall_kind kind;
	} parameters[SYSCALL_ARGUMENTS];
};

/* What a call does to its process, as far as pairing and descriptors care. */
enum syscall_effect {
	EFFECT_NONE,
	EFFECT_EXEC,
	EFFECT_CLOSE,
	EFFECT_CLOSE_RANGE,
	EFFECT_DUP,
	EFFECT_FCNTL,
};

struct syscall {
	const char *name; /* NULL for a number that the table lacks */
	const struct syscall_signature *signature; /* six words, if we know no better */
	enum syscall_effect effect;
	uint8_t registers[SYSCALL_ARGUMENTS]; /* in which argument register each parameter starts */
};

/* The system calls of one architecture. */
struct syscall_table {
	const struct arch *arch; /* may be NULL, and then all are unknown */
	uint32_t count;
	struct syscall unknown;
	struct syscall calls[];
};

/* For free(). */
struct syscall_table *syscall_table_create(const struct arch *arch);

static inline const struct syscall *syscall_by_number(const struct syscall_table *table,
						      int64_t number)
{
	return number >= 0 && number < table->count ? &table->calls[number] : &table->unknown;
}

/* The index of the first parameter of a kind, or -1. */
int syscall_find_kind(const struct syscall_signature *signature, enum syscall_kind kind);
