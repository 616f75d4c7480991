/* Builds LLVM's sample profile from the frames of addresses. */
#include "formats/llvm/profile.h"

#include "lib/profile/weight.h"

/* LLVM keeps this much of a line's offset, which is negative where a macro's text comes earlier. */
#define OFFSET_MASK 0xffff

void llvm_profile_deinit(struct llvm_profile *profile)
{
	strings_deinit(&profile->names);
	table_deinit(&profile->bodies);
	table_deinit(&profile->lines);
	table_deinit(&profile->calls);
}

/*
 * LLVM packs numbers into a discriminator, from its low bits up. A set bit alone is 0. Any other
 * has 7 bits, of which the highest says that 7 more follow.
 */
static uint32_t take_packed(uint32_t *bits)
{
	uint32_t packed = *bits;

	if (packed & 1) {
		*bits >>= 1;
		return 0;
	}
	*bits >>= packed & 0x40 ? 14 : 7;
	return (packed >> 1 & 0x1f) | (packed & 0x40 ? packed >> 2 & 0xfe0 : 0);
}

/* The first number tells the blocks of a line apart. */
static uint32_t base_discriminator(uint32_t bits)
{
	return take_packed(&bits);
}

/* The second says by what factor a loop was unrolled or vectorized. */
static uint32_t duplication_factor(uint32_t bits)
{
	take_packed(&bits);

	uint32_t factor = take_packed(&bits);

	return factor ? factor : 1;
}

static body_id body_at(struct llvm_profile *profile, line_id line, const struct debug_frame *frame)
{
	if (!frame->name || !*frame->name || !frame->first_line)
		return 0;

	struct llvm_body_key key = { line, strings_intern(&profile->names,
							  bytes_of_string(frame->name)) };

	return table_intern(&profile->bodies, &key);
}

body_id llvm_profile_function(struct llvm_profile *profile, const struct debug_frames *frames)
{
	return frames->count ? body_at(profile, 0, frames->items) : 0;
}

line_id llvm_profile_line(struct llvm_profile *profile, const struct debug_frames *frames)
{
	line_id line = 0;

	/* The compiler gives line 0 to an instruction that belongs to several. */
	if (!frames->count || !vector_last(frames).line)
		return 0;
	vector_for_each(frame, frames) {
		struct llvm_line_key key = { body_at(profile, line, frame),
					     (frame->line - frame->first_line) & OFFSET_MASK,
					     base_discriminator(frame->discriminator) };

		if (!key.body)
			return 0;
		line = table_intern(&profile->lines, &key);
	}
	return line;
}

void llvm_profile_count(struct llvm_profile *profile, const struct debug_frames *frames,
			uint64_t count)
{
	line_id id = llvm_profile_line(profile, frames);

	if (!id)
		return;

	struct llvm_line *line = &profile->lines.rows[id];

	line->has_count = true;
	line->count = max(line->count,
			  count * duplication_factor(vector_last(frames).discriminator));
}

void llvm_profile_add_call(struct llvm_profile *profile, line_id line, body_id callee,
			   uint64_t count)
{
	struct llvm_call_key key = { line, callee };
	uint32_t row = table_intern(&profile->calls, &key);

	profile->lines.rows[line].has_count = true;
	weight_add(&profile->calls.rows[row].count, count);
}
