/* Turns the frames that perf script prints into the model's. */
#include "formats/script/frames.h"

#include "formats/named_frames.h"
#include "lib/base/text.h"

#define RECENT_ENTRIES ((size_t)1 << RECENT_ENTRIES_BITS)

/* Entries that differ only in their blanks add no frames, and so cause no reset. */
#define TEXTS_SIZE_MAX MIB(64)

static void forget(struct script_frames *frames)
{
	strings_deinit(&frames->texts);
	vector_deinit(&frames->entries);
	free(TAKE(frames->recent));
	strings_deinit(&frames->lists);
	memo_deinit(&frames->list_frames);
	stack_tails_deinit(&frames->tails);
}

void script_frames_deinit(struct script_frames *frames)
{
	forget(frames);
	vector_deinit(&frames->inlined);
	vector_deinit(&frames->found);
}

void script_frames_begin(struct script_frames *frames, struct bytes window)
{
	if (epoch_has_changed(&frames->epoch, frames->model->epoch) ||
	    frames->texts.size + frames->lists.size > TEXTS_SIZE_MAX)
		forget(frames);
	if (!frames->recent)
		frames->recent = xcalloc(RECENT_ENTRIES, sizeof(*frames->recent));
	stack_tails_move_on(&frames->tails, window);
	frames->position = (struct text_position){};
	frames->ends_in_tail = false;
}

/* The text does not say, but all of our architectures keep the kernel in the upper half. */
static enum cpu_mode mode_of(const struct script_frame *parts)
{
	if (bytes_start_with(parts->object, "[guest.kernel"))
		return MODE_GUEST_KERNEL;
	if (bytes_start_with(parts->object, "[kernel.") || bytes_end_with(parts->object, ".ko") ||
	    bytes_end_with(parts->object, "/vmlinux"))
		return MODE_KERNEL;
	return parts->address >> 63 && !bytes_start_with(parts->object, "[vsyscall") ? MODE_KERNEL :
										       MODE_USER;
}

/* The process whose JIT code perf names by that file, or 0. */
static int32_t perf_map_owner(struct bytes path)
{
	if (!bytes_start_with(path, "/tmp/perf-"))
		return 0;

	AUTO_FREE char *copy = bytes_to_string(path);
	const char *at = copy + strlen("/tmp/perf-");
	uint64_t pid;

	return text_scan_integer(&at, &pid) && pid <= INT32_MAX && !strcmp(at, ".map") ?
		       (int32_t)pid :
		       0;
}

static struct object *object_of(struct script_frames *frames, const struct script_frame *parts)
{
	struct object_identity identity = { .machine = frames->machine,
					    .path = parts->object,
					    .pid = perf_map_owner(parts->object) };

	if (!parts->object.size)
		return NULL;
	identity.kind = object_classify(parts->object, mode_is_kernel(mode_of(parts)), false);
	/* JIT code that perf could not name is not for a map of this machine to name. */
	if (identity.pid)
		identity.kind = parts->symbol.size ? OBJECT_JIT : OBJECT_OTHER;
	return model_intern_object(frames->model, &identity);
}

static scope_id add_scope(struct model *model, scope_id caller, const struct script_frame *parts)
{
	struct scope scope = { .caller = caller, .line = parts->line };

	scope.name = caller ? model_intern_string(model, parts->symbol) : 0;
	scope.file = model_intern_string(model, parts->file);
	return model_intern_scope(model, scope);
}

static frame_id intern_in_scope(struct script_frames *frames, const struct script_frame *real,
				scope_id scope)
{
	struct model *model = frames->model;
	struct function function = { .start = real->address - real->offset,
				     .name = model_intern_string(model, real->symbol) };
	struct names names = { .function = function.name ? model_intern_function(model, function) :
							   0,
			       .scope = scope };

	frames->has_objects |= real->has_object;
	return named_frame(model, object_of(frames, real), real->address, mode_of(real), names);
}

frame_id script_frames_intern(struct script_frames *frames, const struct script_frame *parts)
{
	return intern_in_scope(frames, parts, parts->line ? add_scope(frames->model, 0, parts) : 0);
}

static struct script_entry *entry_of(const struct script_frames *frames, string_id number)
{
	return &frames->entries.items[number - 1];
}

/* perf calls a function inlined also where it merely has two names, so the last is the real one. */
static void end_inlined(struct script_frames *frames)
{
	size_t count = frames->inlined.count;
	const string_id *numbers = frames->inlined.items;

	if (!count)
		return;

	string_id list = strings_intern(&frames->lists,
					bytes_of(numbers, count * sizeof(*numbers)));
	frame_id *frame = memo_at(&frames->list_frames, 0, list);

	if (!*frame) {
		scope_id scope = 0;

		for (size_t i = count; i--;)
			scope = add_scope(frames->model, scope,
					  &entry_of(frames, numbers[i])->parts);
		*frame = intern_in_scope(frames, &entry_of(frames, numbers[count - 1])->parts,
					 scope);
	}
	vector_push(&frames->found, (struct found_frame){ *frame, frames->inlined_start });
	frames->inlined.count = 0;
}

static bool parse_entry(struct bytes text, struct script_frame *parts)
{
	struct bytes line;

	return text_next_line(&text, &line) && script_parse_frame(line, parts) &&
	       (!text.size || script_parse_source(text, parts));
}

/* 0 if the text is no frame. */
static string_id intern_entry(struct script_frames *frames, struct bytes text)
{
	string_id number = strings_find(&frames->texts, text);
	struct script_entry entry = {};

	if (number || !parse_entry(text, &entry.parts))
		return number;
	number = strings_intern(&frames->texts, text);
	parse_entry(strings_get(&frames->texts, number), &entry.parts);
	vector_push(&frames->entries, entry);
	return number;
}

bool script_frames_add(struct script_frames *frames, struct bytes text)
{
	string_id number = intern_entry(frames, text);

	if (!number)
		return false;

	struct script_entry *entry = entry_of(frames, number);
	struct text_position start = frames->position;

	frames->position.size += text.size;
	frames->position.lines++;
	if (frames->inlined.count &&
	    entry_of(frames, frames->inlined.items[0])->parts.address != entry->parts.address)
		end_inlined(frames);
	if (entry->parts.inlined || frames->inlined.count) {
		if (!frames->inlined.count)
			frames->inlined_start = start;
		vector_push(&frames->inlined, number);
		if (!entry->parts.inlined)
			end_inlined(frames);
		return true;
	}
	if (!entry->frame)
		entry->frame = script_frames_intern(frames, &entry->parts);
	vector_push(&frames->found, (struct found_frame){ entry->frame, start });
	if (text.size >= ENTRY_KEY_SIZE &&
	    memchr(text.data, '\n', text.size) == text.data + text.size - 1)
		*recent_entry_for(frames, text.data) = (struct recent_entry){
			strings_get(&frames->texts, number).data, (uint32_t)text.size, entry->frame
		};
	return true;
}

size_t script_frames_add_recent(struct script_frames *frames, struct bytes text, uint64_t *lines)
{
	struct text_position *position = &frames->position, start = *position;

	while (!frames->inlined.count) {
		const struct stack_tail *tail = stack_tails_at(&frames->tails, position->size);
		const uint8_t *at = text.data + (position->size - start.size);
		size_t left = text.size - (position->size - start.size);

		if (tail) {
			position->size += tail->size;
			position->lines += tail->lines;
			frames->ends_in_tail = true;
			break;
		}
		if (left <= ENTRY_KEY_SIZE || *at != '\t')
			break;

		const struct recent_entry *entry = recent_entry_for(frames, at);

		/* A space after it may start its source line. */
		if (!entry->size || entry->size >= left ||
		    memcmp(at, entry->text, entry->size) != 0 || at[entry->size] == ' ')
			break;
		vector_push(&frames->found, (struct found_frame){ entry->frame, *position });
		position->size += entry->size;
		position->lines++;
	}
	*lines += position->lines - start.lines;
	return position->size - start.size;
}

stack_id script_frames_finish(struct script_frames *frames)
{
	struct stack_tails *tails = &frames->tails;
	struct text_position end = frames->position;

	end_inlined(frames);
	if (!frames->ends_in_tail)
		tails->all.count = 0;

	stack_id stack = tails->all.count ? vector_last(&tails->all).stack : 0;

	while (frames->found.count) {
		struct found_frame found = vector_pop(&frames->found);

		stack = model_intern_stack(frames->model, stack, found.frame);
		vector_push(&tails->all,
			    (struct stack_tail){ end.size - found.start.size,
						 end.lines - found.start.lines, stack });
	}
	if (end.size != tails->text.size)
		tails->all.count = 0;
	return stack;
}
