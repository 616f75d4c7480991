# The flame graph's script and style, as lists of bytes for flame.c.
GENERATED += $(addprefix $(BUILD)/formats/svg/,weights.js.inc page.js.inc controls.js.inc flame.css.inc)

$(BUILD)/formats/svg/%.inc: formats/svg/%
	@mkdir -p $(@D)
	$(call quiet,EMBED)od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@
