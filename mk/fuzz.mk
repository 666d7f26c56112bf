# libFuzzer on our parsers; docs/contributing.md has the method.
SECONDS ?= 600
# clang takes the end of an empty list, NULL + 0, for an overflow. `make sanitize` keeps that check.
FUZZ_FLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all \
	-fno-sanitize=pointer-overflow -DADDRESS_SANITIZER
FUZZ_OBJECTS := $(call objects,tests/fuzz) $(BUILD)/obj/clients/c/library/signature.o

# The local cache hashes the whole program for each build, which instrumented would be most of a run.
ifneq ($(findstring fuzzer,$(CFLAGS)),)
$(addprefix $(BUILD)/obj/compilers/pipeline/build/,cache.o libraries.o): override CFLAGS := -O2
endif

.PHONY: fuzz
fuzz:
	@mk/install-packages.sh client build fuzz
	@$(MAKE) $(IN_PARALLEL) $(BUILD)/bin/kiln
	@$(MAKE) $(IN_PARALLEL) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_FLAGS)' $(BUILD)/fuzz/fuzzer
	python3 -m tests.fuzz --kiln $(BUILD)/bin/kiln --folder $(BUILD)/fuzz --seconds $(SECONDS) \
		$(TARGETS)

$(BUILD)/fuzzer: $(BUILD)/obj/tests/fuzz/main.o $(FUZZ_OBJECTS) $(COMPILERS) $(SERVICE) $(BASE)
	@$(LINK) -fsanitize=fuzzer $(COMPILER_LIBS) $(SERVICE_LIBS)

$(BUILD)/tests/unit/test_findings: $(BUILD)/obj/tests/unit/test_findings.o $(FUZZ_OBJECTS) \
		$(COMPILERS) $(SERVICE) $(BASE)
	@$(LINK) -lcmocka $(COMPILER_LIBS) $(SERVICE_LIBS)
