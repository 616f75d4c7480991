# Fuzz targets. `make check` runs each on its seeds and on fixed mutations of them.
# `make fuzz [FUZZ='stream perf'] [FUZZ_SECONDS=600]` runs them under libFuzzer, ASan and UBSan;
# what it finds lands in build/fuzz/findings/, and belongs among the seeds once it is fixed.
FUZZ_SOURCES := $(call chosen,$(wildcard tests/fuzz/*.c))
FUZZ ?= $(FUZZ_SOURCES:tests/fuzz/%.c=%)
FUZZ_SECONDS ?= 600

test-programs: $(FUZZ_SOURCES:%.c=$(BUILD)/%)

$(FUZZ_SOURCES:%.c=$(BUILD)/%): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/tests/fuzz/driver/mutate.o $(LIBRARY)
	$(link)

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.o $(LIBRARY)
	$(link) -fsanitize=fuzzer

.PHONY: fuzz
fuzz:
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang SANITIZE=1 CFLAGS='-g -fsanitize=fuzzer-no-link' $(FUZZ:%=fuzz-%)

fuzz-%: $(BUILD)/fuzzers/% FORCE
	@mkdir -p $(BUILD)/corpus/$* $(BUILD)/findings
	@$< -max_total_time=$(FUZZ_SECONDS) -timeout=20 -artifact_prefix=$(BUILD)/findings/$*- \
		$(BUILD)/corpus/$* tests/fuzz/seeds/$(basename $*) >$(BUILD)/$*.log 2>&1 || \
		{ tail -n 40 $(BUILD)/$*.log; false; }
	@echo "$*: $$(tail -n 1 $(BUILD)/$*.log)"
