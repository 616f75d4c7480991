/* The client is loaded when it is needed: linked, it would bring curl into every start. */
#include "lib/binary/find/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <unistd.h>

#define LIBRARY "libdebuginfod.so.1"
#define FUNCTION(library, name) ((typeof(name) *)dlsym(library, #name))

struct debuginfod {
	void *library; /* never unloaded, since curl cannot be */
	debuginfod_client *client;
};

struct error *debuginfod_open(struct debuginfod **servers)
{
	void *library = dlopen(LIBRARY, RTLD_LAZY);

	if (!library)
		return error_new("%s", dlerror());

	debuginfod_client *client = FUNCTION(library, debuginfod_begin)();

	if (!client)
		return error_errno("cannot start " LIBRARY);
	*servers = xnew(struct debuginfod);
	**servers = (struct debuginfod){ library, client };
	return NULL;
}

void debuginfod_close(struct debuginfod *servers)
{
	if (servers)
		FUNCTION(servers->library, debuginfod_end)(servers->client);
	free(servers);
}

char *debuginfod_fetch(struct debuginfod *servers, enum debuginfod_kind kind,
		       const struct build_id *id)
{
	typeof(debuginfod_find_debuginfo) *find =
		kind == DEBUGINFOD_EXECUTABLE ?
			FUNCTION(servers->library, debuginfod_find_executable) :
			FUNCTION(servers->library, debuginfod_find_debuginfo);
	char *path = NULL;
	int fd = find(servers->client, id->data, id->size, &path);

	if (fd < 0) {
		errno = -fd;
		return NULL;
	}
	close(fd);
	return path;
}
