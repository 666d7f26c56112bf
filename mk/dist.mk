# The self-contained clients, in build/dist. docs/install.md describes them.
DIST := $(BUILD)/dist
DIST_WORK := $(abspath $(BUILD))/dist-work
DIST_PLATFORMS ?= linux-x86_64 linux-aarch64 windows-x86_64 macos-aarch64 macos-x86_64
ZIG ?= $(DIST_WORK)/zig/bin/zig
LICENSES := $(DIST)/kilnctl-licenses.txt
DIST_DEB := $(DIST)/kilnctl_$(VERSION)_amd64.deb
DIST_FILES = $(patsubst %windows-x86_64,%windows-x86_64.zip,$(DIST_PLATFORMS:%=$(DIST)/kilnctl-%)) \
	$(if $(filter linux-x86_64,$(DIST_PLATFORMS)),$(DIST_DEB))

# Where a kilnd in $(BUILD)/bin looks for them.
SERVED_CLIENTS := $(BUILD)/lib/kilnd/clients

.PHONY: dist test-dist test-dist-quickly FORCE

dist:
	@mk/install-packages.sh client deb dist
	@$(MAKE) $(IN_PARALLEL) $(DIST_FILES) $(LICENSES)
	@mkdir -p $(dir $(SERVED_CLIENTS)) && ln -sfn ../../dist $(SERVED_CLIENTS)
	@cd $(DIST) && wc -c kilnctl*

test-dist: dist
	@mk/install-packages.sh client build test $(if $(filter-out linux-x86_64,$(DIST_PLATFORMS)),emulate)
	@$(MAKE) $(IN_PARALLEL) all $(VENV)/ready
	KILN_DIST=$(abspath $(DIST)) KILN_PLATFORMS='$(DIST_PLATFORMS)' $(PYTHON) -m pytest tests/service/test_dist.py

# For CI. Each platform's libraries take minutes, so of Windows it only compiles our own code.
test-dist-quickly:
	@$(MAKE) --no-print-directory test-dist DIST_PLATFORMS=linux-x86_64
	@$(MAKE) $(IN_PARALLEL) $(DIST_WORK)/windows-x86_64/own-objects

$(DIST_WORK)/zig/bin/zig:
	@command -v micromamba >/dev/null || \
		{ echo "Please install micromamba, or set ZIG to the path of Zig 0.15." >&2; exit 1; }
	micromamba create --yes --quiet --prefix $(DIST_WORK)/zig -c conda-forge zig=0.15.2

$(DIST_WORK)/sources/ready: packaging/dist/sources.sh
	packaging/dist/sources.sh $(@D)
	@find $(@D) -type f -exec touch {} + && touch $@

build_platform = ZIG_GLOBAL_CACHE_DIR=$(DIST_WORK)/cache ZIG_LOCAL_CACHE_DIR=$(DIST_WORK)/cache \
	$(MAKE) --no-print-directory -sf packaging/dist/platform.mk PLATFORM=$* OUT=$(@D) ZIG=$(ZIG) \
	SOURCES=$(DIST_WORK)/sources CLIENT_SOURCES='$(KILNCTL_SOURCES) $(LIBRARY_SOURCES)' \
	CLIENT_FLAGS='$(LANGUAGE) $(WARNINGS) $(filter -Werror,$(CFLAGS))'

$(DIST_WORK)/%/kilnctl: $(ZIG) $(DIST_WORK)/sources/ready FORCE
	+@$(build_platform) program

$(DIST_WORK)/%/kilnctl.exe: $(ZIG) $(DIST_WORK)/sources/ready FORCE
	+@$(build_platform) program

$(DIST_WORK)/%/own-objects: $(ZIG) $(DIST_WORK)/sources/ready FORCE
	+@$(build_platform) own-objects

$(LICENSES): packaging/dist/licenses.sh LICENSE $(ZIG) $(DIST_WORK)/sources/ready
	@mkdir -p $(@D) && $< $(DIST_WORK)/sources $(ZIG) >$@

$(DIST)/kilnctl-%.zip: $(DIST_WORK)/%/kilnctl.exe $(LICENSES)
	@rm -f $@ && zip -q -9 -X --junk-paths $@ $^

$(DIST)/kilnctl-%: $(DIST_WORK)/%/kilnctl
	@install -D -m 755 $< $@

$(DIST_DEB): $(DIST)/kilnctl-linux-x86_64 $(LICENSES) $(BUILD)/man/kilnctl.1 packaging/dist/deb.sh
	+@packaging/dist/deb.sh $(BUILD) $(VERSION)
