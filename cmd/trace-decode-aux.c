/* trace-decode-aux: Intel PT, CoreSight and SPE bytes become samples. */
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/common/stage.h"
#include "formats/stream/reader.h"
#include "lib/base/file.h"
#include "lib/hwtrace/hwtrace.h"
#include "lib/hwtrace/itrace.h"

#define RELEASE_SIZE MIB(2)

static struct hwtrace_options options;
static bool dump;

static struct error *option_itrace(const char *argument, void *letters)
{
	*(const char **)letters = argument;
	return itrace_parse(argument, &(struct itrace){});
}

static const struct command command = {
	.name = "trace-decode-aux",
	.summary = "Turn Intel PT, CoreSight and Arm SPE traces into samples.",
	.options =
		(const struct option_row[]){
			{ "itrace", 0, "LETTERS", option_itrace, &options.letters,
			  "what to make (default: be; for SPE, Me)" },
			{ "dump", 0, NULL, option_flag, &dump, "list the packets as text instead" },
			{ "kcore", 0, "FILE", option_string, &options.code.kcore,
			  "read the kernel's code from this copy of /proc/kcore" },
			{ "guest-code", 0, NULL, option_flag, &options.guest_code,
			  "find a guest's code in its hypervisor process" },
			{ "jobs", 'j', "N", option_count, &options.threads, "decode on N threads",
			  .unrecorded = true },
			{},
		},
	.notes = "Letters: b branches, c calls, r returns, i[N(i|t|ms|us|ns)] instructions,\n"
		 "g[N] call stacks, l[N] branch stacks, e errors, w PTWRITE, p power,\n"
		 "x transactions, I interrupts, sN skip N samples, Z ignore time, q quick,\n"
		 "G[N] and L[N] call and branch stacks for the recording's other events.\n"
		 "For SPE: M memory, f L1 cache, m last-level cache, t TLB, a remote access.\n",
	.example = "trace-decode-aux --itrace=i1000ige perf.data | trace-symbolize | trace-fold",
	.output = WRITES_STREAM,
};

/* What the first pass leaves on disk for the second. */
struct spool {
	struct sink records; /* a stream of all but the AUX data */
	int data_fd; /* AUX data that is not in a file already */
	uint64_t data_size, unreleased;
	VECTOR(int) inputs; /* by their number; -1 if not kept open */
};

static struct error *keep_data(struct stage *stage, struct hwtrace *hwtrace, struct spool *spool,
			       const struct record *record)
{
	struct source *source = &stage->input.source;
	struct bytes data = record->aux_data.data;
	uint64_t offset = (uintptr_t)data.data - (uintptr_t)source->mapping.data;

	/* The kernel maps the neighbours of a page that is read, so skipped bytes add up. */
	if ((spool->unreleased += data.size) >= RELEASE_SIZE) {
		source_release(source);
		spool->unreleased = 0;
	}
	if (!S_ISREG(source->mode) || source->decompressor || offset >= source->mapping.size) {
		hwtrace_survey_data(hwtrace, record, spool->data_fd, spool->data_size);
		spool->data_size += data.size;
		return error_wrap(file_write_all(spool->data_fd, data), "temporary file");
	}
	while (spool->inputs.count < stage->inputs_opened)
		vector_push(&spool->inputs, -1);

	int *fd = &vector_last(&spool->inputs);
	const char *path = stage->line.operands.items[stage->inputs_opened - 1];

	if (*fd < 0)
		*fd = strcmp(path, "-") ? file_open_regular(path) : STDIN_FILENO;
	if (*fd < 0)
		return error_errno("%s", stage->input.name);
	hwtrace_survey_data(hwtrace, record, *fd, offset);
	return NULL;
}

static struct error *survey(struct stage *stage, struct hwtrace *hwtrace, struct spool *spool)
{
	TRY(file_create_scratch(&spool->data_fd));
	TRY(file_create_scratch(&spool->records.fd));

	struct stream_writer *writer = stream_writer_create(&stage->model, &spool->records);
	struct error *error = NULL;
	struct record record;

	while (!error && stage_read(stage, &record)) {
		if (record.type == RECORD_AUX_DATA)
			error = keep_data(stage, hwtrace, spool, &record);
		else if (hwtrace_survey(hwtrace, &record))
			stream_write(writer, &record);
	}
	stream_write(writer, &(struct record){ .type = RECORD_END });
	stream_writer_destroy(writer);
	return error ? error : error_wrap(sink_finish(&spool->records), "temporary file");
}

static void write_record(void *stage, const struct record *record)
{
	stage_write(stage, record);
}

static bool encode_sample(void *stage, const struct sample *sample, struct sample_code *code)
{
	return stream_encode_sample(((struct stage *)stage)->writer, sample, code);
}

static void write_codes(void *context, const struct record *record, const struct sample_code *codes,
			size_t count)
{
	struct stage *stage = context;

	stage->samples_written += count;
	stream_write_codes(stage->writer, record, codes, count);
}

/* The second pass's source: the spooled records, each once the samples before it are written. */
struct replay {
	struct stage *stage;
	struct hwtrace *hwtrace;
	struct reader *reader;
	struct record record;
	bool is_held;
	size_t closed_count; /* their ends wait too, since their samples may still be to come */
};

static bool replay_next(void *context, struct record *record)
{
	struct replay *replay = context;
	struct model *model = &replay->stage->model;

	if (replay->is_held)
		model->closed.count = replay->closed_count;
	else if (!stage_check(replay->stage,
			      error_wrap(replay->reader->next(replay->reader, &replay->record),
					 "temporary file")))
		return false;
	replay->is_held = !hwtrace_decode_until(replay->hwtrace, &replay->record);
	if (replay->is_held) {
		replay->closed_count = model->closed.count;
		model->closed.count = 0;
		*record = (struct record){ .type = RECORD_RESET };
		return true;
	}
	*record = replay->record;
	model_apply(model, record);
	return record->type != RECORD_END;
}

static void replay_keep(void *context)
{
	struct replay *replay = context;

	if (replay->is_held)
		model_keep(&replay->stage->model, &replay->record);
}

static void replay_spool(struct stage *stage, struct hwtrace *hwtrace, struct source *source)
{
	struct replay replay = { stage, hwtrace, stream_reader_create(&stage->model, source) };
	uint64_t records_read = stage->records_read, samples_read = stage->samples_read;
	struct record record;

	/* What was whole of a damaged input is decoded too. */
	struct error *input_error = TAKE(stage->error);

	hwtrace_start(hwtrace, (struct hwtrace_output){ &stage->model, stage, write_record,
							encode_sample, write_codes });
	stage->source = (struct record_source){ replay_next, replay_keep, &replay };
	while (stage_read(stage, &record))
		stage_write(stage, &record);
	if (input_error) {
		error_free(stage->error);
		stage->error = input_error;
	}
	stage->source = stage_inputs_in_turn(stage);
	stage->records_read = records_read;
	stage->samples_read = samples_read;
	replay.reader->destroy(replay.reader);
}

/* Moves the first pass's model to `surveyed`, and starts the stage's afresh but for its notices. */
static void swap_models(struct stage *stage, struct model *surveyed)
{
	stage_close_input(stage);
	*surveyed = stage->model;
	model_init(&stage->model);
	stage->model.table_cap = surveyed->table_cap;
	stage->model.notices = surveyed->notices;
	surveyed->notices = (struct notices){};
}

static struct error *decode(struct stage *stage, struct hwtrace *hwtrace, struct spool *spool,
			    struct model *surveyed)
{
	struct error *error = survey(stage, hwtrace, spool);

	swap_models(stage, surveyed);
	TRY(error);
	TRY(hwtrace_plan(hwtrace, surveyed));
	if (dump) {
		hwtrace_dump(hwtrace, &stage->output.sink);
		return NULL;
	}

	AUTO_FREE char *path = xasprintf("/dev/fd/%d", spool->records.fd);
	struct source source;

	error = source_open(&source, path);
	if (!error)
		replay_spool(stage, hwtrace, &source);
	source_deinit(&source);
	return error_wrap(error, "temporary file");
}

/* perf record --kcore makes a folder that has the kernel's code beside the recording. */
static char *find_kcore(const char *recording)
{
	AUTO_FREE char *path = xasprintf("%s/kcore_dir/kcore", recording);

	return access(path, F_OK) ? NULL : TAKE(path);
}

int main(int argc, char **argv)
{
	struct stage stage;
	struct model surveyed;
	struct spool spool = { .data_fd = -1 };

	stage_parse(&stage, &command, argc, argv);
	stage_open(&stage, dump ? WRITES_TEXT : WRITES_STREAM);
	options.code.paths = &stage.line.search;

	AUTO_FREE char *recorded_kcore = find_kcore(stage.line.operands.items[0]);

	if (!options.code.kcore)
		options.code.kcore = recorded_kcore;
	sink_init(&spool.records, -1);

	struct hwtrace *hwtrace = hwtrace_create(&options);

	stage_check(&stage, decode(&stage, hwtrace, &spool, &surveyed));
	hwtrace_destroy(hwtrace);
	model_deinit(&surveyed);
	sink_deinit(&spool.records);
	vector_deinit(&spool.inputs);
	return stage_finish(&stage);
}
