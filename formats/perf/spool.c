/* Copies of records that wait their turn. */
#include "formats/perf/spool.h"

#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/file.h"

#define CHUNK_SIZE MIB(1)
#define CHUNKS_IN_MEMORY_MAX 80

struct spool_chunk {
	uint8_t *data;
	size_t used, holds;
	bool on_disk;
	uint32_t slot;
};

void spool_deinit(struct spool *spool)
{
	spool_release(spool, spool->current);
	vector_deinit(&spool->free_slots);
	if (spool->has_file)
		close(spool->fd);
}

void spool_hold(struct spool_chunk *chunk)
{
	if (chunk)
		chunk->holds++;
}

void spool_release(struct spool *spool, struct spool_chunk *chunk)
{
	if (!chunk || --chunk->holds)
		return;
	if (chunk->on_disk)
		vector_push(&spool->free_slots, chunk->slot);
	else
		spool->in_memory--;
	munmap(chunk->data, CHUNK_SIZE);
	free(chunk);
}

/* Writes a chunk out and maps the file in its place, so that pointers into it stay valid. */
static struct error *spill(struct spool *spool, struct spool_chunk *chunk)
{
	if (!spool->has_file)
		TRY(file_create_scratch(&spool->fd));
	spool->has_file = true;

	uint32_t slot = spool->free_slots.count ? vector_pop(&spool->free_slots) :
						  spool->file_slots++;
	off_t offset = (off_t)slot * (off_t)CHUNK_SIZE;

	lseek(spool->fd, offset, SEEK_SET);
	TRY(error_wrap(file_write_all(spool->fd, bytes_of(chunk->data, chunk->used)),
		       "temporary file"));
	if (mmap(chunk->data, CHUNK_SIZE, PROT_READ, MAP_SHARED | MAP_FIXED, spool->fd, offset) ==
	    MAP_FAILED)
		return error_errno("cannot map a temporary file");
	chunk->on_disk = true;
	chunk->slot = slot;
	spool->in_memory--;
	return NULL;
}

static struct error *start_chunk(struct spool *spool)
{
	if (spool->current && spool->in_memory > CHUNKS_IN_MEMORY_MAX)
		TRY(spill(spool, spool->current));
	spool_release(spool, spool->current);

	void *data = mmap(NULL, CHUNK_SIZE, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (data == MAP_FAILED)
		memory_exhausted();
	spool->current = xnew(struct spool_chunk);
	*spool->current = (struct spool_chunk){ .data = data, .holds = 1 };
	spool->in_memory++;
	return NULL;
}

struct error *spool_copy(struct spool *spool, struct bytes *record, struct spool_chunk **chunk)
{
	if (!spool->current || spool->current->used + record->size > CHUNK_SIZE)
		TRY(start_chunk(spool));
	*chunk = spool->current;
	record->data = memcpy((*chunk)->data + (*chunk)->used, record->data, record->size);
	(*chunk)->used += record->size;
	return NULL;
}
