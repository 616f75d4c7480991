/* The rule for a place in a binary. This needs no recording, and any thread may call it. */
#pragma once

#include "lib/binary/binary.h"
#include "lib/unwind/code/explore.h"
#include "lib/unwind/rule.h"

/*
 * By the binary's tables, or else by convention. With `is_return`, the offset is one byte before a
 * return address. `end` is the first offset at which the rule may differ.
 */
struct rule rule_find(struct binary *binary, uint64_t offset, bool is_return, uint64_t *end);

/* The same, but it reads the instructions where the tables do not tell. That costs far more. */
struct rule rule_find_or_derive(struct binary *binary, uint64_t offset, bool is_return);

/* The segment around an address, and the bounds of the function there if anything tells them. */
struct code binary_code(struct binary *binary, uint64_t vaddr);

/* Whether a return address is one that a call or a signal has left, as its binary shows. */
bool binary_expects_return(struct binary *binary, uint64_t offset);
