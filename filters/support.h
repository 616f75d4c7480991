/* What the plugins here share. They link to nothing else, so that perf can load them. */
#pragma once

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "perf_dlfilter.h"

#define UNKNOWN "[unknown]"

/* Leaves `count` as it is if there is no such argument. False if there is, and it is no number. */
static inline bool argument_count(char **arguments, int total, int index, unsigned long *count)
{
	char *end;

	if (index >= total)
		return true;
	*count = strtoul(arguments[index], &end, 10);
	return isdigit((unsigned char)arguments[index][0]) && !*end;
}

static inline const char *function_of(const struct perf_dlfilter_al *place)
{
	return place && place->sym ? place->sym : UNKNOWN;
}

/* Prints a name from a recording so that it stays in its column and cannot drive a terminal. */
static inline void print_name(const char *name)
{
	for (const unsigned char *at = (const unsigned char *)name; *at; at++)
		if (iscntrl(*at))
			printf("\\x%02x", *at);
		else
			putchar(*at);
}
