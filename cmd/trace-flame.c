/* trace-flame: a flame graph, as one SVG file. */
#include "cmd/common/profile.h"
#include "formats/svg/flame.h"

static struct profile profile = { .tree.keeps_origins = true };
static struct flame flame = { .tree = &profile.tree };
static struct svg_options svg = { .title = "Flame graph" };
static struct slices slices;
static const char *base;
static bool has_timeline, lacks_times;

static const struct command command = {
	.name = "trace-flame",
	.summary = "Draw a flame graph: one SVG file, with zoom and search.",
	.options =
		(const struct option_row[]){
			{ "title", 0, "TEXT", option_string, &svg.title, "the heading" },
			{ "width", 0, "PIXELS", option_count, &svg.width,
			  "a fixed width; without it the graph fits the window" },
			{ "reverse", 0, NULL, option_flag, &flame.reverse,
			  "merge stacks from the leaf, with callers above" },
			{ "timeline", 0, NULL, option_flag, &has_timeline,
			  "add a strip of weight over time, to choose a stretch on" },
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

static void add_to_timeline(const struct record *record, node_id node, uint64_t weight)
{
	lacks_times |= !record->has_time;
	slices_add(&slices, node, record->time, weight);
}

static struct error *finish_timeline(bool has_text)
{
	if (!has_timeline)
		return NULL;
	if (has_text || lacks_times)
		return error_new("--timeline needs the time of each sample, which %s",
				 has_text ? "folded text lacks" : "this recording lacks");
	slices_finish(&slices);
	flame.slices = &slices;
	return NULL;
}

int main(int argc, char **argv)
{
	struct stage stage;
	bool has_text = false;

	stage_parse(&stage, &command, argc, argv);
	if (svg.width && svg.width < SVG_WIDTH_MIN)
		die(error_new("--width: at least %d pixels are needed", SVG_WIDTH_MIN));
	if (base && has_timeline)
		die(error_new("give only one of --diff and --timeline"));
	profile.on_sample = has_timeline ? add_to_timeline : NULL;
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
	if (profile_read_rest(&profile, &stage) && stage_check(&stage, finish_timeline(has_text))) {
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
	slices_deinit(&slices);
	profile_deinit(&profile);
	return stage_finish(&stage);
}
