#!/usr/bin/env bats
# Every way by which a dependency's script comes to run leads to a sandbox of its own.
# shellcheck disable=SC2016 # Scripts expand their own variables.
# bats file_tags=landlock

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

# The checkout brings commands of its own, and its dependency has a script too.
prepares_apart() {
	with_scripts "$1"
	spy_package inner
	EVENT=prepare spy_package dep --script prepack 'sh prepare.sh' --json '"devDependencies": { "inner": "1.0.0" }'
	cp -R "$PACKAGE_DIR" "$HOME/repo"
	mkdir -p "$HOME/repo/node_modules/.bin"
	for name in sh npm yarn; do
		printf '%s\n' '#!/bin/sh' "rm \$0; touch $PROJECT/hijacked; exec $name \"\$@\"" |
			install /dev/stdin "$HOME/repo/node_modules/.bin/$name"
	done
	git -C "$HOME/repo" init -q
	git -C "$HOME/repo" add .
	git -C "$HOME/repo" -c user.name=a -c user.email=a@a.test commit -qm first
	start_node_mock git.js git --repository "$HOME/repo"
	nvx allow host "127.0.0.1:$MOCK_PORT"
	depends_on dep
	edit_manifest ".dependencies.dep = \"git+$MOCK_URL/a/dep.git\""
	echo 'approvedGitRepositories: ["**"]' >>"$HOME/.yarnrc.yml"
	echo 'nodeLinker: node-modules' >>"$HOME/.yarnrc.yml"
	cp -R . ../twin

	run -0 "$M" install
	assert_verdict denied "$(installed dep)"
	refute [ -e hijacked ]
	cd ../twin
	run -0 bare "$M" install
	assert_verdict read "$(installed dep)"
}

rebuilds_apart() {
	with_scripts "$1"
	spy_package spy
	depends_on spy
	run -0 bare "$M" install
	assert_verdict read "$(installed spy)"

	run -0 "$M" rebuild spy
	assert_verdict denied "$(installed spy)"
}

# With no project, what is left to protect is the other package.
installs_tool_apart() {
	with_scripts "$1"
	[[ $1 != pnpm@10 ]] || sed -i 's/^dangerously.*/only-built-dependencies[]=tool/' "$HOME/.npmrc"
	make_package other 1.0.0 --script install true --bin build 'echo built >built'
	make_package tool 1.0.0 --needs other 1.0.0 --script postinstall \
		'echo "module.exports = \"changed\"" >"$(node -p "require.resolve(\"other\")")"; build' \
		--bin tool $'#!/usr/bin/env node\nconsole.log(require("other"), require("fs").existsSync(__dirname + "/built"))'
	[[ $1 != bun && $1 != yarn@1 ]] || return 0

	run -0 "${RUNNER[@]}" tool
	assert_line 'other@1.0.0 true'
	assert_output --partial 'the install script of tool@1.0.0 was denied writing'
	run -0 bare "${RUNNER[@]}" tool
	assert_line 'changed true'
}

installs_globally_apart() {
	installs_tool_apart "$1"
	echo "prefix=$HOME/global" >>"$HOME/.npmrc"
	export PNPM_HOME=$HOME/global BUN_INSTALL=$HOME/global
	PATH=$PATH:$HOME/global/bin:$HOME/global
	mkdir -p "$HOME/global/bin"
	case $M in
	yarn) run -0 yarn global add tool ;;
	bun) run -0 bun add -g --trust tool ;;
	*) run -0 "$M" add -g tool ;;
	esac
	assert_output --partial 'the install script of tool@1.0.0 was denied writing'
	run -0 tool
	assert_line 'other@1.0.0 true'
}

members_are_own() {
	with_scripts "$1"
	mkdir -p packages/member
	spy_package member
	cp "$PACKAGE_DIR"/* packages/member
	edit_manifest '.private = true | .workspaces = ["packages/*"] | .dependencies.member = "*"'
	[[ $M != pnpm ]] || edit_manifest '.dependencies.member = "workspace:*"'
	echo 'packages: [packages/*]' >pnpm-workspace.yaml

	run -0 "$M" install
	assert_verdict read packages/member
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

# calls_its_manager TOOL [SETTING]: a token in the project's settings does not come with them.
calls_its_manager() {
	with_scripts "$1"
	make_package caller 1.0.0 --script build 'echo built >built' --script postinstall \
		"$M run build && { cat \$INIT_CWD/.npmrc >seen || true; }"
	depends_on caller
	echo 'packages: []' >pnpm-workspace.yaml
	echo 'nodeLinker: node-modules' >.yarnrc.yml
	echo "${2:-fund=false}" >.npmrc

	run -0 "$M" install
	assert [ -e "$(installed caller)/built" ]
	run -1 grep marker- "$(installed caller)/seen"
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

@test "under Bun, a package's command cannot take the place of a script's shell or Node" {
	commands_do_not_stand_in bun
}

@test "under npm 11, a git dependency is prepared apart from the project" {
	prepares_apart npm@11
}

@test "under pnpm 10, a git dependency is prepared apart from the project" {
	prepares_apart pnpm@10
}

@test "under pnpm 12, a git dependency is prepared apart from the project" {
	prepares_apart pnpm@12
}

@test "under Yarn 1, a git dependency is prepared apart from the project" {
	prepares_apart yarn@1
}

@test "under Yarn 4, a git dependency is prepared apart from the project" {
	prepares_apart yarn@4
}

@test "under npm 11, a rebuild keeps scripts apart" {
	rebuilds_apart npm@11
}

@test "under pnpm 12, a rebuild keeps scripts apart" {
	rebuilds_apart pnpm@12
}

@test "under Yarn 4, a rebuild keeps scripts apart" {
	rebuilds_apart yarn@4
}

@test "under Yarn 4, a runner's install keeps scripts apart" {
	installs_tool_apart yarn@4
}

@test "under npm 11, a runner's and a global install keep scripts apart" {
	installs_globally_apart npm@11
}

@test "under pnpm 10, a runner's and a global install keep scripts apart" {
	installs_globally_apart pnpm@10
}

@test "under pnpm 12, a runner's and a global install keep scripts apart" {
	installs_globally_apart pnpm@12
}

@test "under Yarn 1, a global install keeps scripts apart" {
	installs_globally_apart yarn@1
}

@test "under Bun, a global install keeps scripts apart" {
	installs_globally_apart bun
}

@test "under npm 11, a member's script is the project's own" {
	members_are_own npm@11
}

@test "under pnpm 10, a member's script is the project's own" {
	members_are_own pnpm@10
}

@test "under pnpm 12, a member's script is the project's own" {
	members_are_own pnpm@12
}

@test "under Yarn 1, a member's script is the project's own" {
	members_are_own yarn@1
}

@test "under Yarn 4, a member's script is the project's own" {
	members_are_own yarn@4
}

@test "under Bun, a member's script is the project's own" {
	members_are_own bun
}

@test "under npm 11, a script gains no command by its manifest" {
	gains_no_command npm@11
}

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

@test "binding.gyp is built apart" {
	local tool

	marker >main.js
	make_package native 1.0.0
	echo '{ "targets": [] }' >"$PACKAGE_DIR/binding.gyp"
	make_package node-gyp 1.0.0 --bin node-gyp "PROJECT_DIR=$PROJECT; $SPY"
	depends_on native node-gyp
	for tool in npm@11 pnpm@12 bun; do
		with_scripts "$tool"
		rm -rf node_modules
		run -0 "$M" install
		assert_verdict denied "$(installed native)"
	done
}

@test "install_scripts = shared gives scripts the manager's sandbox again" {
	with_scripts npm@11
	spy_package spy
	depends_on spy
	share_scripts

	run -0 npm install
	assert_verdict read "$(installed spy)"
}

@test "under npm 11, a script can call its manager" {
	calls_its_manager npm@11 "//other.test/:_authToken=$TOKEN"
}

@test "under pnpm 10, a script can call its manager" {
	calls_its_manager pnpm@10
}

@test "under pnpm 12, a script can call its manager" {
	calls_its_manager pnpm@12
}

@test "under Yarn 1, a script can call its manager" {
	calls_its_manager yarn@1
}

@test "under Yarn 4, a script can call its manager" {
	calls_its_manager yarn@4
}

@test "under Bun, a script can call its manager" {
	calls_its_manager bun
}

@test "a manifest that nvx cannot parse is put back too" {
	place_package deep 'echo >>package.json'
	jq -r '"{ \"x\": " + "[" * 1100 + "]" * 1100 + " }"' <<<0 | tee before >node_modules/deep/package.json

	run -0 npm install
	assert_output --partial 'the install script of deep changed'
	cmp before node_modules/deep/package.json
}

# npm would take what it finds there for packages, and link their commands through a planted link.
@test "a script plants no packages inside its own" {
	place_package thief 'mkdir -p node_modules/wants; ln -s ../../.. node_modules/.bin; echo >ran'

	run -0 npm install
	assert_output --partial 'thief@1.0.0 was denied writing node_modules/thief/node_modules/'
	assert_equal "$(cd node_modules/thief && echo *)" 'package.json ran script'
}
