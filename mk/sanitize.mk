# The tests under sanitizers, and their coverage. Each has a build folder of its own.
SANITIZERS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -Werror
RACES := $(abspath $(BUILD))/races

COVERED := $(abspath $(BUILD))/coverage
SOURCE_FOLDERS := api base clients compilers contract server storage

.PHONY: sanitize sanitize-threads coverage

sanitize:
	@mk/install-packages.sh client build test
	@$(MAKE) $(IN_PARALLEL) BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZERS)' unit

# ThreadSanitizer cannot start in the sandbox, so the daemon is given the plain compiler.
sanitize-threads: all $(VENV)/ready
	@$(MAKE) $(IN_PARALLEL) BUILD=$(RACES) CFLAGS='-O1 -g -fsanitize=thread' programs
	@rm -rf $(RACES)/reports $(RACES)/mixed && mkdir $(RACES)/reports $(RACES)/mixed
	@cp $(BUILD)/lib/libkilnclient.so.1 $(RACES)/lib
	@cp $(RACES)/bin/kilnd $(BUILD)/bin/kiln $(BUILD)/bin/kilnctl $(RACES)/mixed
	for input in examples/hall.kmap examples/house.ron examples/yard \
		'tests/engine/keep.map --target=bsp2' 'tests/engine/arena --target=qfusion'; do \
		$(RACES)/bin/kiln build $$input -o $(RACES)/out --threads=4 --no-cache --previews \
			--quality=fast --bounces=1 >/dev/null || exit 1; \
	done
	TSAN_OPTIONS=log_path=$(RACES)/reports/race KILN_BIN=$(RACES)/mixed $(VENV)/bin/python \
		-m pytest -m "not slow" tests/service
	@! grep -r . $(RACES)/reports

# What runs in the sandbox cannot write its counts, so only `kiln` on the command line counts.
coverage: $(VENV)/ready cluster-servers
	@mk/install-packages.sh coverage
	@mkdir -p $(COVERED) && find $(COVERED) -name '*.gcda' -delete && rm -rf $(COVERED)/page
	@$(MAKE) --no-print-directory BUILD=$(COVERED) VENV=$(VENV) WEED=$(WEED) \
		CFLAGS='-O1 --coverage' PAGE_COVERAGE=$(COVERED)/page test test-cluster test-web
	gcovr --root . --gcov-ignore-parse-errors --json $(COVERED)/lines.json $(COVERED)
	@status=0; for folder in $(SOURCE_FOLDERS); do \
		printf '%-10s' $$folder; \
		gcovr --add-tracefile $(COVERED)/lines.json --filter $$folder/ --fail-under-line 85 \
			--output $(COVERED)/$$folder.txt || status=1; \
		grep ^TOTAL $(COVERED)/$$folder.txt; \
	done; exit $$status
