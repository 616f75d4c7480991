# The flame graph's script and style, as lists of bytes for flame.c.
GENERATED += $(BUILD)/formats/svg/flame.js.inc $(BUILD)/formats/svg/flame.css.inc

$(BUILD)/formats/svg/%.inc: formats/svg/%
	@mkdir -p $(@D)
	$(call quiet,EMBED)od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@
