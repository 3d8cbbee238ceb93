# Times `casebook run` beside Playwright Test. docs/performance.md has the method and the figures.

.PHONY: bench-runner
bench-runner:
	cargo build --release --locked
	npm ci --prefix benches/speed/playwright --ignore-scripts
	node benches/runner.mjs target/release/casebook
