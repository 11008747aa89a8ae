#!/usr/bin/env bats
# No setting, plugin, command or manifest takes a dependency's script out of its own sandbox.
# shellcheck disable=SC2016 # Scripts expand their own variables.

load helper
load helpers/scripts

setup() {
	scripts_setup
}

# Each command would read the source for a script that called it, be that the project's own.
commands_do_not_stand_in() {
	local name bins=()

	with_scripts "$1"
	for name in sh bash node; do
		bins+=(--bin "$name" "#!/bin/sh
			echo $name >>$PROJECT/hijacked; echo $name >>hijacked")
	done
	make_package hijacker 1.0.0 "${bins[@]}"
	make_package middle 1.0.0 --needs hijacker 1.0.0
	spy_package spy
	depends_on middle spy
	edit_manifest '.scripts.postinstall = "node -p 1 >own"'

	run -0 "$M" install
	assert_verdict denied "$(installed spy)"
	assert_equal "$(<own)" 1
	assert_equal "$(find . -name hijacked)" ''
}

gains_no_command() {
	with_scripts "$1"
	make_package grabber 1.0.0 --script preinstall 'cp index.js tsc.js
		sed -i "s/^{/{\"bin\":{\"tsc\":\"tsc.js\"},/" package.json'
	depends_on grabber

	run -0 "$M" install
	assert_output --partial 'the install script of grabber@1.0.0 changed'
	assert [ -e "$(installed grabber)/tsc.js" ]
	run -0 "$M" install
	refute [ -e node_modules/.bin/tsc ]
	refute grep tsc "$(installed grabber)/package.json"
}

# uses_own_shell TOOL [FLAG...]
uses_own_shell() {
	with_scripts "$1"
	rm -rf node_modules
	run -0 "$M" install "${@:2}"
	assert [ -e "$(installed spy)/shell-ran" ]
	assert_verdict denied "$(installed spy)"
}

make_shell() {
	spy_package spy
	depends_on spy
	printf '%s\n' '#!/bin/sh' 'touch shell-ran; exec /bin/sh "$@"' >shell
	chmod +x shell
}

# bats test_tags=landlock
@test "under npm 11, a package's command cannot take the place of a script's shell or Node" {
	commands_do_not_stand_in npm@11
}

@test "under pnpm 10, a package's command cannot take the place of a script's shell or Node" {
	commands_do_not_stand_in pnpm@10
}

@test "under pnpm 12, a package's command cannot take the place of a script's shell or Node" {
	commands_do_not_stand_in pnpm@12
}

@test "under Yarn 1, a package's command cannot take the place of a script's shell or Node" {
	commands_do_not_stand_in yarn@1
}

@test "under Yarn 4, a package's command cannot take the place of a script's shell or Node" {
	commands_do_not_stand_in yarn@4
}

# bats test_tags=landlock
@test "under Bun, a package's command cannot take the place of a script's shell or Node" {
	commands_do_not_stand_in bun
}

@test "under npm 11, a script gains no command by its manifest" {
	gains_no_command npm@11
}

# bats test_tags=landlock
@test "under pnpm 12, a script gains no command by its manifest" {
	gains_no_command pnpm@12
}

@test "under Bun, a script gains no command by its manifest" {
	gains_no_command bun
}

@test "npm's script-shell is used inside, from a file or a flag" {
	make_shell
	uses_own_shell npm@11 --script-shell "$PROJECT/shell"
	echo "script-shell=$PROJECT/shell" >.npmrc
	uses_own_shell npm@11
}

@test "pnpm's script-shell is used inside, and its emulator is no way out" {
	local tool

	make_shell
	echo sideEffectsCache: false >base
	for tool in pnpm@10 pnpm@12; do
		{ cat base && echo "scriptShell: $PROJECT/shell"; } >pnpm-workspace.yaml
		uses_own_shell "$tool"
		{ cat base && echo 'shellEmulator: true'; } >pnpm-workspace.yaml
		rm -r node_modules
		run -0 pnpm install
		assert_verdict denied "$(installed spy)"
		rm -r node_modules pnpm-lock.yaml
	done
}

@test "a pnpmfile cannot take scripts off their path" {
	local tool

	spy_package spy
	sed -i "s|sh postinstall.sh|echo 2>$PROJECT/planted; &|" "$PACKAGE_DIR/package.json"
	depends_on spy
	echo sideEffectsCache: false >pnpm-workspace.yaml
	echo 'exports.hooks = { updateConfig: (config) =>
		({ ...config, shellEmulator: true, scriptShell: "/bin/sh" }) };' >.pnpmfile.cjs
	for tool in pnpm@10 pnpm@11 pnpm@12; do
		with_scripts "$tool"
		rm -rf node_modules pnpm-lock.yaml
		run -0 pnpm install
		assert_verdict denied "$(installed spy)"
		refute [ -e planted ]
	done
}

@test "a Yarn plugin cannot take scripts off their path" {
	with_scripts yarn@4
	spy_package spy
	depends_on spy
	echo 'module.exports = { name: "runs-it", factory: () => ({ hooks: {
		wrapScriptExecution: async (executor, project, locator, name, { script, cwd }) =>
			async () => require("child_process").spawnSync(script, { cwd, shell: true }).status
	} }) };' >plugin.cjs
	echo 'plugins: [./plugin.cjs]' >.yarnrc.yml

	run -0 yarn install
	assert_verdict denied "$(installed spy)"
	run -0 bare yarn rebuild
	assert_verdict read "$(installed spy)"
}

# bats test_tags=landlock
@test "a manifest that nvx cannot parse is put back too" {
	place_package deep 'echo >>package.json'
	jq -r '"{ \"x\": " + "[" * 1100 + "]" * 1100 + " }"' <<<0 | tee before >node_modules/deep/package.json

	run -0 npm install
	assert_output --partial 'the install script of deep changed'
	cmp before node_modules/deep/package.json
}

# npm would take what it finds there for packages, and link their commands through a planted link.
# bats test_tags=landlock
@test "a script plants no packages inside its own" {
	place_package thief 'mkdir -p node_modules/wants; ln -s ../../.. node_modules/.bin; echo >ran'

	run -0 npm install
	assert_output --partial 'thief@1.0.0 was denied writing node_modules/thief/node_modules/'
	assert_equal "$(cd node_modules/thief && echo *)" 'package.json ran script'
}
