# Our levels beside those of the compilers that maps were written for; see docs/conformance.md.
.PHONY: conform

conform:
	$(if $(and $(MAPS),$(PEER)),,$(error Name the sources and the peer: make conform MAPS=DIR PEER=DIR))
	@mk/install-packages.sh client build test
	@$(MAKE) $(IN_PARALLEL) programs $(VENV)/ready
	@$(PYTHON) -m tests.conform --bin $(BUILD)/bin --maps '$(MAPS)' --peer '$(PEER)' \
		--out '$(or $(OUT),$(BUILD)/conform)' $(if $(CACHE),--cache '$(CACHE)') \
		$(if $(ONLY),--only '$(ONLY)') $(if $(AGAIN),--again '$(AGAIN)') \
		$(if $(PATIENCE),--patience '$(PATIENCE)') $(if $(TIMEOUT),--timeout '$(TIMEOUT)') \
		$(if $(DIALECT),--dialect '$(DIALECT)') $(if $(SELF_CHECK),--self-check)
