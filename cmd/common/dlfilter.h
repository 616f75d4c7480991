/* What the commands that take --dlfilter do alike: its options, and where a plugin's text goes. */
#pragma once

#include <stdio.h>

#include "cmd/common/stage.h"
#include "lib/dlfilter/plugin.h"

/*
 * Zeroed, it runs no plugin. It is static, since `stdout` may refer to it until the process ends.
 */
struct dlfilter {
	const char *name, *output_path;
	struct string_list arguments;
	bool list, verbose;

	struct plugin *plugin;
	struct output output; /* --dlfilter-output */
	struct buffer *text; /* the command's own, while `stdout` leads into it */
};

/* Rows for a command's option table. */
/* clang-format off */
#define DLFILTER_OPTIONS(dlfilter) \
	{ "dlfilter", 0, "PLUGIN", dlfilter_option_name, &(dlfilter).name, \
	  "run a perf dlfilter plugin on each sample" }, \
	{ "dlarg", 0, "ARG", option_append, &(dlfilter).arguments, \
	  "pass ARG to the plugin; it may be repeated" }, \
	{ "dlfilter-output", 0, "FILE", option_string, &(dlfilter).output_path, \
	  "write what the plugin prints to FILE", true }, \
	{ "list-dlfilters", 0, NULL, option_flag, &(dlfilter).list, \
	  "list the plugins; --verbose says more" }, \
	{ "verbose", 'v', NULL, option_flag, &(dlfilter).verbose }
/* clang-format on */

option_parser dlfilter_option_name;

/* Call it before stage_open(). It exits after --list-dlfilters, or if the options conflict. */
void dlfilter_check_options(const struct dlfilter *dlfilter);

/*
 * Starts the plugin, if there is one, or fails the stage. What it prints goes to --dlfilter-output;
 * else into the stage's output if that is text; else to standard error.
 */
void dlfilter_start(struct dlfilter *dlfilter, struct stage *stage);

/* Whether a sample is kept, given whether the command's own options `select` it. */
static inline bool dlfilter_keeps(struct dlfilter *dlfilter, struct stage *stage,
				  const struct record *sample, bool select)
{
	if (!dlfilter->plugin)
		return select;

	struct error *error = plugin_filter(dlfilter->plugin, sample, &select);

	if (dlfilter->text)
		fflush(stdout);
	return likely(!error) ? select : stage_check(stage, error);
}

/* Call it before stage_finish(). */
void dlfilter_stop(struct dlfilter *dlfilter, struct stage *stage);
