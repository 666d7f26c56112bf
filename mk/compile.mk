# kiln, kilnd and the unit tests. A source file joins the build by lying in its folder.
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 \
	-Wno-format-nonliteral -Wno-missing-field-initializers
# Fused multiply-add would make geometry depend on the CPU.
LANGUAGE := -std=c11 -D_GNU_SOURCE -I. -ffp-contract=off -fno-math-errno
ALL_CFLAGS = $(LANGUAGE) -pthread $(WARNINGS) -MMD -MP $(CPPFLAGS) $(CFLAGS)
ALL_LDFLAGS = $(CFLAGS) -pthread $(LDFLAGS)

# Asked only when linking, so that `make client` needs none of them. libarchive,
# libsndfile and Assimp are loaded at run time.
COMPILER_LIBS = $(shell pkg-config --libs jansson zlib libjpeg libpng libwebp minizip) -ldl -lm
SERVICE_LIBS = $(shell pkg-config --libs jansson libmicrohttpd sqlite3 libzstd libsodium \
	gnutls libcrypto libcurl libseccomp libpq expat zlib) -lm

sources = $(filter-out %/main.c,$(shell find $(wildcard $(1)) /dev/null -name '*.c' | sort))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(call sources,$(1)))

BASE := $(BUILD)/lib/libbase.a
COMPILERS := $(BUILD)/lib/libcompilers.a
SERVICE := $(BUILD)/lib/libservice.a
TEST_SUPPORT := $(BUILD)/lib/libtestsupport.a
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(shell find tests/unit -name 'test_*.c' | sort))

.PHONY: programs
programs: $(BUILD)/bin/kiln $(if $(wildcard server/main.c),$(BUILD)/bin/kilnd)

$(BASE): $(call objects,base contract)
$(COMPILERS): $(call objects,compilers)
$(SERVICE): $(call objects,storage server api)
$(TEST_SUPPORT): $(call objects,tests/unit/support)

# Lets a loop over lanes that chooses between two values become vectors. No result changes.
$(BUILD)/obj/compilers/radiance/%.o: LANGUAGE += -fno-trapping-math

$(BUILD)/obj/storage/postgres% $(BUILD)/obj/tests/unit/support/storage.%: LANGUAGE += \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags libpq))

# -MMD does not see .incbin.
$(BUILD)/obj/api/embedded.o: api/openapi.json

$(BUILD)/lib/%.a:
	@mkdir -p $(@D) && rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D) && echo "cc $<" && $(CC) $(ALL_CFLAGS) -c $< -o $@

LINK = mkdir -p $(@D) && $(CC) $(ALL_LDFLAGS) -Wl,--as-needed $^ -o $@

$(BUILD)/bin/kiln: $(BUILD)/obj/compilers/cli/main.o $(COMPILERS) $(BASE)
	@$(LINK) $(COMPILER_LIBS)

$(BUILD)/bin/kilnd: $(BUILD)/obj/server/main.o $(SERVICE) $(BASE)
	@$(LINK) $(SERVICE_LIBS)

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(TEST_SUPPORT) $(COMPILERS) $(SERVICE) $(BASE)
	@$(LINK) -lcmocka $(COMPILER_LIBS) $(SERVICE_LIBS)
