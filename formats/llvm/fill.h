/* The two ways from the counts of one build to its profile. */
#pragma once

#include "formats/llvm/build.h"
#include "formats/llvm/profile.h"

/* From plain samples. It opens the binary only for locations that came without their lines. */
MUST_CHECK struct error *llvm_fill_from_samples(struct llvm_profile *profile,
						struct chosen_build *build);

/* From branches. Only the binary knows the lines of the instructions between them. */
MUST_CHECK struct error *llvm_fill_from_runs(struct llvm_profile *profile,
					     struct chosen_build *build);
