# A source file joins the build by lying in its folder.
BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 \
	-Wno-format-nonliteral -Wno-missing-field-initializers
# Fused multiply-add would make geometry depend on the CPU.
ALL_CFLAGS := -std=c11 -D_GNU_SOURCE -I. -pthread -ffp-contract=off -fno-math-errno $(WARNINGS) \
	-MMD -MP $(CFLAGS)
ALL_LDFLAGS := -pthread -Wl,--as-needed $(LDFLAGS)

sources = $(filter-out %/main.c,$(shell find $(wildcard $(1)) /dev/null -name '*.c' | sort))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(call sources,$(1)))

BASE := $(BUILD)/lib/libbase.a
COMPILERS := $(BUILD)/lib/libcompilers.a
SERVICE := $(BUILD)/lib/libservice.a
COMPILER_LIBS := $(shell pkg-config --libs jansson zlib libpng) -ldl -lm
SERVICE_LIBS := $(shell pkg-config --libs jansson libmicrohttpd sqlite3 libzstd libsodium \
	libcrypto libcurl libseccomp) -lm

PROGRAMS := $(if $(wildcard compilers/cli/main.c),$(BUILD)/bin/kiln) \
	$(if $(wildcard server/main.c),$(BUILD)/bin/kilnd)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(shell find tests/unit -name 'test_*.c' | sort))
TEST_SUPPORT := $(BUILD)/lib/libtestsupport.a

.PHONY: all unit clean
.SECONDARY:
all: $(PROGRAMS)

$(BASE): $(call objects,base)
$(COMPILERS): $(call objects,compilers)
$(SERVICE): $(call objects,storage server api)
$(TEST_SUPPORT): $(call objects,tests/unit/support)

$(BUILD)/obj/api/embedded.o: api/openapi.json api/index.html

$(BUILD)/lib/%.a:
	@mkdir -p $(@D) && rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D) && echo "cc $<" && $(CC) $(ALL_CFLAGS) -c $< -o $@

$(BUILD)/bin/kiln: $(BUILD)/obj/compilers/cli/main.o $(COMPILERS) $(BASE)
	@mkdir -p $(@D) && $(CC) $(CFLAGS) $(ALL_LDFLAGS) $^ $(COMPILER_LIBS) -o $@ \
		-no-pie -Wl,--unresolved-symbols=ignore-in-object-files

$(BUILD)/bin/kilnd: $(BUILD)/obj/server/main.o $(SERVICE) $(BASE)
	@mkdir -p $(@D) && $(CC) $(CFLAGS) $(ALL_LDFLAGS) $^ $(SERVICE_LIBS) -o $@

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(TEST_SUPPORT) $(COMPILERS) $(SERVICE) $(BASE)
	@mkdir -p $(@D) && $(CC) $(CFLAGS) $(ALL_LDFLAGS) $^ -lcmocka $(COMPILER_LIBS) $(SERVICE_LIBS) -o $@

unit: $(UNIT_TESTS)
	@set -e; for test in $^; do $$test; done

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
