# Shell completions, with the names of the commands filled in.
TARGETS += $(BUILD)/completion/tracepipe.bash $(BUILD)/completion/_tracepipe
INSTALLED += $(COMMANDS:%=share/bash-completion/completions/%) share/zsh/site-functions/_tracepipe
GOALS = $(shell sed -n 's/^\t{ "\([a-z]*\)",.*/\1/p' cmd/tracepipe.c)

$(BUILD)/completion/%: contrib/completion/% $(COMMANDS:%=cmd/%.c)
	@mkdir -p $(@D)
	$(call quiet,SED)sed 's/@COMMANDS@/$(sort $(COMMANDS))/; s/@GOALS@/$(GOALS)/' $< >$@

$(DESTDIR)$(PREFIX)/share/bash-completion/completions/%: $(BUILD)/completion/tracepipe.bash FORCE
	install -D -m 644 $< $@

$(DESTDIR)$(PREFIX)/share/zsh/site-functions/%: $(BUILD)/completion/% FORCE
	install -D -m 644 $< $@
