# Times the pages and the API on large projects. docs/performance.md has the method and the figures.

.PHONY: bench-pages
bench-pages:
	cargo build --release --locked
	node benches/pages.mjs target/release/casebook
