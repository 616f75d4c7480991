/* For guests whose code is mapped in their hypervisor's process, at the same addresses. */
#pragma once

#include "lib/model/model.h"

/* Gives a sample's guest addresses that have no object the place that they have in its thread. */
void guest_code_place(struct model *model, struct record *record);
