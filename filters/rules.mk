# The dlfilter plugins, and their header. Commands look for plugins relative to themselves, so the
# build tree has the layout of an installation.
PLUGIN_FOLDER := lib/tracepipe/dlfilters
PLUGINS := $(patsubst filters/%.c,$(PLUGIN_FOLDER)/%.so,$(wildcard filters/*.c))

TARGETS += $(PLUGINS:%=$(BUILD)/%)
INSTALLED += $(PLUGINS) include/tracepipe/perf_dlfilter.h

# Without sanitizers, whose run-time library perf lacks.
$(BUILD)/$(PLUGIN_FOLDER)/%.so: filters/%.c $(wildcard filters/*.h) $(BUILD)/config
	@mkdir -p $(@D)
	$(call quiet,PLUGIN)$(CC) $(CPPFLAGS) -std=gnu11 $(WARNINGS) $(CFLAGS) -shared -fPIC $(LDFLAGS) $< -o $@

$(DESTDIR)$(PREFIX)/$(PLUGIN_FOLDER)/%.so: $(BUILD)/$(PLUGIN_FOLDER)/%.so FORCE
	install -D -m 644 $< $@

$(DESTDIR)$(PREFIX)/include/tracepipe/%.h: filters/%.h FORCE
	install -D -m 644 $< $@
