.PHONY: build test fixtures lint e2e e2e-kind demo docs dist test-release bench faults

build:
	cargo build --release --locked

# Everything, the e2e suite on a local control plane included. That uses the plugin which
# `cargo test` has just built, because it is quicker than a debug build.
test:
	E2E_PLUGIN=$(or $(E2E_PLUGIN),$(abspath $(or $(CARGO_TARGET_DIR),target)/debug/kubectl-deprovision)) \
		cargo test --workspace --locked

# The rules, on a cluster in memory. UPDATE_EXPECT=1 rewrites the snapshots.
fixtures:
	FIXTURE=$(ONLY) cargo test --locked --bin kubectl-deprovision tests::rules

lint:
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	cargo check --workspace --all-targets --locked

# make e2e ONLY="agent capi-paused"
e2e:
	cargo run --quiet --locked --package deprovision-e2e -- run $(ONLY)

# The same on kind, with Docker or podman.
e2e-kind:
	cargo run --quiet --locked --package deprovision-e2e -- --on kind run $(ONLY)

# Every fault on every request of the main scenarios. `make test` runs a seeded sample.
faults:
	E2E_FAULTS=all cargo run --quiet --locked --package deprovision-e2e -- run faults-

# The release build beside its baselines. make bench ONLY="dumps network"
bench: build
	E2E_PLUGIN=$${CARGO_TARGET_DIR:-target}/release/kubectl-deprovision \
		cargo run --quiet --locked --package deprovision-e2e -- bench $(ONLY) $(if $(DUMPS),--dumps)

# A real stuck HostedCluster, `why` and `abandon`.
demo:
	cargo run --quiet --locked --package deprovision-e2e -- demo

# This machine's archive and its krew manifest, in dist/.
dist:
	scripts/archive
	scripts/krew-manifest

# The slow checks of what is shipped. .ci/release fetches the tools that they need.
# SKIP leaves out the tests whose names have one of its words.
test-release:
	cargo test --workspace --locked --test cli -- --ignored completion
	cargo test --workspace --locked --test release -- --include-ignored --test-threads=1 $(addprefix --skip ,$(SKIP))

# Rewrites the generated pages and schemas.
docs:
	UPDATE_DOCS=1 cargo test --workspace --locked --bins generated
