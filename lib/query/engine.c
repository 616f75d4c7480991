/* The programs that run our SQL: how each spells things, is started, and complains. */
#include "lib/query/engine.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/base/text.h"

#define COMPLAINT_SIZE_MAX 1000
#define STATUS_NOT_FOUND 127

static const uint8_t duckdb_setup[] = {
#include "lib/query/sql/duckdb.sql.inc"
};

static const uint8_t spark_setup[] = {
#include "lib/query/sql/spark.sql.inc"
};

static void put_duckdb_string(struct buffer *sql, struct bytes text)
{
	buffer_put_byte(sql, '\'');
	for (size_t at = 0; at < text.size; at++)
		buffer_fill(sql, text.data[at], text.data[at] == '\'' ? 2 : 1);
	buffer_put_byte(sql, '\'');
}

/* Before it parses, spark-sql splits at semicolons and replaces ${variables}. */
static void put_spark_string(struct buffer *sql, struct bytes text)
{
	buffer_put_byte(sql, '\'');
	for (size_t at = 0; at < text.size; at++) {
		if (text.data[at] < ' ' || strchr("'\"\\;$", text.data[at]))
			buffer_printf(sql, "\\u%04x", text.data[at]);
		else
			buffer_put_byte(sql, text.data[at]);
	}
	buffer_put_byte(sql, '\'');
}

static void put_in_brackets(struct buffer *pattern, char wildcard)
{
	buffer_printf(pattern, "[%c]", wildcard);
}

static void put_after_backslash(struct buffer *pattern, char wildcard)
{
	buffer_printf(pattern, "\\%c", wildcard);
}

const struct engine engines[ENGINE_COUNT] = {
	[ENGINE_DUCKDB] = {
		.program = "duckdb",
		.advice = "install duckdb-cli from conda-forge, or from duckdb.org",
		.setup = (const char *)duckdb_setup,
		.keep = "CREATE TEMPORARY TABLE",
		.wide_weight = "weight",
		.row_as_json = "to_json(answer_row)",
		.put_string = put_duckdb_string,
		.put_plain = put_in_brackets,
	},
	[ENGINE_SPARK] = {
		.program = "spark-sql",
		.advice = "set SPARK_HOME, or install pyspark from conda-forge, and Java 17",
		.setup = (const char *)spark_setup,
		.keep = "CACHE TABLE",
		.wide_weight = "CAST(weight AS DECIMAL(20))",
		.row_as_json = "to_json(struct(*), map('ignoreNullFields', 'false'))",
		.put_string = put_spark_string,
		.put_plain = put_after_backslash,
	},
};

static void exec_duckdb(const struct engine_job *job, const char *sql)
{
	const char *folder = getenv("TMPDIR");
	uint64_t secret;

	/* DuckDB spills into a folder if memory runs out. Others must not guess it or read it. */
	if (getentropy(&secret, sizeof(secret)))
		return;
	umask(S_IRWXG | S_IRWXO);

	AUTO_FREE char *spill = xasprintf("%s/trace-query.%" PRIx64,
					  folder && *folder ? folder : "/tmp", secret);
	AUTO_BUFFER struct buffer all = {};

	buffer_printf(&all, "SET autoinstall_known_extensions = %s;\nSET temp_directory = ",
		      job->may_download ? "true" : "false");
	put_duckdb_string(&all, bytes_of_string(spill));
	buffer_printf(&all, ";\n%s", sql);
	execlp("duckdb", "duckdb", "-init", "/dev/null", "-batch", "-bail", "-list", "-noheader",
	       "-c", buffer_string(&all), NULL);
}

static void exec_spark(const struct engine_job *job, const char *sql)
{
	const char *master = job->master ? job->master : "local[*]", *home = getenv("SPARK_HOME");
	AUTO_FREE char *program = home && *home ? xasprintf("%s/bin/spark-sql", home) :
						  xstrdup("spark-sql");

	if (bytes_start_with(bytes_of_string(master), "local")) {
		setenv("SPARK_LOCAL_IP", "127.0.0.1", true);
		setenv("SPARK_LOCAL_HOSTNAME", "localhost", true);
	}
	/* Java reads its arguments, and writes, in the locale's encoding. */
	setenv("LC_ALL", "C.UTF-8", true);
	execlp(program, program, "--master", master, "--name", "trace-query", "--conf",
	       "spark.ui.enabled=false", "--conf", "spark.sql.catalogImplementation=in-memory",
	       "-S", "-e", sql, NULL);
}

static _Noreturn void become_engine(const struct engine_job *job, int output, int errors)
{
	AUTO_FREE char *sql = xasprintf("%sSELECT %s FROM (\n%s\n) AS answer_row;", job->setup,
					engines[job->engine].row_as_json, job->query);

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(output, STDOUT_FILENO);
	dup2(errors, STDERR_FILENO);
	if (job->engine == ENGINE_DUCKDB)
		exec_duckdb(job, sql);
	else
		exec_spark(job, sql);
	if (errno != ENOENT)
		error_free(file_write_all(STDERR_FILENO, bytes_of_string(strerror(errno))));
	_exit(STATUS_NOT_FOUND);
}

static bool is_backtrace(struct bytes line)
{
	return bytes_start_with(line, "at ") || bytes_start_with(line, "... ");
}

/* DuckDB's first paragraph, or in Spark's log the line with an SQLSTATE, or else the last. */
static void find_complaint(enum engine_id engine, struct bytes errors, struct buffer *complaint)
{
	for (struct bytes line; text_next_line(&errors, &line);) {
		line = text_trim(line);
		if (engine == ENGINE_DUCKDB && !line.size && complaint->size)
			return;
		if (!line.size || (engine == ENGINE_SPARK && is_backtrace(line)))
			continue;
		if (engine == ENGINE_SPARK)
			complaint->size = 0;
		buffer_printf(complaint, "%s%.*s", complaint->size ? " " : "", BYTES_ARG(line));
		if (engine == ENGINE_SPARK && strstr(buffer_string(complaint), "SQLSTATE"))
			return;
	}
}

static struct error *explain_failure(enum engine_id id, int status, int errors)
{
	const struct engine *engine = &engines[id];
	AUTO_BUFFER struct buffer said = {}, complaint = {};

	lseek(errors, 0, SEEK_SET);
	TRY(file_read_fd(errors, &said));
	if (WIFSIGNALED(status))
		return error_new("%s: %s", engine->program, strsignal(WTERMSIG(status)));
	if (WEXITSTATUS(status) == STATUS_NOT_FOUND && !said.size)
		return error_new("cannot find %s; %s", engine->program, engine->advice);
	find_complaint(id, buffer_view(&said), &complaint);

	const char *text = buffer_string(&complaint);
	struct error *error = error_new("%s: %.*s", engine->program, COMPLAINT_SIZE_MAX, text);

	if (strstr(text, "Failed to read file") || strstr(text, "No magic bytes") ||
	    strstr(text, "FAILED_READ_FILE") || strstr(text, "CANNOT_READ_FILE_FOOTER"))
		error->kind = ERROR_DAMAGED;
	return error;
}

struct error *engine_run(const struct engine_job *job, struct buffer *output)
{
	AUTO_CLOSE int rows = -1, errors = -1;
	int status;

	TRY(file_create_scratch(&rows));
	TRY(file_create_scratch(&errors));

	pid_t pid = fork();

	if (!pid)
		become_engine(job, rows, errors);
	if (pid < 0 || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return error_errno("cannot run %s", engines[job->engine].program);
	if (status)
		return explain_failure(job->engine, status, errors);
	lseek(rows, 0, SEEK_SET);
	return file_read_fd(rows, output);
}
