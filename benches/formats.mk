# Times `casebook list` on large sheets, and refusals. docs/performance.md has the method.

.PHONY: bench-formats
bench-formats:
	cargo build --release --locked
	node benches/formats.mjs target/release/casebook
