/* Applies address filters to recorded samples and branches, as the hardware would have. */
#pragma once

#include "lib/filter/address.h"
#include "lib/model/model.h"

struct address_gate;

/* The filters are resolved, and stay the caller's, as the paths do. */
struct address_gate *address_gate_create(struct model *model, const struct address_filters *filters,
					 const struct search_paths *paths);
void address_gate_destroy(struct address_gate *gate);

/* It must see every sample, in order, since start and stop switch a thread on and off. */
bool address_gate_passes(struct address_gate *gate, const struct record *sample);

/* After the last sample: warns of each file in which none fell. */
void address_gate_finish(struct address_gate *gate);
