/* What every format of trace-export offers. */
#pragma once

#include "lib/base/sink.h"
#include "lib/profile/archive.h"

struct exporter {
	/* Takes each record of the archive's live model. */
	void (*add)(struct exporter *exporter, const struct record *record);

	/* Writes the file. It is called only if the input was whole. */
	struct error *(*finish)(struct exporter *exporter, struct sink *sink);
	void (*destroy)(struct exporter *exporter);
};

/* The archive must outlive the exporter. */
typedef struct error *exporter_factory(struct archive *archive, struct exporter **exporter);
