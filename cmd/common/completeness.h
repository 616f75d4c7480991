/* Notices what the samples behind a result lack, so that the user hears of it once. */
#pragma once

#include "lib/profile/account.h"

/* Zeroed, it has seen nothing. */
struct completeness {
	bool lacks_unwinding;
	bool has_names; /* some frames have been through trace-symbolize */
	bool lacks_names; /* some have not */
	struct account account; /* of the samples that were summed up */

	uint32_t epoch;
	frame_id frames_seen;
};

void completeness_deinit(struct completeness *completeness);

/* Notes whether a stage that the sample needs was left out of the pipeline. */
void completeness_add(struct completeness *completeness, const struct model *model,
		      const struct sample *sample);

/* Whether --strict rejects the result. */
bool completeness_is_serious(const struct completeness *completeness);

/* Raises the warnings that are due. Nothing can be added afterwards. */
void completeness_tell(struct completeness *completeness, struct notices *notices);
