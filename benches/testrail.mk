# Times imports from the stand-in TestRail. docs/performance.md has the method.

.PHONY: bench-testrail
bench-testrail:
	cargo build --release --locked
	node benches/testrail.mjs target/release/casebook
