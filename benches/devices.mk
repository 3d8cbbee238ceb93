# Measures the memory of emulated devices, and how soon one informs. docs/performance.md has the method.

.PHONY: bench-devices
bench-devices:
	cargo build --release --locked
	node benches/devices.mjs target/release/casebook
