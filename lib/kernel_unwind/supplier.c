/* Finds the binaries behind the misses of the unwinder in the kernel, in a thread. */
#include "lib/kernel_unwind/supplier.h"

#include "lib/base/duration.h"
#include "lib/base/pool.h"
#include "lib/kernel_unwind/stock.h"
#include "lib/object/binaries.h"

#define QUEUE_MAX 256
#define FORESEEN_MAX 128
#define OPEN_BINARIES 8

/* After this long, what is still missed is asked for again. */
#define RETRY_INTERVAL NSEC_PER_SEC

struct request {
	struct report_miss miss;
	bool is_jit;
	char *name;
	struct binary_identity identity;
	struct mapped_code code;
	uint64_t foreseen[FORESEEN_MAX]; /* offsets in the file that the dump points to */
	size_t foreseen_count;
};

struct open_binary {
	struct file_key file;
	struct binary *binary;
};

struct warning {
	char *subject, *text;
};

struct supplier {
	/* Only the recorder's thread uses these. */
	TABLE(struct report_miss) asked; /* without what differs between processes */
	uint64_t next_retry;

	/* Both use these, under the lock. */
	pthread_mutex_t lock;
	pthread_cond_t has_work;
	VECTOR(struct request) queue;
	VECTOR(struct warning) warnings;
	bool must_stop;

	/* Only the supplier's thread uses these. */
	pthread_t thread;
	const struct arch *arch;
	struct finder finder;
	struct stock stock;
	struct open_binary open[OPEN_BINARIES];
	size_t opened;
};

/* ---- The thread ---- */

static bool find_mapping(const void *context, bool must_live, struct mapped_code *code)
{
	*code = *(const struct mapped_code *)context;
	return true;
}

/* The size guards against mappings that are out of date, as they are once a record is lost. */
static bool is_usable(const struct supplier *supplier, const struct binary *binary,
		      const struct file_key *file)
{
	return binary->status == BINARY_FOUND && binary->arch == supplier->arch &&
	       (binary->kind == BINARY_VDSO ? !file->size :
					      elf_file_image(binary->file).size == file->size);
}

/* NULL if there is none. trace-unwind will say why, when it comes to the dumps. */
static struct binary *open_binary(struct supplier *supplier, struct request *request)
{
	const struct file_key *file = &request->miss.file;

	for (struct open_binary *open = supplier->open; open < supplier->open + OPEN_BINARIES;
	     open++)
		if (open->binary && !memcmp(&open->file, file, sizeof(*file)))
			return is_usable(supplier, open->binary, file) ? open->binary : NULL;
	request->identity.name = request->name;
	request->identity.find_mapping = find_mapping;
	request->identity.context = &request->code;

	struct binary *binary = binary_find(&supplier->finder, &request->identity);
	struct open_binary *oldest = &supplier->open[supplier->opened % OPEN_BINARIES];

	if (!is_usable(supplier, binary, file)) {
		binary_close(binary);
		return NULL;
	}
	if (oldest->binary)
		binary_close(oldest->binary);
	*oldest = (struct open_binary){ *file, binary };
	supplier->opened++;
	return binary;
}

/* The result is a warning, or NULL. */
static char *serve(struct supplier *supplier, struct request *request)
{
	struct binary *binary = request->is_jit ? NULL : open_binary(supplier, request);

	if (!binary && !request->is_jit)
		return NULL;

	char *warning = stock_supply(&supplier->stock, &request->miss, binary);

	if (binary)
		stock_foresee(&supplier->stock, &request->miss.file, binary, request->foreseen,
			      request->foreseen_count);
	return warning;
}

static void *work(void *context)
{
	struct supplier *supplier = context;

	pthread_mutex_lock(&supplier->lock);
	while (!supplier->must_stop) {
		if (!supplier->queue.count) {
			pthread_cond_wait(&supplier->has_work, &supplier->lock);
			continue;
		}

		struct request *queue = supplier->queue.items, request = queue[0];

		memmove(queue, queue + 1, --supplier->queue.count * sizeof(*queue));
		pthread_mutex_unlock(&supplier->lock);

		char *warning = serve(supplier, &request);

		pthread_mutex_lock(&supplier->lock);
		if (warning)
			vector_push(&supplier->warnings, (struct warning){ request.name, warning });
		else
			free(request.name);
	}
	pthread_mutex_unlock(&supplier->lock);
	return NULL;
}

/* ---- The recorder ---- */

struct supplier *supplier_create(struct program *program, const struct arch *arch,
				 const struct search_paths *paths, uint32_t table_cap)
{
	struct supplier *supplier = xnew(struct supplier);
	struct pool one_more = { .spare = 1 };

	supplier->arch = arch;
	supplier->stock = (struct stock){ program, table_cap };
	finder_init(&supplier->finder, paths);
	pthread_mutex_init(&supplier->lock, NULL);
	pthread_cond_init(&supplier->has_work, NULL);
	if (!pool_start(&one_more, &supplier->thread, work, supplier))
		memory_exhausted();
	return supplier;
}

static void drop_warnings(struct supplier *supplier)
{
	vector_for_each(warning, &supplier->warnings) {
		free(warning->subject);
		free(warning->text);
	}
	vector_deinit(&supplier->warnings);
}

void supplier_destroy(struct supplier *supplier)
{
	if (!supplier)
		return;
	pthread_mutex_lock(&supplier->lock);
	supplier->must_stop = true;
	pthread_cond_signal(&supplier->has_work);
	pthread_mutex_unlock(&supplier->lock);
	pthread_join(supplier->thread, NULL);

	for (size_t i = 0; i < min(supplier->opened, OPEN_BINARIES); i++)
		binary_close(supplier->open[i].binary);
	vector_for_each(request, &supplier->queue)
		free(request->name);
	vector_deinit(&supplier->queue);
	drop_warnings(supplier);
	stock_deinit(&supplier->stock);
	finder_deinit(&supplier->finder);
	table_deinit(&supplier->asked);
	pthread_cond_destroy(&supplier->has_work);
	pthread_mutex_destroy(&supplier->lock);
	free(supplier);
}

/* False if the same was asked for a moment ago. */
static bool is_news(struct supplier *supplier, const struct report_miss *miss)
{
	struct report_miss key = { miss->file, .offset = miss->offset, .lookup = miss->lookup };
	uint64_t now = duration_now();

	if (key.lookup == LOOKUP_ROW)
		key.offset -= key.offset % CHUNK_SIZE;
	if (now >= supplier->next_retry) {
		table_deinit(&supplier->asked);
		supplier->next_retry = now + RETRY_INTERVAL;
	}

	uint32_t known = supplier->asked.count;

	return table_intern(&supplier->asked, &key) > known;
}

/* Notes the words of a dump that point into the mapping, since they may be return addresses. */
static void foresee(struct request *request, const struct mapping *mapping, struct bytes dump)
{
	uint64_t previous = 0;

	for (size_t at = 0; at + 8 <= dump.size && request->foreseen_count < FORESEEN_MAX;
	     at += 8) {
		uint64_t word = load_le64(dump.data + at);

		if (word <= mapping->start || word >= mapping->end || word == previous)
			continue;
		request->foreseen[request->foreseen_count++] = mapping_offset(mapping, word);
		previous = word;
	}
}

bool supplier_ask(struct supplier *supplier, const struct record *record,
		  const struct report_miss *miss)
{
	const struct thread *thread = record->thread;
	const struct mapping *mapping = space_find(thread_space(thread), miss->address);

	if (!mapping)
		return false;

	const struct object *object = mapping->object;
	struct request request = { *miss, .is_jit = object->identity.kind == OBJECT_JIT };

	if ((!request.is_jit && mapping_offset(mapping, miss->address) != miss->offset) ||
	    !is_news(supplier, miss))
		return false;
	foresee(&request, mapping, record->sample.dump);
	request.identity = object_binary_identity(object);
	request.code = (struct mapped_code){ thread->pid, mapping->start, mapping->end,
					     mapping_offset(mapping, mapping->end) };
	pthread_mutex_lock(&supplier->lock);
	if (supplier->queue.count < QUEUE_MAX) {
		request.name = xstrdup(object->name);
		vector_push(&supplier->queue, request);
		pthread_cond_signal(&supplier->has_work);
	}
	pthread_mutex_unlock(&supplier->lock);
	return true;
}

void supplier_report(struct supplier *supplier, struct notices *notices)
{
	pthread_mutex_lock(&supplier->lock);
	vector_for_each(warning, &supplier->warnings)
		notices_raise(notices, NOTICE_WARNING, warning->subject, "%s", warning->text);
	drop_warnings(supplier);
	pthread_mutex_unlock(&supplier->lock);
}
