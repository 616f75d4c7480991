/*
 * From an address to the file that is mapped there, by the kernel's own tree of mappings. So the
 * recorder has nothing to tell of processes, and a new one is unwound from its first sample.
 *
 * bpf_find_vma() works only once in an interrupt, and a stack passes through many files. The tree
 * is read without its lock, so what it leads to is checked.
 */
#pragma once

#include "lib/kernel_unwind/walk.bpf.h"

#define TREE_HEIGHT_MAX 8
#define AREA_IS_EXECUTABLE 4 /* VM_EXEC */
#define NANOSECOND_BITS 30 /* the kernel keeps a flag above them */

/* A pointer to a node of a maple tree has the node's type in its low bits. */
#define NODE_TAG_MASK 0xffULL
#define NODE_TYPE(pointer) ((pointer) >> 3 & 15)
enum { NODE_LEAF = 1, NODE_BRANCH, NODE_BRANCH_WITH_GAPS };

/* A node has its parent, the last address of each slot but the last, and the slots. */
__noinline __u64 node_child(struct walk *walk, __u64 node, __u64 address)
{
	if (!walk ||
	    bpf_probe_read_kernel(walk->node, sizeof(walk->node), (void *)(node & ~NODE_TAG_MASK)))
		return 0;

	__u64 slots = (NODE_TYPE(node) == NODE_BRANCH_WITH_GAPS ? settings.kernel.gap_node_slots :
								  settings.kernel.node_slots) /
		      8;
	__u64 pivot = 1;

	while (pivot < slots && pivot < NODE_WORDS && walk->node[pivot] < address)
		pivot++;
	return walk->node[at_most(slots + pivot - 1, NODE_WORDS - 1)];
}

static __always_inline __u64 find_kernel_area(struct walk *walk, __u64 address)
{
	__u64 entry = kernel_word(walk->mm + settings.kernel.mm_tree);

	for (int level = 0; level < TREE_HEIGHT_MAX; level++) {
		__u64 type = NODE_TYPE(entry);

		if (type < NODE_LEAF || type > NODE_BRANCH_WITH_GAPS)
			break;
		entry = node_child(walk, entry, address);
		if (type == NODE_LEAF)
			return entry;
	}
	return 0;
}

static __always_inline void identify_file(struct file_key *key, __u64 file)
{
	const volatile struct kernel_offsets *at = &settings.kernel;
	__u64 inode = kernel_word(file + at->file_inode);

	key->inode = kernel_word(inode + at->inode_number);
	key->size = kernel_word(inode + at->inode_size);
	key->changed_seconds = kernel_word(inode + at->inode_seconds);
	key->changed_nanoseconds = kernel_word(inode + at->inode_nanoseconds) &
				   ((1U << NANOSECOND_BITS) - 1);
	key->device =
		kernel_word(kernel_word(inode + at->inode_filesystem) + at->filesystem_device);
}

/* The first interpreter that a walk comes by is the one whose calls it reports. */
static __always_inline void look_up_file(struct walk *walk, __u64 address)
{
	/* Linux 6.1 takes no key from an argument's memory, so this is a copy. */
	struct file_key key = walk->area.file;
	const struct file_entry *entry = bpf_map_lookup_elem(&files, &key);

	walk->area.is_known = entry;
	if (!entry)
		return;
	walk->area.binary = entry->binary;
	if (entry->interpreter.kind && !walk->interpreter.layout.kind) {
		walk->interpreter.layout = entry->interpreter;
		walk->interpreter.address = address;
		walk->interpreter.base = walk->area.base;
	}
}

/* Makes walk->area the one that holds an address. False unless that is executable. */
__noinline int enter_area(struct walk *walk, __u64 address)
{
	if (!walk)
		return false;

	const volatile struct kernel_offsets *at = &settings.kernel;
	struct area *area = &walk->area;

	if (address >= area->start && address < area->end)
		return true;

	__u64 found = find_kernel_area(walk, address);
	__u64 start = kernel_word(found + at->area_start), end = kernel_word(found + at->area_end);

	if (address < start || address >= end || kernel_word(found + at->area_mm) != walk->mm ||
	    !(kernel_word(found + at->area_flags) & AREA_IS_EXECUTABLE))
		return false;

	__u64 file = kernel_word(found + at->area_file);

	*area = (struct area){ start, end, start, .binary = BINARY_OF_JIT, .is_known = true };
	if (file) {
		area->base -= kernel_word(found + at->area_page) << settings.page_bits;
		identify_file(&area->file, file);
	} else if (start == kernel_word(walk->mm + at->mm_vdso)) {
		area->is_vdso = true;
	} else {
		return true;
	}
	look_up_file(walk, address);
	return true;
}
