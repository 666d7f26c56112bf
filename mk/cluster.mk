# Tests on PostgreSQL and SeaweedFS. Without a `weed` on the PATH, micromamba installs conda-forge's.
WEED ?= $(or $(shell command -v weed),$(abspath $(BUILD))/seaweedfs/bin/weed)
STORAGE_TESTS := $(filter $(BUILD)/tests/unit/storage/%,$(UNIT_TESTS))
export WEED

.PHONY: cluster-servers test-cluster cluster-one-node cluster-many-nodes

$(abspath $(BUILD))/seaweedfs/bin/weed:
	@command -v micromamba >/dev/null || \
		{ echo "Please install micromamba, or set WEED to SeaweedFS's program." >&2; exit 1; }
	micromamba create --yes --quiet --prefix $(abspath $(BUILD))/seaweedfs -c conda-forge seaweedfs

cluster-servers: $(WEED)
	@mk/install-packages.sh cluster

test-cluster: cluster-servers
	@mk/install-packages.sh client build test
	@$(MAKE) $(IN_PARALLEL) all $(STORAGE_TESTS) $(VENV)/ready
	$(PYTHON) -m tests.cluster $(MAKE) --no-print-directory --keep-going --jobs=2 --output-sync \
		cluster-one-node cluster-many-nodes

cluster-one-node:
	@status=0; for test in $(STORAGE_TESTS); do $$test || status=1; done; exit $$status
	$(PYTHON) -m pytest -m "$(MARKERS)" tests/service

# It spends most of its time waiting for leases and restarts, so it runs beside the other.
cluster-many-nodes:
	$(PYTHON) -m pytest -m "$(MARKERS)" tests/cluster tests/promises

# Where SeaweedFS cannot be had, the bench leaves its section out and says so.
ifneq ($(and $(findstring cluster,$(or $(SECTIONS),cluster)),$(shell command -v $(WEED) || command -v micromamba)),)
bench: cluster-servers
endif
