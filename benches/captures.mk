# Times `capture` beside Playwright's toHaveScreenshot. docs/performance.md has the method and the figures.

.PHONY: bench-captures
bench-captures:
	cargo build --release --locked
	npm ci --prefix benches/speed/playwright --ignore-scripts
	node benches/captures.mjs target/release/casebook
