/* This has moved. */
#pragma once

#include "lib/object/binaries.h"
