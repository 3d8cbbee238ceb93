# `make run DIR=path/to/project` serves another project. Flags of `serve` are CASEBOOK_… variables.
DIR ?= cases
export PATH := $(PATH):$(HOME)/.cargo/bin

.PHONY: run test lint bench setup setup-tests

run: setup
	cargo build --release --locked
	exec target/release/casebook serve "$(DIR)"

test: setup-tests tests/node_modules
	cargo test --locked
	CASEBOOK_TEST_NGINX=1 cargo test --locked --test it -- pages:: recorder::server

lint: setup-tests tests/node_modules .ci/lint/node_modules
	cargo fmt --check
	cargo clippy --locked --all-targets --all-features -- -D warnings
	shellcheck .ci/run scripts/*.sh tests/fuzz/run src/probe/*.sh
	.ci/lint/node_modules/.bin/eslint --config .ci/lint/eslint.config.mjs .
	for settings in .ci/lint/types-*.json; do .ci/lint/node_modules/.bin/tsc --project $$settings || exit; done

bench: setup-tests
	$(MAKE) --keep-going bench-runner bench-captures bench-model bench-steps bench-devices bench-miniwob bench-pages bench-history bench-formats bench-features bench-testrail

setup:
	@scripts/setup.sh

setup-tests:
	@scripts/setup.sh --tests

%/node_modules: %/package-lock.json | setup-tests
	npm ci --prefix $* --ignore-scripts --no-audit --no-fund
	@touch $@

-include benches/*.mk
