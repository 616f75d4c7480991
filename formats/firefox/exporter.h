/* The processed format of the Firefox Profiler. */
#pragma once

#include "formats/exporter.h"

exporter_factory firefox_exporter_create;
