/* speedscope's JSON: a profile for each thread and event, with the samples in time order. */
#pragma once

#include "formats/exporter.h"

exporter_factory speedscope_exporter_create;
