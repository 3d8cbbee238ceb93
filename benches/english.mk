# How well plain English does. docs/plain-english.md has the methods and the figures.

.PHONY: bench-miniwob bench-grammar
bench-miniwob:
	cargo build --release --locked
	node benches/miniwob.mjs target/release/casebook

# The corpus is other people's work and is not in this repository: `make bench-grammar CORPUS=path/to/steps.tsv`.
bench-grammar:
	cargo build --release --locked
	node benches/grammar.mjs target/release/casebook "$(CORPUS)"
