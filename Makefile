.PHONY: build test lint e2e docs

build:
	cargo build --release --locked

# Everything, the e2e suite on a local control plane included.
test:
	cargo test --workspace --locked

lint:
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	cargo check --workspace --locked

# make e2e ONLY="agent capi-paused"
e2e:
	cargo run --quiet --locked --package deprovision-e2e -- run $(ONLY)

# Rewrites the generated pages and schemas.
docs:
	UPDATE_DOCS=1 cargo test --workspace --locked --bins generated
