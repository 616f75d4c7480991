# `make dist` gives a source tarball, and `make deb` a Debian package, both in build/.
.PHONY: dist deb

DIST_FILES := GNUmakefile README.md CONTRIBUTING.md LICENSE arch cmd contrib filters formats lib man tests \
	.ci .clang-format .clang-tidy .gitignore .shellcheckrc

dist:
	@mkdir -p $(BUILD)
	tar --sort=name --owner=0 --group=0 --numeric-owner --transform='s,^,tracepipe-$(VERSION)/,S' \
		-czf $(BUILD)/tracepipe-$(VERSION).tar.gz $(DIST_FILES)

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(abspath $(BUILD))/deb/debian/tracepipe PREFIX=/usr
	contrib/debian/build-package $(BUILD) $(VERSION)

# Our licence, and the notice of what we link statically, go wherever the commands do.
INSTALLED += share/doc/tracepipe/copyright

$(DESTDIR)$(PREFIX)/share/doc/tracepipe/copyright: LICENSE $(if $(filter libiberty,$(FOUND)),contrib/debian/libiberty.notice) FORCE
	cat $(filter-out FORCE,$^) | install -D -m 644 /dev/stdin $@
