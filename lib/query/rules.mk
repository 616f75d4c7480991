# The SQL of trace-query, as lists of bytes for question.c and engine.c.
GENERATED += $(patsubst %,$(BUILD)/%.inc,$(wildcard lib/query/sql/*.sql))

$(BUILD)/lib/query/sql/%.inc: lib/query/sql/%
	@mkdir -p $(@D)
	$(call quiet,EMBED){ od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g'; echo 0; } >$@
