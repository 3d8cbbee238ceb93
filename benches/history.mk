# Times Overview and Runs over a long history, alone and while 50 people browse. docs/performance.md has the method.

.PHONY: bench-history
bench-history:
	cargo build --release --locked
	node benches/history.mjs target/release/casebook
