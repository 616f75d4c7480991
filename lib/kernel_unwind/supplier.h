/*
 * Gives the unwinder in the kernel the rules that it has missed. That happens in a thread, so that
 * a slow file never keeps the recorder from its rings.
 */
#pragma once

#include "lib/binary/find/search.h"
#include "lib/kernel_unwind/program.h"
#include "lib/kernel_unwind/report.h"
#include "lib/model/model.h"

struct supplier;

/* `table_cap` is the model's, which tests lower. The arguments must outlast it. */
struct supplier *supplier_create(struct program *program, const struct arch *arch,
				 const struct search_paths *paths, uint32_t table_cap);
void supplier_destroy(struct supplier *supplier);

/*
 * Takes the miss of a sample, with the mappings as they were then. False if it is no news. A walk
 * stops at its first miss, so the sample's dump is searched for those that would follow.
 */
bool supplier_ask(struct supplier *supplier, const struct record *record,
		  const struct report_miss *miss);

/* Raises the warnings that the thread has had since. */
void supplier_report(struct supplier *supplier, struct notices *notices);
