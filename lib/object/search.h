/* This has moved. */
#pragma once

#include "lib/binary/search.h"
