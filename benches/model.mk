# Times replayed steps beside written ones, and weighs the snapshot. docs/performance.md has the method.

.PHONY: bench-model
bench-model:
	cargo build --release --locked
	npm ci --prefix benches/speed/playwright --ignore-scripts
	node benches/model.mjs target/release/casebook
