/* What a fuzz target defines. Each tests/fuzz/NAME.c has its seeds in tests/fuzz/seeds/NAME/. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
