# make            the three programs, in build/bin
# make client     only kilnctl and libkilnclient
# make demo       compile an example map through a daemon of its own
# make test       unit, command-line and service tests
# make test-web   the page, in Chromium
# make test-cluster  the same service on PostgreSQL and S3, and its faults
# make test-guest  the systemd unit and cgroups, in QEMU
# make lint       clang-format, clang-tidy, ruff, mypy, shellcheck, prettier, eslint and tsc
# make soak       kills, failing disks and stalled clients, at full length
# make bench      time and memory; see docs/performance.md
# make conform    our levels beside another compiler's; see docs/conformance.md
# make fuzz       each parser for ten minutes; see docs/contributing.md
# make dist       self-contained clients, in build/dist; make test-dist runs them
# make install    with PREFIX and DESTDIR; make deb for a Debian package
BUILD ?= build
VERSION := $(shell sed -n 's/.*KILN_VERSION "\(.*\)"/\1/p' base/version.h)

.PHONY: all clean
.SECONDARY:
.DELETE_ON_ERROR:
all: programs client

include mk/compile.mk mk/client.mk mk/check.mk mk/conform.mk mk/sanitize.mk mk/cluster.mk mk/fuzz.mk mk/web.mk mk/install.mk mk/dist.mk

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj $(BUILD)/pic -name '*.d' 2>/dev/null)
