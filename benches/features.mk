# Times each feature through each interface, on a small project and a large one. docs/performance.md has the method.

.PHONY: bench-features
bench-features:
	cargo build --release --locked
	node benches/features.mjs target/release/casebook
