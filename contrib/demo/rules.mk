# `make demo`: the main job on a recording that needs neither perf nor the right to record.
.PHONY: demo
demo: export PATH := $(abspath $(BUILD))/bin:$(PATH)
demo: export TRACEPIPE_SYMFS := contrib/demo
demo: all
	trace-unwind contrib/demo/perf.data.zst | trace-symbolize | trace-fold -o $(BUILD)/demo.folded
	@awk '{ print $$NF, $$0 }' $(BUILD)/demo.folded | sort -rn | sed -n '1,5s/^[0-9]* //p'
