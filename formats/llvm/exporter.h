/* LLVM's text sample profile, for clang -fprofile-sample-use and rustc. */
#pragma once

#include "formats/exporter.h"

exporter_factory llvm_exporter_create;
