# kilnctl and libkilnclient, which need no compiler or service code.
CLIENT_PACKAGES := libcurl jansson libzstd libsodium
CLIENT_CFLAGS = $(shell pkg-config --cflags $(CLIENT_PACKAGES))
CLIENT_LIBS = $(shell pkg-config --libs $(CLIENT_PACKAGES)) -lm

LIBRARY_SOURCES := $(call sources,clients/c/library) \
	$(addprefix base/,arena.c bytes.c error.c folder.c index_table.c text.c) \
	$(addprefix contract/,assets.c codes.c difference.c event.c file_names.c games.c graph.c key_scan.c \
	options.c outputs.c paks.c policy.c prefabs.c project.c search.c)
KILNCTL_SOURCES := $(wildcard clients/c/kilnctl/*.c) \
	$(addprefix contract/,console.c event_text.c flags.c flags_help.c)

pic = $(patsubst %.c,$(BUILD)/pic/%.o,$(1))
LIBRARY_OBJECTS := $(call pic,$(LIBRARY_SOURCES) clients/c/system/posix.c)

ifeq ($(shell uname),Darwin)
LIBRARY := $(BUILD)/lib/libkilnclient.1.dylib
LIBRARY_FLAGS := -dynamiclib -Wl,-exported_symbol,'_kiln_*'
else
LIBRARY := $(BUILD)/lib/libkilnclient.so.1
LIBRARY_FLAGS := -shared -Wl,-soname,libkilnclient.so.1 \
	-Wl,--version-script=clients/c/library/exports.map
endif

.PHONY: client
client: $(BUILD)/bin/kilnctl $(LIBRARY)

$(BUILD)/pic/%.o: %.c
	@mkdir -p $(@D) && echo "cc $<" && $(CC) $(ALL_CFLAGS) $(CLIENT_CFLAGS) -fPIC -c $< -o $@

$(LIBRARY): $(LIBRARY_OBJECTS)
	@mkdir -p $(@D) && $(CC) $(ALL_LDFLAGS) $(LIBRARY_FLAGS) $^ $(CLIENT_LIBS) -o $@

# With the library's code inside, so that it is one file to copy.
$(BUILD)/bin/kilnctl: $(call pic,$(KILNCTL_SOURCES)) $(LIBRARY_OBJECTS)
	@mkdir -p $(@D) && $(CC) $(ALL_LDFLAGS) $^ $(CLIENT_LIBS) -o $@
