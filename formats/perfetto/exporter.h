/* A Perfetto trace: threads with their samples, system calls, probe hits, spans and calls. */
#pragma once

#include "formats/exporter.h"

exporter_factory perfetto_exporter_create;
