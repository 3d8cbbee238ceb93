# Times `http` steps beside Playwright's request API, and watches memory. docs/performance.md has the method.

.PHONY: bench-steps
bench-steps:
	cargo build --release --locked
	npm ci --prefix benches/speed/playwright --ignore-scripts
	node benches/steps.mjs target/release/casebook
