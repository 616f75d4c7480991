/* The options of commands that print tables. */
#pragma once

#include "cmd/common/options.h"
#include "formats/table/sheet.h"

option_parser option_csv, option_json; /* enum sheet_format */
option_parser option_percent; /* double, from 5 or 2.5% */

/* The rows of an option table for --csv and --json. */
#define SHEET_OPTIONS(format)                                            \
	{ "csv", 0, NULL, option_csv, format, "print CSV" },             \
	{                                                                \
		"json", 0, NULL, option_json, format, "print JSON Lines" \
	}
