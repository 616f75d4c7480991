# The scripts, units and make rules that users copy or run, in PREFIX/share/tracepipe.
SHARED_FILES := $(wildcard $(addprefix contrib/,cron/* fleet/* make/* service/*))
INSTALLED += $(SHARED_FILES:contrib/%=share/tracepipe/%)

$(DESTDIR)$(PREFIX)/share/tracepipe/%: contrib/% FORCE
	install -D -m $$(test -x $< && echo 755 || echo 644) $< $@
