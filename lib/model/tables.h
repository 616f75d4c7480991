/*
 * The numbered definitions that samples refer to: objects, locations with their names, frames and
 * stacks. Number 0 is "none" in each, and reads as a row of zeroes. Adding a row moves the others.
 * The values of the enumerations here are stored in streams: add at the end.
 */
#pragma once

#include "lib/base/strings.h"
#include "lib/model/object.h"

typedef uint32_t function_id;
typedef uint32_t scope_id;
typedef uint32_t location_id;
typedef uint32_t frame_id;
typedef uint32_t stack_id;

enum language {
	LANGUAGE_NATIVE, /* machine code, compiled ahead of time or by a JIT */
	LANGUAGE_PYTHON,
};

/* A symbol. */
struct function {
	uint64_t start; /* as a location's offset counts it */
	uint64_t size;
	string_id name; /* demangled */
	uint16_t binding; /* STB_LOCAL, STB_GLOBAL or STB_WEAK */
	uint16_t language; /* enum language */
};

/* A source line in a function body. The outermost is the real function's, and needs no name. */
struct scope {
	scope_id caller; /* the line into which this body was inlined */
	string_id name, file;
	uint32_t line;

	/* What compilers need to know. Each may be 0. */
	uint32_t discriminator; /* tells apart the blocks of one line */
	uint32_t first_line; /* of the function */
	string_id linkage; /* its mangled name, if that is not the name that is shown */
};

enum name_level {
	NAMES_NONE, /* not looked up yet */
	NAMES_SYMBOLS, /* looked up in symbol tables, whatever came of it */
	NAMES_FULL, /* and in debug information */
};

struct names {
	uint64_t vaddr; /* the location's address in the binary, as objdump shows it */
	function_id function;
	scope_id scope; /* the innermost */
	uint8_t level; /* enum name_level */
	bool has_vaddr;
};

struct location_key {
	uint64_t offset; /* see enum object_kind; with no object, the address */
	object_id object;
	uint32_t generation; /* tells apart the code that had one address at different times */
};

/* A place in an object, whichever process has it mapped. */
struct location {
	struct location_key key;
	struct names names;
};

/* perf's PERF_RECORD_MISC_CPUMODE values. */
enum cpu_mode {
	MODE_UNKNOWN,
	MODE_KERNEL,
	MODE_USER,
	MODE_HYPERVISOR,
	MODE_GUEST_KERNEL,
	MODE_GUEST_USER,
};

enum frame_origin {
	FRAME_RECORDED, /* by the kernel or the hardware */
	FRAME_REGISTERS, /* the sampled user program counter, where unwinding starts */
	FRAME_CFI, /* by call-frame information or unwind tables */
	FRAME_POINTER, /* by the frame pointer, for lack of those */
	FRAME_STITCHED, /* borrowed from another sample */
	FRAME_LBR, /* from the hardware's call stack */
	FRAME_DECODED, /* from a hardware trace */
	FRAME_INSTRUCTIONS, /* by a rule that was derived from the function's instructions */
	FRAME_IN_KERNEL, /* by our own unwinder in the kernel */
	FRAME_INTERPRETER, /* from an interpreter's own list of calls */
};

struct frame {
	uint64_t address; /* at run time */
	location_id location; /* of address - is_return: the call, not what follows it */
	uint8_t mode; /* enum cpu_mode */
	uint8_t origin; /* enum frame_origin */
	bool is_return;
	uint8_t zero;
};

/* `frame` is the leaf. */
struct stack {
	stack_id caller;
	frame_id frame;
};

struct tables {
	struct strings strings;
	VECTOR(struct object *) objects; /* items[0] is NULL */
	TABLE(struct function) functions;
	TABLE(struct scope) scopes;
	TABLE(struct location) locations;
	TABLE(struct frame) frames;
	TABLE(struct stack) stacks;
};

void tables_init(struct tables *tables);

/* Destroys the objects too, except where their slot has been set to NULL. */
void tables_deinit(struct tables *tables);

/* Takes over the object, and numbers it. */
object_id tables_add_object(struct tables *tables, struct object *object);

/* As the JSON output spells them. */
const char *frame_origin_name(enum frame_origin origin);
const char *language_name(enum language language);

static inline bool mode_is_kernel(enum cpu_mode mode)
{
	return mode == MODE_KERNEL || mode == MODE_GUEST_KERNEL;
}
