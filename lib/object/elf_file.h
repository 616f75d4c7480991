/* This has moved. */
#pragma once

#include "lib/binary/elf_file.h"
