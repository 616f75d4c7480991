/* Rows and columns, written as aligned text, CSV or JSON Lines. */
#pragma once

#include "lib/profile/weight.h"

enum sheet_format { SHEET_TEXT, SHEET_CSV, SHEET_JSON };

struct sheet_column {
	const char *key; /* in CSV and JSON; NULL leaves the column out of those */
	const char *heading; /* in text; NULL leaves it out there */
	bool is_number;
	size_t width;
};

struct sheet_cell {
	size_t start, end; /* in sheet.text */
	bool is_number;
};

/* Set the first two, and zero the rest. Add the columns, then the cells row by row. */
struct sheet {
	enum sheet_format format;
	size_t width; /* that lines of text are to fit, by cutting names; 0 for any */
	VECTOR(struct sheet_column) columns;
	VECTOR(struct sheet_cell) cells;
	struct buffer text;
	bool wrote_csv_header;
};

void sheet_deinit(struct sheet *sheet);

/* The strings stay the caller's. Numbers are aligned to the right. */
void sheet_add_column(struct sheet *sheet, const char *key, const char *heading, bool is_number);

/* NULL if no column has that key. */
struct sheet_column *sheet_find_column(struct sheet *sheet, const char *key);

/* Any bytes at all. */
void sheet_add_text(struct sheet *sheet, struct bytes text);

/* A number that is in decimal already. If it is empty, JSON leaves it out. */
void sheet_add_digits(struct sheet *sheet, struct bytes digits);

/* Exact in CSV and JSON, and easy to read in text. */
void sheet_add_weight(struct sheet *sheet, uint64_t weight, enum weight_unit unit);

/* In text, `with_sign` puts a plus before a positive number. */
void sheet_add_amount(struct sheet *sheet, double amount, enum weight_unit unit, bool with_sign);
void sheet_add_percent(struct sheet *sheet, double percent, bool with_sign);

/* Appends the rows and forgets them. The columns stay, and CSV has its header only once. */
void sheet_flush(struct sheet *sheet, struct buffer *out);
