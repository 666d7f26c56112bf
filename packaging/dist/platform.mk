# One platform's self-contained kilnctl, as OUT/kilnctl. mk/dist.mk runs this for each PLATFORM, and
# gives it ZIG, the folder of the libraries' SOURCES, and kilnctl's own CLIENT_SOURCES and CLIENT_FLAGS.
#
# Zig is the C compiler, because it brings every platform's C library along: musl, MinGW's on the
# Universal C Runtime, and the stubs of macOS.
SYSTEM := $(firstword $(subst -, ,$(PLATFORM)))
CPU := $(lastword $(subst -, ,$(PLATFORM)))

TRIPLE_linux := $(CPU)-linux-musl
TRIPLE_windows := $(CPU)-windows-gnu
TRIPLE_macos := $(CPU)-macos.11.0
CMAKE_linux := Linux
CMAKE_windows := Windows
CMAKE_macos := Darwin

# Windows has TLS of its own, and keeps both that and its certificates up to date.
ifeq ($(SYSTEM),windows)
PROGRAM := $(OUT)/kilnctl.exe
SYSTEM_FILES := clients/c/system/windows.c
RESOURCES := clients/c/system/windows.manifest
SYSTEM_LIBS := -lws2_32 -liphlpapi -lbcrypt -lcrypt32 -lsecur32 -ladvapi32
CURL_TLS := -DCURL_USE_SCHANNEL=ON
else
PROGRAM := $(OUT)/kilnctl
SYSTEM_FILES := clients/c/system/posix.c packaging/dist/mbedtls_entropy.c
TLS_LIBRARY := $(OUT)/libmbedtls.a
TLS_FLAGS := -I$(SOURCES)/mbedtls/include -I$(abspath packaging/dist) \
	-DMBEDTLS_USER_CONFIG_FILE=\"mbedtls_changes.h\"
CURL_TLS := -DCURL_USE_MBEDTLS=ON -DMBEDTLS_INCLUDE_DIR=$(SOURCES)/mbedtls/include \
	$(foreach part,TLS X509 CRYPTO,-DMBED$(part)_LIBRARY=$(TLS_LIBRARY)) \
	-DCURL_CA_BUNDLE=none -DCURL_CA_PATH=none
endif

TARGET_CC := $(ZIG) cc -target $(TRIPLE_$(SYSTEM))
LEAN := -g0 -ffunction-sections -fdata-sections
INCLUDES := $(addprefix -isystem ,$(OUT)/include $(SOURCES)/curl/include $(SOURCES)/jansson/src \
	$(SOURCES)/libsodium/src/libsodium/include $(SOURCES)/libzstd/lib) -DCURL_STATICLIB -DSODIUM_STATIC
HEADERS := $(OUT)/include/jansson_config.h $(OUT)/include/sodium/version.h

.PHONY: program own-objects
.DELETE_ON_ERROR:
program: $(PROGRAM)

# Four of the libraries are plain lists of C files. What hashes or packs a map is built for speed, and
# the rest for size.
objects = $(patsubst $(SOURCES)/%.c,$(OUT)/%.o,$(shell find $(addprefix $(SOURCES)/,$(1)) -name '*.c' | sort))

$(OUT)/libjansson.a: $(call objects,jansson/src)
$(call objects,jansson/src): $(OUT)/include/jansson_private_config.h
$(OUT)/jansson/%.o: FLAGS := -Os -DHAVE_CONFIG_H

$(OUT)/libsodium.a: $(call objects,libsodium/src/libsodium)
$(OUT)/libsodium/%.o: FLAGS := -O2 -fno-strict-aliasing -fno-strict-overflow -DCONFIGURED \
	-DNATIVE_LITTLE_ENDIAN -DHAVE_TI_MODE -DHAVE_ATOMIC_OPS -I$(OUT)/include/sodium \
	-I$(SOURCES)/libsodium/src/libsodium/include/sodium $(if $(filter linux,$(SYSTEM)),-D_GNU_SOURCE)

$(OUT)/libzstd.a: $(call objects,$(addprefix libzstd/lib/,common compress decompress))
$(OUT)/libzstd/%.o: FLAGS := -O2 -DZSTD_DISABLE_ASM -DDYNAMIC_BMI2=0 -DZSTD_TRACE=0

$(OUT)/libmbedtls.a: $(call objects,mbedtls/library)
$(call objects,mbedtls/library): packaging/dist/mbedtls_changes.h
$(OUT)/mbedtls/%.o: FLAGS := -Os $(TLS_FLAGS)

$(OUT)/%.o: $(SOURCES)/%.c $(HEADERS)
	@mkdir -p $(@D) && $(TARGET_CC) $(LEAN) -w $(INCLUDES) $(FLAGS) -c $< -o $@

$(OUT)/%.a:
	@echo "ar $@" && rm -f $@ && $(ZIG) ar rcs $@ $^

$(OUT)/include/jansson_config.h: $(SOURCES)/jansson/src/jansson_config.h.in
	@mkdir -p $(@D) && sed 's/@json_inline@/inline/; s/@json_have_[a-z_]*@/1/' $< >$@

$(OUT)/include/jansson_private_config.h:
	@mkdir -p $(@D) && printf '#define %s 1\n' USE_URANDOM USE_WINDOWS_CRYPTOAPI \
		$(addprefix HAVE_,STDINT_H UNISTD_H FCNTL_H OPEN CLOSE READ ATOMIC_BUILTINS) >$@
	@echo '#define INITIAL_HASHTABLE_ORDER 3' >>$@

$(OUT)/include/sodium/version.h: $(SOURCES)/libsodium/builds/msvc/version.h
	@mkdir -p $(@D) && sed 's|"export.h"|<sodium/export.h>|' $< >$@

# HTTP and HTTPS, directly or through a proxy, and nothing else.
CURL_WITHOUT := ALTSVC AWS BINDLOCAL COOKIES DOH FORM_API GETOPTIONS HSTS KERBEROS_AUTH MIME \
	NEGOTIATE_AUTH NETRC NTLM SRP WEBSOCKETS
CURL_OFF := BUILD_CURL_EXE BUILD_SHARED_LIBS BUILD_TESTING BUILD_EXAMPLES BUILD_LIBCURL_DOCS \
	BUILD_MISC_DOCS ENABLE_CURL_MANUAL ENABLE_UNIX_SOCKETS PICKY_COMPILER CURL_USE_PKGCONFIG CURL_ZLIB \
	CURL_BROTLI CURL_ZSTD CURL_USE_LIBPSL CURL_USE_LIBSSH2 USE_LIBIDN2 USE_NGHTTP2
# With IPv6 it would link a framework that only Apple's SDK has.
CURL_OFF += $(if $(filter macos,$(SYSTEM)),ENABLE_IPV6)
logged = $(1) >>$(OUT)/curl.log 2>&1 || { tail -n 30 $(OUT)/curl.log; exit 1; }

$(OUT)/libcurl.a: $(SOURCES)/curl/CMakeLists.txt $(if $(TLS_LIBRARY),packaging/dist/mbedtls_changes.h)
	@echo "cmake $@" && rm -rf $(OUT)/curl $(OUT)/curl.log && mkdir -p $(OUT)
	@$(call logged,CC='$(TARGET_CC)' cmake -S $(<D) -B $(OUT)/curl -Wno-dev \
		-DCMAKE_SYSTEM_NAME=$(CMAKE_$(SYSTEM)) -DCMAKE_SYSTEM_PROCESSOR=$(CPU) -DCMAKE_RC_COMPILER=true \
		-DCMAKE_C_FLAGS='-Os $(LEAN) $(TLS_FLAGS)' -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 \
		-DHTTP_ONLY=ON -DCURL_DISABLE_INSTALL=ON $(CURL_TLS) \
		$(CURL_WITHOUT:%=-DCURL_DISABLE_%=ON) $(CURL_OFF:%=-D%=OFF))
	@$(call logged,$(MAKE) -C $(OUT)/curl)
	@rm -f $@ && $(ZIG) ar rcs $@ $$(find $(OUT)/curl/lib -name '*.o' -o -name '*.obj')

OWN_OBJECTS := $(patsubst %.c,$(OUT)/own/%.o,$(CLIENT_SOURCES) $(SYSTEM_FILES))
own-objects: $(OWN_OBJECTS)

# Zig turns assertions off when it optimises, unless told otherwise.
$(OUT)/own/%.o: %.c $(HEADERS)
	@mkdir -p $(@D) && $(TARGET_CC) $(LEAN) -O2 -UNDEBUG -D_FILE_OFFSET_BITS=64 $(CLIENT_FLAGS) $(INCLUDES) \
		-MMD -MP -c $< -o $@

$(PROGRAM): $(OWN_OBJECTS) $(RESOURCES) $(OUT)/libcurl.a $(TLS_LIBRARY) $(OUT)/libjansson.a \
		$(OUT)/libsodium.a $(OUT)/libzstd.a
	@echo "link $@" && $(TARGET_CC) -O2 -s $^ $(SYSTEM_LIBS) -o $@

-include $(OWN_OBJECTS:.o=.d)
