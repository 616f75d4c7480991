/* Writes a perf.data. */
#include "tests/tools/make-trace/file.h"

#include <unistd.h>

#include "formats/perf/layout.h"
#include "lib/base/file.h"

#define EVENT_ID 1
#define CLOCK_ID 2
#define IDS_SIZE 16
#define AUXTRACE_SIZE 48
#define ATTR_SIZE (sizeof(struct perf_event_attr) + PERF_SECTION_SIZE)
#define STRING_SIZE 64
#define CPUS 4

static void put_header(struct buffer *out, uint32_t type, uint16_t misc, size_t size)
{
	buffer_put_le32(out, type);
	buffer_put_le16(out, misc);
	buffer_put_le16(out, (uint16_t)(PERF_RECORD_HEADER_SIZE + size));
}

void file_add_record(struct file *file, uint32_t type, uint16_t misc, struct bytes body,
		     struct stamp stamp)
{
	struct buffer *out = &file->data;
	size_t padding = -body.size % 8, stamp_size = type >= PERF_TOOL_FIRST ? 0 :
						      file->is_timeless	      ? 16 :
										32;

	put_header(out, type, misc, body.size + padding + stamp_size);
	buffer_put_bytes(out, body);
	buffer_fill(out, 0, padding);
	if (!stamp_size)
		return;
	buffer_put_le32(out, (uint32_t)stamp.pid);
	buffer_put_le32(out, (uint32_t)stamp.tid);
	if (!file->is_timeless) {
		buffer_put_le64(out, stamp.time);
		buffer_put_le64(out, (uint32_t)stamp.cpu);
	}
	buffer_put_le64(out, EVENT_ID);
}

void file_add_words(struct file *file, uint32_t type, const uint64_t *words, size_t count,
		    struct stamp stamp)
{
	AUTO_BUFFER struct buffer body = {};

	for (size_t i = 0; i < count; i++)
		buffer_put_le64(&body, words[i]);
	file_add_record(file, type, 0, buffer_view(&body), stamp);
}

void file_add_sample(struct file *file, uint64_t ip, struct stamp stamp)
{
	uint64_t words[] = { CLOCK_ID, ip, (uint32_t)stamp.pid | (uint64_t)stamp.tid << 32,
			     stamp.time, (uint32_t)stamp.cpu };

	file->has_clock = true;
	put_header(&file->data, PERF_RECORD_SAMPLE,
		   ip >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER, sizeof(words));
	buffer_put(&file->data, words, sizeof(words));
}

static size_t attrs_size(const struct file *file)
{
	return (file->has_clock ? 2 : 1) * ATTR_SIZE;
}

static size_t data_start(const struct file *file)
{
	return PERF_FILE_HEADER_SIZE + IDS_SIZE + attrs_size(file);
}

void file_add_aux(struct file *file, uint64_t offset, struct bytes data, struct stamp stamp)
{
	size_t padding = -data.size % 8;

	vector_push(&file->aux_starts, file->data.size);
	FILE_ADD_WORDS(file, PERF_TOOL_AUXTRACE, stamp, data.size + padding, offset, stamp.time,
		       (uint32_t)max(stamp.cpu, 0) | (uint64_t)stamp.tid << 32,
		       (uint32_t)stamp.cpu);
	buffer_put_bytes(&file->data, data);
	buffer_fill(&file->data, 0, padding);
}

static void put_string(struct buffer *out, const char *text)
{
	buffer_put_le32(out, STRING_SIZE);
	buffer_put_string(out, text);
	buffer_fill(out, 0, STRING_SIZE - strlen(text));
}

static const enum perf_feature features[] = { PERF_FEATURE_ARCH, PERF_FEATURE_NRCPUS,
					      PERF_FEATURE_CPUID, PERF_FEATURE_AUXTRACE };

static void put_features(struct file *file)
{
	AUTO_BUFFER struct buffer all = {};
	size_t start = data_start(file) + file->data.size +
		       ARRAY_SIZE(features) * PERF_SECTION_SIZE;

	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		size_t before = all.size;

		if (features[i] == PERF_FEATURE_NRCPUS) {
			buffer_put_le32(&all, CPUS);
			buffer_put_le32(&all, CPUS);
		} else if (features[i] == PERF_FEATURE_AUXTRACE) {
			buffer_put_le64(&all, file->aux_starts.count);
			vector_for_each(at, &file->aux_starts) {
				buffer_put_le64(&all, data_start(file) + *at);
				buffer_put_le64(&all, AUXTRACE_SIZE);
			}
		} else {
			put_string(&all,
				   features[i] == PERF_FEATURE_ARCH ? file->arch : file->cpuid);
		}
		buffer_put_le64(&file->data, start + before);
		buffer_put_le64(&file->data, all.size - before);
	}
	buffer_put_bytes(&file->data, buffer_view(&all));
}

struct error *file_finish(struct file *file)
{
	struct perf_event_attr attr = {
		.type = PMU_TYPE,
		.size = sizeof(attr),
		.config = file->config,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_IDENTIFIER |
			       (file->is_timeless ? 0 : PERF_SAMPLE_TIME | PERF_SAMPLE_CPU),
		.exclude_kernel = !file->has_kernel,
		.exclude_hv = !file->has_kernel,
		.sample_id_all = 1,
		.context_switch = file->has_switches,
	};
	uint64_t header[] = { load_le64(PERF_MAGIC),
			      PERF_FILE_HEADER_SIZE,
			      ATTR_SIZE,
			      PERF_FILE_HEADER_SIZE + IDS_SIZE,
			      attrs_size(file),
			      data_start(file),
			      file->data.size,
			      0,
			      0,
			      0,
			      0,
			      0,
			      0,
			      EVENT_ID,
			      CLOCK_ID };
	AUTO_BUFFER struct buffer start = {};

	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		header[9] |= BIT(features[i]);
	buffer_put(&start, header, sizeof(header));
	for (size_t i = 0; i <= file->has_clock; i++) {
		buffer_put(&start, &attr, sizeof(attr));
		buffer_put_le64(&start, PERF_FILE_HEADER_SIZE + 8 * i);
		buffer_put_le64(&start, 8);
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = PERF_COUNT_SW_CPU_CLOCK;
	}
	put_features(file);

	struct error *error = file_write_all(STDOUT_FILENO, buffer_view(&start));

	if (!error)
		error = file_write_all(STDOUT_FILENO, buffer_view(&file->data));
	buffer_deinit(&file->data);
	vector_deinit(&file->aux_starts);
	return error;
}
