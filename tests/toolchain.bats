#!/usr/bin/env bats
# Tools that live in the hidden home, and version managers.
# shellcheck disable=SC2016 # Fake tools expand their own variables.
# bats file_tags=landlock

load helper

setup() {
	common_setup
	user_config '[isolation]' "tier = $TEST_TIER"
	SECRET=$(marker)
}

script() {
	mkdir -p "${1%/*}"
	printf '#!/bin/sh\n%s\n' "$2" >"$1"
	chmod +x "$1"
}

# make_node PREFIX VERSION: laid out as Node's archives are. Its npm runs the project's probe.
make_node() {
	mkdir -p "$1/include/node" "$1/etc"
	script "$1/bin/node" "echo $2"
	script "$1/lib/node_modules/npm/bin/npm-cli.js" 'node; [ ! -e probe ] || . ./probe'
	ln -s ../lib/node_modules/npm/bin/npm-cli.js "$1/bin/npm"
}

behind_shims() {
	PATH=$SHIMS:$1:$PATH
}

# assert_only_node VERSION FILE...: that Node runs both ways, and only a direct one reads the files.
assert_only_node() {
	local version=$1 file
	shift

	for file; do
		mkdir -p "${file%/*}"
		echo "$SECRET" >>"$file"
		echo "cat '$file' 2>/dev/null; true" >>probe
	done
	run -0 npm test
	assert_line --index 0 "$version"
	assert_equal "$(grep -c "$SECRET" <<<"$output")" $#
	run -0 npm install
	assert_output "$version"
}

@test "nvm's Node runs contained, read-only, and nothing beside it shows" {
	local prefix=$HOME/.nvm/versions/node/v22.1.0
	make_node "$prefix" v22.1.0
	behind_shims "$prefix/bin"

	assert_only_node v22.1.0 "$HOME/.nvm/notes" "$prefix/etc/notes" "$HOME/.ssh/id"
	echo "echo >>$prefix/bin/node || echo kept" >probe
	run -0 npm install
	assert_line kept
}

@test "fnm's Node is found through its per-shell link" {
	local shell=$HOME/.local/state/fnm_multishells/1_2
	make_node "$HOME/.local/share/fnm/node-versions/v21.0.0/installation" v21.0.0
	mkdir -p "${shell%/*}" "$HOME/.local/share/fnm/aliases"
	ln -s ../node-versions/v21.0.0/installation "$HOME/.local/share/fnm/aliases/default"
	ln -s "$HOME/.local/share/fnm/aliases/default" "$shell"
	behind_shims "$shell/bin"

	assert_only_node v21.0.0 "$HOME/.local/state/notes" "$HOME/.local/share/fnm/notes"
}

@test "a shared prefix is never shown whole" {
	make_node "$HOME/.local" v20.5.0
	behind_shims "$HOME/.local/bin"

	assert_only_node v20.5.0 "$HOME/.local/bin/deploy" "$HOME/.local/lib/notes" \
		"$HOME/.local/share/keys"
}

# dispatcher FILE: answers `which NAME` and runs NAME, by a choice that it keeps in the home.
dispatcher() {
	echo "$HOME/images/v23" >"$HOME/choice"
	make_node "$HOME/images/v23" v23.0.0
	script "$1" 'bin=$(cat "$HOME/choice")/bin
		case $1 in which) [ -e "$bin/$2" ] && echo "$bin/$2"; exit ;; exec) shift ;; *) set -- "${0##*/}" "$@" ;; esac
		PATH=$bin:$PATH exec "$@"'
}

@test "Volta's pinned Node runs contained" {
	dispatcher "$HOME/.volta/bin/volta"
	cp "$HOME/.volta/bin/volta" "$HOME/.volta/bin/volta-shim"
	ln -s volta-shim "$HOME/.volta/bin/npm"
	ln -s volta-shim "$HOME/.volta/bin/node"
	behind_shims "$HOME/.volta/bin"

	assert_only_node v23.0.0 "$HOME/.volta/notes"
}

@test "asdf's pinned Node runs contained" {
	dispatcher "$HOME/.asdf/bin/asdf"
	script "$HOME/.asdf/shims/npm" 'exec asdf exec "npm" "$@"'
	script "$HOME/.asdf/shims/node" "exec $HOME/.asdf/bin/asdf exec \"node\" \"\$@\" # a comment"
	behind_shims "$HOME/.asdf/shims:$HOME/.asdf/bin"

	assert_only_node v23.0.0 "$HOME/.asdf/notes"
}

use_mise() {
	dispatcher "$HOME/.local/bin/mise"
	mkdir -p "$HOME/.local/share/mise/shims"
	ln -s "$HOME/.local/bin/mise" "$HOME/.local/share/mise/shims/npm"
	ln -s "$HOME/.local/bin/mise" "$HOME/.local/share/mise/shims/node"
	behind_shims "$HOME/.local/share/mise/shims"
}

@test "mise's pinned Node runs contained" {
	use_mise

	assert_only_node v23.0.0 "$HOME/.config/mise/notes"
}

@test "a version manager with no answer is passed over, and nvx says so" {
	use_mise
	fake_tool npm 'echo system'
	echo /nowhere >"$HOME/choice"

	run -0 npm install
	assert_line system
	assert_output --partial "mise has no npm for this folder, so $FAKE_BIN/npm was used"
	run -0 npm test
	assert_output system
}

@test "a version manager cannot choose a tool from the project" {
	use_mise
	make_node "$PROJECT/runtime" planted
	echo "$PROJECT/runtime" >"$HOME/choice"

	run -77 npm install
	assert_output --partial 'which contained code can change'
	refute_line planted
}

@test "a wrapper script's target runs, and one manager finds another" {
	script "$HOME/.local/share/pnpm/.tools/9/pnpm" 'echo pnpm; bun'
	script "$HOME/.local/share/pnpm/pnpm" 'basedir=$(dirname "$0")
		exec "$basedir/.tools/9/pnpm" "$@"'
	script "$HOME/.bun/bin/bun" "echo bun; cat $HOME/.bun/notes 2>/dev/null; true"
	echo "$SECRET" >"$HOME/.bun/notes"
	behind_shims "$HOME/.local/share/pnpm:$HOME/.bun/bin"

	run -0 bare "$HOME/.bun/bin/bun"
	assert_line "$SECRET"
	run -0 pnpm install
	assert_output $'pnpm\nbun'
}

@test "a script in the project chooses no mount, and the project supplies no runtime" {
	script "$HOME/bin/deploy" "echo $SECRET"
	script "$PROJECT/task" "exec $HOME/bin/deploy"
	script "$PROJECT/node_modules/.bin/node" 'echo planted'
	fake_tool npm 'node --version'

	run -0 nvx ./task
	assert_output "$SECRET"
	run ! nvx run ./task
	refute_output --partial "$SECRET"
	PATH=$PROJECT/node_modules/.bin:$PATH run -0 npm install
	assert_output "$(node --version)"
}
