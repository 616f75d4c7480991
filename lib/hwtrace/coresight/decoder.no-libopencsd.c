/* Stands in for the CoreSight decoder in a build without OpenCSD. */
#include "lib/hwtrace/decoder.h"

const struct decoder decoder_coresight = { .name = "CoreSight", .lacking = "libopencsd" };
