/* Makes a recording from text. */
#include "tests/tools/make-trace/script.h"

static const char *take_word(char **line)
{
	const char *word = strtok_r(NULL, " \t", line);

	return word ? word : "";
}

static uint64_t take_number(char **line)
{
	return strtoull(take_word(line), NULL, 0);
}

static struct stamp take_stamp(char **line)
{
	struct stamp stamp;

	stamp.pid = stamp.tid = (int32_t)take_number(line);
	stamp.cpu = (int32_t)take_number(line);
	stamp.time = take_number(line);
	return stamp;
}

static struct error *take_fields(char **line, struct buffer *out)
{
	for (const char *word; *(word = take_word(line));) {
		if (word[0] == '=') {
			buffer_put(out, word + 1, strlen(word));
		} else if (word[0] >= '1' && word[0] <= '8' && word[1] == ':') {
			buffer_put_le64(out, strtoull(word + 2, NULL, 0));
			out->size -= (size_t)('8' - word[0]);
		} else if (strlen(word) % 2 || word[strspn(word, "0123456789abcdef")]) {
			return error_new("bad field '%s'", word);
		} else {
			for (; *word; word += 2)
				buffer_put_byte(out,
						(uint8_t)strtoul((char[]){ word[0], word[1], 0 },
								 NULL, 16));
		}
	}
	return NULL;
}

static struct error *run_line(char *line, struct file *file)
{
	const char *verb = take_word(&line);
	bool is_record = !strcmp(verb, "record");

	if (!strcmp(verb, "event")) {
		file->arch = take_word(&line);
		file->cpuid = take_word(&line);
		file->config = take_number(&line);
		return NULL;
	}
	if (!strcmp(verb, "sample")) {
		struct stamp stamp = take_stamp(&line);

		file_add_sample(file, take_number(&line), stamp);
		return NULL;
	}
	if (!is_record && strcmp(verb, "data") != 0)
		return *verb ? error_new("unknown line '%s'", verb) : NULL;

	AUTO_BUFFER struct buffer body = {};
	uint64_t first = take_number(&line), misc = is_record ? take_number(&line) : 0;
	struct stamp stamp = take_stamp(&line);

	TRY(take_fields(&line, &body));
	if (is_record)
		file_add_record(file, (uint32_t)first, (uint16_t)misc, buffer_view(&body), stamp);
	else
		file_add_aux(file, first, buffer_view(&body), stamp);
	return NULL;
}

struct error *script_run(char *script, struct file *file)
{
	*file = (struct file){ .arch = "", .cpuid = "", .has_kernel = true };
	for (char *line; (line = strsep(&script, "\n"));)
		TRY(run_line(line, file));
	return NULL;
}
