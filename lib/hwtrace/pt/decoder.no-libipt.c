/* Stands in for the Intel PT decoder in a build without libipt. */
#include "lib/hwtrace/decoder.h"

const struct decoder decoder_intel_pt = { .name = "Intel PT", .lacking = "libipt" };
