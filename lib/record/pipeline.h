/* The other stages of the pipeline that we write to. */
#pragma once

#include "lib/record/sysfs.h"

/* This process, those that read the pipe at `fd`, those that they write to, and so on. */
struct number_list pipeline_members(int fd);
