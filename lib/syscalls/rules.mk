# The tables of system calls become C initializers.
GENERATED += $(patsubst %.tbl,$(BUILD)/%.inc,$(wildcard arch/*/syscalls.tbl) lib/syscalls/signatures.tbl)

$(BUILD)/arch/%/syscalls.inc: arch/%/syscalls.tbl
	@mkdir -p $(@D)
	$(call quiet,TABLE)awk '/^[0-9]/ { printf "[%d] = \"%s\",\n", $$1, $$2 }' $< >$@

$(BUILD)/lib/syscalls/signatures.inc: lib/syscalls/signatures.tbl lib/syscalls/signatures.awk
	@mkdir -p $(@D)
	$(call quiet,TABLE)LC_ALL=C sort $< | awk -f lib/syscalls/signatures.awk >$@
