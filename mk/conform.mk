# Our levels beside those of the compilers that maps were written for; see docs/conformance.md.
.PHONY: conform test-released

conform:
	$(if $(and $(MAPS),$(PEER)),,$(error Name the sources and the peer: make conform MAPS=DIR PEER=DIR))
	@mk/install-packages.sh client build test
	@$(MAKE) $(IN_PARALLEL) programs $(VENV)/ready
	@$(PYTHON) -m tests.conform --bin $(BUILD)/bin --maps '$(MAPS)' --peer '$(PEER)' \
		--out '$(or $(OUT),$(BUILD)/conform)' $(if $(CACHE),--cache '$(CACHE)') \
		$(if $(ONLY),--only '$(ONLY)') $(if $(AGAIN),--again '$(AGAIN)') \
		$(if $(PATIENCE),--patience '$(PATIENCE)') $(if $(TIMEOUT),--timeout '$(TIMEOUT)') \
		$(if $(DIALECT),--dialect '$(DIALECT)') $(if $(SELF_CHECK),--self-check)

# Debian's packages are unpacked and not installed, since they would bring the whole game.
OPENARENA ?= $(BUILD)/openarena/usr/share/games/openarena/baseoa

$(BUILD)/openarena/usr/share/games/openarena/baseoa:
	rm -rf $(BUILD)/openarena && mkdir -p $(BUILD)/openarena/unpacked && cd $(BUILD)/openarena && \
	apt-get download $(addprefix openarena-,oacmp1 data 081-textures 081-misc 085-data 088-data) && \
	for package in ./*.deb; do dpkg-deb -x "$$package" unpacked || exit; done && \
	mv unpacked/usr . && rm -r unpacked ./*.deb

test-released:
	@mk/install-packages.sh client build test
	@$(MAKE) $(IN_PARALLEL) programs $(VENV)/ready $(OPENARENA)
	OPENARENA=$(abspath $(OPENARENA)) $(PYTHON) -m pytest tests/conform/test_released.py
