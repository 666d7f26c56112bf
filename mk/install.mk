# Installing, and the Debian package.
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
ROOT = $(DESTDIR)$(PREFIX)
NAMES := kiln kilnd kilnctl

.PHONY: install install-kilnctl install-client deb

$(BUILD)/man/%.1: $(BUILD)/bin/% packaging/man-page.sh
	@mkdir -p $(@D) && packaging/man-page.sh $< $(VERSION) >$@

define install_program
	install -d $(ROOT)/bin $(ROOT)/share/man/man1 $(ROOT)/share/bash-completion/completions \
		$(ROOT)/share/zsh/site-functions
	install -m 755 $(BUILD)/bin/$(1) $(ROOT)/bin/
	install -m 644 $(BUILD)/man/$(1).1 $(ROOT)/share/man/man1/
	install -m 644 packaging/completion.bash $(ROOT)/share/bash-completion/completions/$(1)
	install -m 644 packaging/completion.zsh $(ROOT)/share/zsh/site-functions/_$(1)
endef

install-kilnctl: $(BUILD)/man/kilnctl.1
	$(call install_program,kilnctl)

install-client: client install-kilnctl
	install -d $(ROOT)/include $(DESTDIR)$(LIBDIR)/pkgconfig
	install -m 644 clients/c/kilnclient.h $(ROOT)/include/
	install -m 644 $(LIBRARY) $(DESTDIR)$(LIBDIR)/
	ln -sf $(notdir $(LIBRARY)) $(DESTDIR)$(LIBDIR)/$(subst .1,,$(notdir $(LIBRARY)))
	sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' \
		packaging/kilnclient.pc.in >$(DESTDIR)$(LIBDIR)/pkgconfig/kilnclient.pc

install: all install-client $(BUILD)/man/kiln.1 $(BUILD)/man/kilnd.1
	$(call install_program,kiln)
	$(call install_program,kilnd)
	install -d $(ROOT)/share/doc/kilnd/examples
	for file in $$(cd docs && find . -type f); do \
		install -D -m 644 docs/$$file $(ROOT)/share/doc/kilnd/$$file; done
	install -m 644 examples/*.kmap $(ROOT)/share/doc/kilnd/examples/
	if [ -d $(SERVED_CLIENTS) ]; then rm -rf $(ROOT)/lib/kilnd/clients && \
		install -D -m 644 -t $(ROOT)/lib/kilnd/clients $(SERVED_CLIENTS)/kilnctl*; fi
	[ -n "$(DESTDIR)" ] || [ "$$(id -u)" != 0 ] || ldconfig

deb:
	@mk/install-packages.sh client build web deb
	@$(MAKE) $(IN_PARALLEL) all
	packaging/deb.sh $(BUILD) $(VERSION)
