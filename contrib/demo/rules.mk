# `make demo`: the main job on a recording that needs neither perf nor the right to record.
# flame.svg, the README's picture, is a copy of what it draws.
.PHONY: demo
demo: export PATH := $(abspath $(BUILD))/bin:$(PATH)
demo: export TRACEPIPE_SYMFS := contrib/demo
demo: all
	trace-unwind contrib/demo/perf.data.zst | trace-symbolize -o $(BUILD)/demo.trace
	trace-flame --title wordcount --width 900 -o $(BUILD)/demo.svg $(BUILD)/demo.trace
	trace-report --top 10 $(BUILD)/demo.trace
	@echo 'Open $(BUILD)/demo.svg in a browser for the flame graph.'
