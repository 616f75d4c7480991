/* Sums up a model's notices on standard error. */
#pragma once

#include "lib/model/notice.h"

/*
 * One line for each cause and subject that no earlier stage can have told of. With `inherited`,
 * one more line for all that came down the pipe.
 */
void warnings_print(const struct notices *notices, bool inherited);
