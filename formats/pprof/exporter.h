/* A gzipped profile.proto for pprof, with mappings, inlined frames, lines and labels. */
#pragma once

#include "formats/exporter.h"

exporter_factory pprof_exporter_create;
