/* For --time in percent: finds when each recording begins and ends, if no header says so. */
#pragma once

#include "cmd/common/stage.h"
#include "lib/filter/windows.h"

struct extent_finder {
	struct stage *stage;
	struct record_source inputs;
	struct windows *windows;
};

/* Takes the place of the stage's source, and fills in windows.extents before each input is read. */
void extent_finder_start(struct extent_finder *finder, struct stage *stage,
			 struct windows *windows);
