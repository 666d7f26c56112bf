# The tests under sanitizers, and their coverage. Each has a build folder of its own.
SANITIZERS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -Werror
RACES := $(abspath $(BUILD))/races

.PHONY: sanitize sanitize-threads

sanitize:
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
