/* Gives a recorder's events their rings. */
#pragma once

#include "lib/record/recorder.h"

/*
 * Fills `rings`, with one for each CPU or thread that has an event, as large as may be locked in
 * memory. A CPU that cannot have an AUX ring is a notice, as long as another can.
 */
MUST_CHECK struct error *rings_map(struct recorder *recorder);
void rings_unmap(struct recorder *recorder);
