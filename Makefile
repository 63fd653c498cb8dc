.PHONY: build test fixtures test-all sweep simulation suite test-e2e test-kind lint e2e e2e-kind faults bench demo dist test-release docs

# Every test command takes the whole workspace and the test profile, so that all share one build.
CARGO_TEST = cargo test --workspace --locked
BUILT = $(abspath $(or $(CARGO_TARGET_DIR),target))
SUITE = $(BUILT)/debug/deprovision-e2e
# CI replaces this with .ci/kind, which needs no registry of images.
RUN_ON_KIND = $(SUITE) --on kind run

# This is the program that is shipped. On Linux it is static.
build:
	scripts/build

# This needs only Rust.
test:
	$(CARGO_TEST)

# The rules run on a cluster in memory. UPDATE_EXPECT=1 rewrites the snapshots.
fixtures:
	FIXTURE=$(ONLY) $(CARGO_TEST) --bin kubectl-deprovision -- tests::rules::every_ tests::examples::every_

# This is the rest of the tests. A part that cannot run is a failure.
# The scenarios on kind mostly wait, so the sweep runs beside them.
test-all:
	$(MAKE) test-e2e
	$(MAKE) -j2 sweep test-kind

# The seeded tests run at their full size, and every fixture meets every fault.
FULL_SIZE = SWEEP=all GRAPHS=60 SKIM_SEEDS=500 TEARDOWNS=0..100 MISTAKES=0..100
sweep:
	$(FULL_SIZE) nice $(CARGO_TEST) --bin kubectl-deprovision

# This optimises the plugin, and runs for half an hour or more on two cores. WORLDS, TEARDOWNS and MISTAKES choose other seeds, as FIRST..END.
simulation:
	WORLDS=$(or $(WORLDS),0..100000) TEARDOWNS=$(or $(TEARDOWNS),0..3000) MISTAKES=$(or $(MISTAKES),0..5000) $(CARGO_TEST) --bin kubectl-deprovision \
		--config profile.test.package.kubectl-deprovision.opt-level=2 simulation::every_

# Long runs use the program that is shipped, and the others use the build of `make test`. E2E_PLUGIN names another.
test-e2e test-kind faults bench: export E2E_PLUGIN ?= $(BUILT)/release/kubectl-deprovision
test-e2e test-kind faults bench: $(if $(E2E_PLUGIN),,build)
e2e e2e-kind demo: export E2E_PLUGIN ?= $(BUILT)/debug/kubectl-deprovision
test-kind e2e e2e-kind faults bench demo: suite

# Building the tests builds both programs.
suite:
	$(CARGO_TEST) --quiet --no-run

# Without --bins, cargo would choose other builds of the macros, and compile most crates again.
test-e2e:
	$(CARGO_TEST) --bins --test harness --test local -- --ignored

# ON_KIND names the scenarios, where all would take too long.
test-kind:
	$(RUN_ON_KIND) $(ON_KIND)

lint:
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	cargo check --workspace --all-targets --locked

# make e2e ONLY="agent capi-paused"
e2e:
	$(SUITE) run $(ONLY)

# The same scenarios run on kind, with Docker or podman.
e2e-kind:
	$(SUITE) --on kind run $(ONLY)

# Every request of the main scenarios meets every fault. test-e2e runs a seeded sample.
faults:
	E2E_FAULTS=all $(SUITE) run faults-

# The release build is timed beside its baselines. make bench ONLY="dumps network"
bench:
	$(SUITE) bench $(ONLY) $(if $(DUMPS),--dumps)

# This shows `why` and `abandon` on a real stuck HostedCluster.
demo:
	$(SUITE) demo

# This machine's archive and its krew manifest, in dist/.
dist:
	scripts/archive
	scripts/krew-manifest

# The slow checks of what is shipped. .ci/release fetches the tools that they need.
test-release:
	$(CARGO_TEST) --test cli -- --ignored --skip captures
	$(CARGO_TEST) --test release -- --include-ignored --test-threads=1

# Rewrites the generated pages, the schemas and the output that the manual shows.
docs:
	UPDATE_DOCS=1 $(CARGO_TEST) --bins generated
