/* Notices what the samples behind a result lack, so that the user hears of it once. */
#pragma once

#include "lib/model/model.h"

/* Zeroed, it has seen nothing. */
struct completeness {
	bool lacks_unwinding;
	bool lacks_names,
		has_names; /* some frames have not been through trace-symbolize; some have */
	MEMO(bool) stacks; /* that have been looked at */
};

void completeness_deinit(struct completeness *completeness);

void completeness_add(struct completeness *completeness, const struct model *model,
		      const struct sample *sample);

/* Whether --strict rejects the result. */
bool completeness_is_serious(const struct completeness *completeness);

/* Raises the warnings that are due. */
void completeness_tell(const struct completeness *completeness, struct notices *notices);
