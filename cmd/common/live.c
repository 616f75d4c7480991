/* What every command that traces running programs does alike. */
#include "cmd/common/live.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/duration.h"
#include "lib/record/spec.h"

#define DUMP_SIZE_DEFAULT 8192
#define DUMP_SIZE_MAX 65528
#define GRACE_MILLISECONDS 1000

static volatile sig_atomic_t stop_signal, stop_signals;

struct error *option_ring_size(const char *argument, void *target)
{
	static const char units[] = "BKMG";
	char *end;
	uint64_t number = strtoull(argument, &end, 10);
	const char *unit = *end && !end[1] ? strchr(units, toupper((uint8_t)*end)) : NULL;
	uint64_t scale = unit ? BIT(10 * (unit - units)) : (uint64_t)getpagesize();
	size_t size = (size_t)getpagesize();

	if (!number || (*end && !unit) || number > MIB(1024) / scale)
		return error_new("'%s' is not a number of pages, or a size such as 16M up to 1G",
				 argument);
	while (size < number * scale)
		size *= 2;
	*(size_t *)target = size;
	return NULL;
}

struct error *option_call_graph(const char *argument, void *target)
{
	struct sampling *sampling = target;
	uint64_t size = DUMP_SIZE_DEFAULT;

	if (!argument || !strcmp(argument, "fp")) {
		sampling->calls = argument || !sampling->calls ? CALLS_FRAME_POINTER :
								 sampling->calls;
		return NULL;
	}
	if (bytes_start_with(bytes_of_string(argument), "dwarf,"))
		TRY(option_count(argument + strlen("dwarf,"), &size));
	else if (strcmp(argument, "dwarf") != 0)
		return error_new("'%s' is not fp, dwarf or dwarf,SIZE", argument);
	if (size > DUMP_SIZE_MAX)
		return error_new("a stack dump can have at most %d bytes", DUMP_SIZE_MAX);
	sampling->calls = CALLS_DWARF;
	sampling->dump_size = (uint32_t)(size + 7) & ~7U;
	return NULL;
}

/* timeout(1) sends its signal twice, so it takes a third to give up on a reader that is stuck. */
static void on_stop(int number)
{
	stop_signal = number;
	if (++stop_signals < 3)
		return;
	output_abandon_all();
	signal(number, SIG_DFL);
	raise(number);
}

/* SIGINT works even behind a shell's &, as in perf. */
static void catch_stop_signals(void)
{
	struct sigaction action = { .sa_handler = on_stop, .sa_flags = SA_RESTART }, before;

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	if (!sigaction(SIGHUP, NULL, &before) && before.sa_handler != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
}

static struct error *await(struct live *live, int pid)
{
	int fd = (int)syscall(SYS_pidfd_open, pid, 0);

	if (fd < 0 && (errno == EINVAL || errno == ENOENT))
		return error_new("%d is not a process: for a thread, give the ID of its process",
				 pid);
	if (fd < 0)
		return error_errno("process %d", pid);
	vector_push(&live->awaited, fd);
	return NULL;
}

static struct error *check_proc(void)
{
	char self[16] = "";

	if (readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	    strtol(self, NULL, 10) == getpid())
		return NULL;
	return error_new("/proc is not that of this PID namespace: use unshare --mount-proc");
}

static struct error *choose_target(struct live *live, const struct live_options *options)
{
	const struct command_line *line = &live->stage->line;
	bool has_command = line->trailing && line->trailing[0];
	struct target *target = &live->target;

	if (options->system_wide && options->pids.count)
		return error_new("-a and -p exclude each other");
	target->is_system_wide = options->system_wide;
	target->starts_at_exec = !options->system_wide && !options->pids.count;
	if (target->starts_at_exec && !has_command)
		return error_new("nothing to trace: give -- COMMAND, or -p PID");
	if (!target->starts_at_exec)
		TRY(check_proc());
	vector_for_each(pid, &options->pids) {
		vector_push(&target->pids, *pid);
		TRY(await(live, *pid));
	}
	if (!has_command)
		return NULL;

	TRY(child_fork(&live->child, line->trailing, live->stage->output.sink.fd == STDOUT_FILENO));
	if (target->starts_at_exec)
		vector_push(&target->pids, live->child.pid);
	/* Beside -p, a command says for how long. */
	while (live->awaited.count)
		close(vector_pop(&live->awaited));
	return await(live, live->child.pid);
}

void live_init(struct live *live, struct stage *stage, const struct live_options *options)
{
	struct rlimit files;

	*live = (struct live){ .stage = stage, .duration = options->duration };

	struct error *error = choose_target(live, options);

	if (error)
		die(error);
	/* These come after the fork, so that the command does not inherit them. */
	catch_stop_signals();
	if (!getrlimit(RLIMIT_NOFILE, &files))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	recorder_init(&live->recorder, &live->target, options->recorder, &stage->model.notices);
	live_reader_init(&live->reader, &stage->model, &live->recorder,
			 buffer_view(&stage->line.history));
}

static bool has_ended(int pidfd, int milliseconds)
{
	return poll(&(struct pollfd){ pidfd, POLLIN }, 1, milliseconds) > 0;
}

static void judge_command(struct live *live)
{
	struct notices *notices = &live->stage->model.notices;
	int status = child_wait(&live->child);

	/* Ctrl-C reaches it too, and is no failure. */
	if (!status || stop_signal)
		return;

	AUTO_FREE char *detail = WIFSIGNALED(status) ?
					 xasprintf("was killed by signal %d (%s)", WTERMSIG(status),
						   strsignal(WTERMSIG(status))) :
					 xasprintf("exited with status %d", WEXITSTATUS(status));
	struct record record = { .type = RECORD_NOTICE,
				 .notice = { .kind = NOTICE_COMMAND_FAILED,
					     .count = 1,
					     .subject = bytes_of_string(live->child.name),
					     .detail = bytes_of_string(detail),
					     .code = (uint64_t)status } };

	notices_count(notices, &record.notice, true);
	stage_write(live->stage, &record);
	live->command_failed = true;
}

static bool target_has_ended(struct live *live)
{
	if (!live->awaited.count)
		return false;
	while (live->awaited.count && has_ended(vector_last(&live->awaited), 0))
		close(vector_pop(&live->awaited));
	return !live->awaited.count;
}

static struct error *take_step(struct live *live, enum live_step step)
{
	return live->on_step ? live->on_step(live, step) : NULL;
}

static struct error *run_round(struct live *live)
{
	bool is_last = target_has_ended(live) || stop_signal || duration_now() >= live->deadline;

	TRY(take_step(live, is_last ? LIVE_STEP_STOP : LIVE_STEP_ROUND));
	if (is_last) {
		live->state = LIVE_DRAINING;
		return live_reader_stop(&live->reader);
	}
	sink_flush(&live->stage->output.sink);
	return live_reader_round(&live->reader,
				 live->awaited.count ? vector_last(&live->awaited) : -1);
}

static struct error *start(struct live *live)
{
	TRY(live_reader_start(&live->reader));
	TRY(take_step(live, LIVE_STEP_START));
	live->state = LIVE_RUNNING;
	if (!live->duration ||
	    __builtin_add_overflow(duration_now(), live->duration, &live->deadline))
		live->deadline = UINT64_MAX;
	return live->child.pid ? child_release(&live->child) : NULL;
}

bool live_read(struct live *live, struct record *record)
{
	struct stage *stage = live->stage;

	sink_poll(&stage->output.sink);
	if (unlikely(live->state == LIVE_READY) && stage_is_well(stage))
		stage_check(stage, start(live));
	if (unlikely(model_is_full(&stage->model)))
		model_reset(&stage->model);
	while (stage_is_well(stage) &&
	       stage_check(stage, live_reader_next(&live->reader, record))) {
		if (likely(record->type != RECORD_END)) {
			model_apply(&stage->model, record);
			if (unlikely(record->type == RECORD_LOST))
				notices_count_lost(&stage->model.notices, record->lost.count,
						   record->lost.samples_only, true);
			stage->records_read++;
			stage->samples_read += record->type == RECORD_SAMPLE;
			return true;
		}
		if (live->state == LIVE_DONE)
			break;
		if (live->state == LIVE_RUNNING) {
			stage_check(stage, run_round(live));
		} else {
			live_reader_settle_losses(&live->reader);
			live->state = LIVE_DONE;
		}
	}
	return false;
}

/* After Ctrl-C, which it has had too, it gets a moment to end in its own way. */
static void end_command(struct live *live)
{
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	if (!live->child.is_held && live->awaited.count &&
	    !has_ended(vector_last(&live->awaited), stop_signal == SIGINT ? GRACE_MILLISECONDS : 0))
		kill(live->child.pid, SIGTERM);
	child_wait(&live->child);
}

enum exit_status live_finish(struct live *live)
{
	struct stage *stage = live->stage;

	if (live->child.pid && !live->awaited.count && stage_is_well(stage))
		judge_command(live);

	/* A recording cannot be made again, so a "no" must not cost its end record or its file. */
	bool is_no = live->command_failed ||
		     (stage->line.strict && notices_are_serious(&stage->model.notices));

	stage->line.strict = false;
	live_reader_deinit(&live->reader);
	recorder_deinit(&live->recorder);

	enum exit_status status = stage_finish(stage);

	if (live->child.pid)
		end_command(live);
	vector_for_each(fd, &live->awaited)
		close(*fd);
	number_list_deinit(&live->awaited);
	number_list_deinit(&live->target.pids);
	return status == EXIT_DONE && is_no ? EXIT_NO : status;
}
