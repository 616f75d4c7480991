/* Without libdebuginfod, no server is asked. */
#include "lib/binary/find/debuginfod.h"

struct error *debuginfod_open(struct debuginfod **servers)
{
	return error_new("this build lacks libdebuginfod");
}

void debuginfod_close(struct debuginfod *servers)
{
}

char *debuginfod_fetch(struct debuginfod *servers, enum debuginfod_kind kind,
		       const struct build_id *id)
{
	return NULL;
}
