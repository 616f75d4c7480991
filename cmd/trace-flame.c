/* trace-flame: a flame graph, as one SVG file. */
#include "cmd/common/profile.h"
#include "formats/svg/flame.h"

static struct profile profile = { .weight.names = profile_weights, .tree.keeps_origins = true };
static struct flame flame = { .tree = &profile.tree };
static struct svg_options svg = { .title = "Flame graph", .width = 1200 };
static const char *base;

static const struct command command = {
	.name = "trace-flame",
	.summary = "Draw a flame graph: one SVG file, with zoom and search.",
	.options =
		(const struct option_row[]){
			{ "title", 0, "TEXT", option_string, &svg.title, "the heading" },
			{ "width", 0, "PIXELS", option_count, &svg.width, "1200 by default" },
			{ "reverse", 0, NULL, option_flag, &flame.reverse,
			  "merge stacks from the leaf, with callers above" },
			{ "diff", 0, "BASE", option_string, &base,
			  "red where weight grew since BASE, blue where it shrank" },
			PROFILE_OPTIONS(&profile.choice.wanted, &profile.weight),
			{},
		},
	.notes = "FILE and BASE are recordings or folded text.\n",
	.example = "trace-unwind perf.data | trace-symbolize | trace-flame >flame.svg",
	.output = WRITES_TEXT,
};

static void read_first(struct string_list *paths, const char *path)
{
	vector_push(paths, path);
	memmove(paths->items + 1, paths->items, (paths->count - 1) * sizeof(*paths->items));
	paths->items[0] = path;
}

int main(int argc, char **argv)
{
	struct stage stage;
	bool has_text = false;

	stage_parse(&stage, &command, argc, argv);
	if (svg.width < SVG_WIDTH_MIN)
		die(error_new("--width: at least %d pixels are needed", SVG_WIDTH_MIN));
	flame.compares = base != NULL;
	if (base)
		read_first(&stage.line.operands, base);
	stage_open(&stage, command.output);

	if (base && profile_read_input(&profile, &stage))
		flame_take_base(&flame);
	while (profile_read_input(&profile, &stage)) {
		has_text |= profile.input.is_text;
		svg.samples += profile.input.samples;
		svg.cut_samples += profile.input.cut_samples;
	}
	if (profile_read_rest(&profile, &stage)) {
		svg.samples = has_text ? 0 : svg.samples;
		svg.event = profile.event && !has_text ? profile.event->name : NULL;
		svg.unit = profile_unit(&profile);
		svg.lost_events = max(stage.model.notices.lost[0], stage.model.notices.lost[1]);
		flame_lay_out(&flame);
		svg_put_flame(stage_text(&stage), &flame, &svg);
		if (!flame.boxes.items[0].weight)
			notices_raise(&stage.model.notices, NOTICE_WARNING, "",
				      "there are no samples, so the graph is empty");
	}
	flame_deinit(&flame);
	profile_deinit(&profile);
	return stage_finish(&stage);
}
