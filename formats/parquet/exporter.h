/* Samples as one Parquet table, for engines such as DuckDB and Spark: tracepipe-parquet(5). */
#pragma once

#include "formats/exporter.h"

exporter_factory parquet_exporter_create;
