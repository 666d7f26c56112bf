# The page at /, which is built into the daemon. Without npm, or with WEB=no, a plain page says so.
WEB ?= $(if $(shell command -v npm),yes,no)
NODE_MODULES := node_modules/.package-lock.json
NODE_BIN := node_modules/.bin
WEB_SOURCES := $(shell find clients/web -type f) examples/hall.kmap examples/house.ron
WEB_FOLDERS := clients/web tests/web eslint.config.js

.PHONY: lint-web format-web test-web

$(NODE_MODULES): package-lock.json
	@echo "npm ci" && npm ci --silent --no-audit --no-fund \
		|| { echo "npm could not install the page's packages; WEB=no builds without them"; exit 1; }
	@touch $@

# Its name changes with WEB, so that the page does too.
$(BUILD)/web.$(WEB):
	@mkdir -p $(@D) && rm -f $(BUILD)/web.* && touch $@

$(BUILD)/page_files.c: mk/embed-page.sh $(WEB_SOURCES) $(BUILD)/web.$(WEB) \
	$(if $(filter yes,$(WEB)),$(NODE_MODULES))
ifeq ($(WEB),yes)
	@echo "bundle clients/web" && node clients/web/bundle.js $(BUILD)/web
else
	@rm -rf $(BUILD)/web && cp -r clients/web/plain $(BUILD)/web
endif
	@mk/embed-page.sh $(BUILD)/web >$@

$(SERVICE): $(BUILD)/obj/$(BUILD)/page_files.o

lint-web: $(NODE_MODULES)
	$(NODE_BIN)/prettier --check --log-level warn $(WEB_FOLDERS)
	$(NODE_BIN)/eslint $(WEB_FOLDERS)
	$(NODE_BIN)/tsc --checkJs --project clients/web

format-web: $(NODE_MODULES)
	$(NODE_BIN)/prettier --write --log-level warn $(WEB_FOLDERS)

test-web:
	@mk/install-packages.sh client build test web slow
	@$(MAKE) $(IN_PARALLEL) programs
	KILN_BIN=$(abspath $(BUILD)/bin) $(NODE_BIN)/playwright test --config tests/web
