#!/usr/bin/env bats
# What a sandbox for each install script costs, against one sandbox for all.
# shellcheck disable=SC2016 # The stand-in for npm expands its own variables.
# bats file_tags=landlock

load bench
load ../helpers/scripts

setup() {
	managers_setup
	mkdir ~/shared
	cp -R ~/.config/nvx ~/shared
	printf '%s\n' '[isolation]' 'install_scripts = shared' >>~/shared/nvx/config.ini
}

against_shared() {
	compare "$1, $TEST_TIER tier" "$2" "${@:3}" --versus XDG_CONFIG_HOME="$HOME/shared" "${@:3}"
}

@test "a script" {
	local name

	for name in p{1..20}; do place_package "$name" ''; done
	fake_tool npm 'for each in node_modules/*/; do
		(cd "$each" && exec "${npm_config_script_shell:-/bin/sh}" -c :); done'

	against_shared '20 scripts in turn' - "$SHIMS/npm" install
	figure 'added to each' "$(awk "BEGIN { print ($COMMAND_MS - $BASELINE_MS) / 20 }")" ms 10
}

@test "an install with no script" {
	use_registry --frozen
	use_manager npm@11
	make_tree 20 5
	npm install >/dev/null

	against_shared 'npm install with no script' 1.05 "$SHIMS/npm" install
}
