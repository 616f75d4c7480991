/*
 * make-trace: recordings of hardware traces, without the hardware.
 *
 *	make-trace pt|etm [NAME=NUMBER...] PROGRAM [ARGUMENT...] >perf.data
 *	make-trace script <TEXT >perf.data
 *
 * encoder.h has the names, and script.h the text. Unless the trace is sized by megabytes=, what
 * really ran is left in the files true-branches and true-instructions.
 */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "tests/tools/make-trace/encoder.h"
#include "tests/tools/make-trace/script.h"

#define CHOICE(name)                                      \
	{                                                 \
#name "=", offsetof(struct choices, name) \
	}

static const struct {
	const char *prefix;
	size_t offset;
} names[] = {
	CHOICE(repeat),	   CHOICE(megabytes), CHOICE(per_cpu),
	CHOICE(timeless),  CHOICE(cycles),    CHOICE(no_return_stack),
	CHOICE(snapshots), CHOICE(raw),	      CHOICE(hardware_ids),
	CHOICE(sync),	   CHOICE(interrupt), CHOICE(overflow),
	CHOICE(truncate),  CHOICE(ticks),     CHOICE(damage),
	CHOICE(sampled),
};

static bool take_choice(const char *word, struct choices *choices)
{
	for (size_t i = 0; word && i < ARRAY_SIZE(names); i++) {
		if (bytes_start_with(bytes_of_string(word), names[i].prefix)) {
			uint64_t value = strtoull(word + strlen(names[i].prefix), NULL, 0);

			memcpy((char *)choices + names[i].offset, &value, sizeof(value));
			return true;
		}
	}
	return false;
}

static struct error *save(const char *path, const struct buffer *text)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);

	return fd < 0 ? error_errno("%s", path) : file_write_all(fd, buffer_view(text));
}

static struct error *trace_program(const struct encoder *encoder, char **words)
{
	struct choices choices = { .repeat = 1, .sync = KIB(4), .ticks = NSEC_PER_SEC };
	CLEANUP(run_deinit) struct run run = {};
	AUTO_BUFFER struct buffer branches = {}, instructions = {};
	struct file file = {};

	while (take_choice(*words, &choices))
		words++;
	if (!*words || (choices.overflow && !encoder->overflow))
		return error_new("name a program, and only choices that its tracer has");
	TRY(encoder == &encoder_pt ? run_x86(&run, words) : run_arm64(&run, *words));
	if (choices.megabytes) {
		encode_run(encoder, &choices, &run, &file, NULL, NULL);
		return file_finish(&file);
	}
	encode_run(encoder, &choices, &run, &file, &branches, &instructions);
	TRY(file_finish(&file));
	TRY(save("true-branches", &branches));
	return save("true-instructions", &instructions);
}

static struct error *make_trace(const char *mode, char **words)
{
	AUTO_BUFFER struct buffer script = {};
	struct file file;

	if (!strcmp(mode, "pt") || !strcmp(mode, "etm"))
		return trace_program(mode[0] == 'p' ? &encoder_pt : &encoder_etm, words);
	if (strcmp(mode, "script") != 0)
		return error_new("usage: make-trace pt|etm|script ...");
	TRY(file_read_fd(STDIN_FILENO, &script));
	TRY(script_run(buffer_string(&script), &file));
	return file_finish(&file);
}

int main(int argc, char **argv)
{
	struct error *error = make_trace(argc > 1 ? argv[1] : "", argv + 2);

	if (!error)
		return 0;
	fprintf(stderr, "make-trace: %s\n", error->message);
	error_free(error);
	return 2;
}
