/* Files by build ID from the servers in DEBUGINFOD_URLS, through elfutils' client and its cache. */
#pragma once

#include "lib/base/build_id.h"
#include "lib/base/error.h"

enum debuginfod_kind { DEBUGINFOD_EXECUTABLE, DEBUGINFOD_DEBUG_FILE };

struct debuginfod;

MUST_CHECK struct error *debuginfod_open(struct debuginfod **servers);
void debuginfod_close(struct debuginfod *servers);

/* The path of a local copy, for the caller to free. NULL and errno if there is none. */
char *debuginfod_fetch(struct debuginfod *servers, enum debuginfod_kind kind,
		       const struct build_id *id);
