/* A real run of a program, one instruction at a time: the truth that a trace must decode to. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"

enum kind { PLAIN, CONDITIONAL, JUMP, CALL, RETURN, SYSCALL };

struct executed {
	uint64_t address;
	enum kind kind;
	uint8_t size;
	bool is_direct;
};

struct region {
	uint64_t start, end, offset;
	char *path;
};

struct run {
	VECTOR(struct executed) all; /* the last is the system call that exits */
	VECTOR(struct region) regions;
};

/* Under ptrace, on an x86-64 host. */
MUST_CHECK struct error *run_x86(struct run *run, char **command);

/* A static program, under qemu-aarch64. */
MUST_CHECK struct error *run_arm64(struct run *run, char *program);

void run_deinit(struct run *run);
