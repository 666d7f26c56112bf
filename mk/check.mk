# The demo, the tests, the linters and the benchmarks. Those that a newcomer runs first install
# what they lack, and only then build.
VENV ?= $(BUILD)/venv
PYTHON := KILN_BIN=$(abspath $(BUILD)/bin) $(VENV)/bin/python
CORES := $(shell getconf _NPROCESSORS_ONLN)
IN_PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(CORES))
MARKERS ?= not slow

C_FOLDERS := $(wildcard api base clients compilers contract packaging server storage tests)
C_FILES = $(shell find $(C_FOLDERS) -name '*.[ch]' | sort)
TIDY_FILES = $(filter-out %/windows.c,$(filter %.c,$(C_FILES)))
TYPED_PYTHON = $(shell find examples tests/bench tests/conform tests/engine tests/fuzz tests/guest -name '*.py' ! -name 'test_*' 2>/dev/null)
SCRIPTS = .ci/run $(wildcard mk/*.sh packaging/*.sh packaging/dist/*.sh examples/*.sh packaging/*.bash) \
	packaging/debian/postinst packaging/debian/prerm

.PHONY: demo test soak unit unit-programs lint lint-format lint-includes lint-tidy lint-scripts format bench \
	check-engine test-guest

demo:
	@mk/install-packages.sh client build
	@mk/install-packages.sh web || echo "The daemon will serve a plain page."
	@$(MAKE) $(IN_PARALLEL) all
	@examples/demo.sh $(BUILD)

test:
	@mk/install-packages.sh client build test
	@$(MAKE) $(IN_PARALLEL) all unit-programs $(VENV)/ready
	@$(MAKE) --no-print-directory unit
	$(PYTHON) -m pytest -m "$(MARKERS)"

soak:
	@mk/install-packages.sh client build test
	@$(MAKE) $(IN_PARALLEL) all $(VENV)/ready
	SOAK=1 $(PYTHON) -m pytest --capture=tee-sys --quiet tests/soak \
		tests/service/test_sandbox.py tests/service/test_access.py tests/service/test_downloads.py

unit-programs: $(UNIT_TESTS)

unit: $(UNIT_TESTS)
	@status=0; for test in $^; do $$test || status=1; done; exit $$status

$(VENV)/ready: $(wildcard tests/requirements.txt tests/*/requirements.txt)
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet $(addprefix -r ,$^)
	@touch $@

lint:
	@mk/install-packages.sh client build test web lint
	@$(MAKE) $(IN_PARALLEL) --keep-going lint-format lint-includes lint-scripts lint-web lint-tidy

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-includes:
	@mk/check-includes.sh
	@mk/check-keys.sh

lint-scripts: $(VENV)/ready
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy $(TYPED_PYTHON)
	shellcheck -x $(SCRIPTS)

# A file is checked again only when it, a header that it reads or the rules have changed.
lint-tidy: $(patsubst %.c,$(BUILD)/obj/%.tidy,$(TIDY_FILES))

$(BUILD)/obj/%.tidy: %.c .clang-tidy
	@mkdir -p $(@D) && $(CC) $(LANGUAGE) -Iclients/c -MM -MP -MT $@ -MF $@.d $<
	@clang-tidy --quiet $< -- $(LANGUAGE) -Iclients/c -fno-caret-diagnostics && touch $@

format: $(VENV)/ready format-web
	@clang-format -i $(C_FILES)
	$(VENV)/bin/ruff format .

bench:
	@mk/install-packages.sh client build test bench
	@$(MAKE) $(IN_PARALLEL) all $(BUILD)/tests/bench/ray_rate $(VENV)/ready
	@$(PYTHON) -m tests.bench --bin $(BUILD)/bin $(if $(MAPS),--maps '$(MAPS)') \
		$(if $(PEER),--peer '$(PEER)') $(if $(JUDGE),--judge '$(JUDGE)') \
		$(if $(SECTIONS),--sections '$(SECTIONS)') $(if $(ONLY),--only '$(ONLY)') \
		$(if $(CONVERGED),--converged '$(CONVERGED)') $(if $(CHART),--chart '$(CHART)') \
		$(if $(SDHLT),--sdhlt '$(SDHLT)') $(if $(AWKWARD),--awkward '$(AWKWARD)') \
		$(if $(EARLIER),--earlier '$(EARLIER)') \
		$(if $(ENGINE),--engine '$(ENGINE)') $(if $(THREADS),--threads $(THREADS))

check-engine: all
	@mk/install-packages.sh engine
	KILN_BIN=$(abspath $(BUILD)/bin) python3 -m tests.engine

# Debian's kernel is unpacked and not installed, which would change how this machine boots.
GUEST_KERNEL ?= $(BUILD)/guest/vmlinuz

$(BUILD)/guest/vmlinuz:
	mkdir -p $(@D) && cd $(@D) && rm -f ./*.deb && \
	apt-get download "$$(apt-cache depends linux-image-cloud-amd64 | sed -n 's/^ *Depends: //p')" && \
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO --wildcards './boot/vmlinuz-*' >$(@F) && rm ./*.deb

test-guest:
	@mk/install-packages.sh client build test guest
	@$(MAKE) $(IN_PARALLEL) all $(VENV)/ready $(GUEST_KERNEL)
	GUEST_KERNEL=$(abspath $(GUEST_KERNEL)) $(PYTHON) -m pytest tests/guest
