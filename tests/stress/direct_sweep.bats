#!/usr/bin/env bats
# The older versions of each manager. tests/direct_sweep.bats has the newest.

load ../helper
load ../helpers/project
load ../helpers/sweep

setup() {
	sweep_setup
}

@test "no direct command of npm 10 runs a canary or fetches a package" {
	sweep_npm npm@10
}

@test "no direct command of npm 11 runs a canary or fetches a package" {
	sweep_npm npm@11
}

@test "no direct command of pnpm 10 runs a canary or fetches a package" {
	sweep_pnpm pnpm@10
}

@test "no direct command of pnpm 11 runs a canary or fetches a package" {
	sweep_pnpm pnpm@11
}

@test "no direct command of Yarn 1 runs a canary or fetches a package" {
	use_tool yarn@1
	npm_canaries
	jq '.installConfig.pnp = true' package.json >changed && mv changed package.json
	yarn install
	echo "$CANARY_JS" >>.pnp.js
	add_unlocked
	sweep yarn@1
}
