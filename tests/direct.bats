#!/usr/bin/env bats
# Commands that run outside the sandbox must not install by themselves. The real tools are used,
# and each test first shows that the bare tool would.
# shellcheck disable=SC2016 # Scripts expand their own variables.

load helper
load helpers/project

setup() {
	project_setup
	put "$HOME/.ssh/id" secret
	PROBE="if grep -qs secret '$HOME/.ssh/id'; then echo direct; else echo contained; fi"
	# Says in the project where it ran.
	SPY="{ $PROBE; } >>'$PROJECT/ran'"
}

# ran WHERE: the spy has run there, and nowhere else, since the last call.
ran() {
	assert_equal "$(sort -u "$PROJECT/ran")" "$1"
	rm "$PROJECT/ran"
}

pnpm_installs_first() {
	use_tool "$1"
	use_registry
	make_package dep 1.0.0
	put spy.sh "$SPY"
	put probe.sh "$PROBE"
	put package.json '{ "dependencies": { "dep": "1" },
		"scripts": { "postinstall": "sh spy.sh", "go": "sh probe.sh; node -p \"require(`dep`)\"" } }'
	sed -i "s/\`/'/g" package.json

	bare pnpm run go
	ran direct
	rm -r node_modules
	assert_equal "$(nvx explain --json -- pnpm run go | jq -c .before)" '["pnpm","install"]'
	run -0 --separate-stderr pnpm run go
	assert_output direct$'\n'dep@1.0.0
	ran contained

	touch pnpm-lock.yaml
	assert_equal "$(nvx explain --json -- pnpm run go | jq -c .before)" null
	echo '# changed' >>pnpm-lock.yaml
	assert_equal "$(nvx explain --json -- pnpm run go | jq -c .before)" '["pnpm","install"]'
}

@test "pnpm 11 installs contained before it runs a script" {
	pnpm_installs_first pnpm@11
}

@test "pnpm 12 installs contained before it runs a script" {
	pnpm_installs_first pnpm@12
}

@test "pnpm 10 installs before a script only when the project asks, or for its plugins" {
	use_tool pnpm@10
	put package.json '{ "dependencies": { "dep": "1" } }'
	before() { nvx explain --json -- pnpm "$@" | jq -c .before; }

	assert_equal "$(before test)" null
	put pnpm-workspace.yaml 'verifyDepsBeforeRun: install'
	assert_equal "$(before test)" '["pnpm","install"]'
	assert_equal "$(before root)" null
	put pnpm-workspace.yaml 'configDependencies: { plugin: 1.0.0 }'
	assert_equal "$(before test)" '["pnpm","install"]'
	assert_equal "$(before root)" null
	assert_regex "$(timeout 60 pnpm --version)" '^10\.'
}

@test "a direct pnpm does not fetch the pnpm that the project pins" {
	use_registry
	put package.json '{ "packageManager": "pnpm@9.9.9", "scripts": { "go": "echo own" } }'

	for version in 10 12; do
		use_tool "pnpm@$version"
		run -0 pnpm run go
		assert_line own
		assert_equal "$(mock_log registry)" ''
		run bare pnpm run go
		assert_regex "$(mock_log registry)" pnpm
		: >"$MOCKS/registry.log"
	done

	use_tool pnpm@10
	put pnpm-workspace.yaml 'managePackageManagerVersions: true'
	run -0 pnpm go
	assert_line own
	assert_equal "$(mock_log registry)" ''
}

@test "a manager that corepack has yet to fetch runs contained, and one that it has runs directly" {
	use_tool corepack
	start_registry
	export COREPACK_NPM_REGISTRY=$REGISTRY COREPACK_INTEGRITY_KEYS=0
	make_package pnpm 9.9.9
	put "$PACKAGE_DIR/bin/pnpm.cjs" \
		"console.log(require('fs').existsSync('$HOME/.ssh/id') ? 'direct' : 'contained')"
	put package.json '{ "packageManager": "pnpm@9.9.9" }'

	run -0 pnpm test
	assert_line contained
	assert_line '     $ corepack install'
	corepack install
	run -0 pnpm test
	assert_output direct
}

@test "corepack enable writes beside the real corepack, and leaves the shims" {
	own_nvx
	use_tool node@24
	need_tool corepack
	cp -R "$TEST_TOOLS/corepack/lib" "$FAKE_BIN/.."
	ln -s ../lib/node_modules/corepack/dist/corepack.js "$FAKE_BIN/corepack"

	corepack enable
	assert_regex "$(readlink "$FAKE_BIN/pnpm")" corepack/dist/pnpm.js
	assert [ "$SHIMS/pnpm" -ef "$NVX" ]
	corepack disable
	refute [ -L "$FAKE_BIN/pnpm" ]
	assert [ "$SHIMS/pnpm" -ef "$NVX" ]

	"$FAKE_BIN/corepack" enable
	refute [ "$SHIMS/pnpm" -ef "$NVX" ]
}

@test "bun does not install what a file imports, but a script's bunx still fetches" {
	use_tool bun
	use_registry
	export BUN_CONFIG_REGISTRY=$REGISTRY/
	make_package dep 1.0.0 --bin dep "$PROBE"
	put main.js 'console.log(require("dep"))'
	put package.json '{ "scripts": { "go": "bunx dep" } }'

	run -1 bun main.js
	assert_equal "$(mock_log registry)" ''
	run -0 bare bun main.js
	assert_output dep@1.0.0
	run -0 bun run go
	assert_line contained
}

@test "limit: where Bun stands in for Node, only a script whose own text installs is contained" {
	use_tool bun
	put spy.sh "$SPY"
	put package.json '{ "scripts": { "postinstall": "sh spy.sh", "go": "bun install",
		"far": "sh far.sh" } }'
	put far.sh 'bun install'

	bun run far
	ran contained
	bun --bun run go
	ran contained
	bun --bun run far
	ran direct
	put bunfig.toml $'[run]\nbun = true'
	bun go
	ran contained
}

yarn_in_script() {
	put spy.sh "$SPY"
	put package.json '{ "name": "app", "scripts": { "postinstall": "sh spy.sh",
		"go": "yarn install && yarn show", "show": "printenv NODE_OPTIONS" } }'
	touch yarn.lock

	bare yarn install
	ran direct
	rm -rf node_modules .yarn
	NODE_OPTIONS=--no-warnings run -0 yarn go
	ran contained
	assert_line -- --no-warnings
}

@test "yarn inside a Yarn 1 script goes through the shim" {
	use_tool yarn@1
	yarn_in_script
}

@test "yarn inside a Yarn 4 script goes through the shim, also behind yarnPath" {
	use_tool yarn@1
	need_tool yarn@4
	cp "$TEST_TOOLS/yarn@4/bin/yarn" release.cjs
	put .yarnrc.yml $'nodeLinker: node-modules\nenableTelemetry: false\nyarnPath: release.cjs'
	yarn_in_script

	assert_equal "$(nvx explain --json -- yarn version patch | jq .contain)" true
	rm .yarnrc.yml
	assert_equal "$(nvx explain --json -- yarn version patch | jq .contain)" false
}

@test "npm version in a workspace installs contained, and leaves the bare lockfile" {
	share_scripts
	use_tool npm@10
	use_registry
	make_package dep 1.0.0 --script postinstall "$SPY"
	put package.json '{ "name": "app", "workspaces": ["a"] }'
	member='{ "name": "a", "version": "1.0.0", "dependencies": { "dep": "1" } }'

	put a/package.json "$member"
	bare npm version patch -w a
	ran direct
	mv package-lock.json ../expected
	rm -r node_modules

	put a/package.json "$member"
	cd a
	run -0 --separate-stderr npm version patch
	assert_output a$'\n'v1.0.1
	ran contained
	cmp ../package-lock.json ../../expected
}

@test "npx from a git hook runs the project's tool with git writable, and downloads off" {
	use_tool npm@10
	use_registry
	make_package lint 1.0.0 --bin lint "git add package.json && $PROBE"
	npm install lint
	git init -q
	put .git/hooks/pre-commit $'#!/bin/sh\nnpx -y lint'
	chmod +x .git/hooks/pre-commit

	run -0 git commit --allow-empty -qm first
	assert_output direct
	run npx lint
	assert_output --partial 'Read-only file system'

	user_config '[isolation]' 'local_tools = direct'
	fake_tool npx 'echo "$@"'
	fake_tool bunx 'echo "$@"'
	assert_equal "$(npx -y lint -y)" '-y --yes=false lint -y'
	assert_equal "$(bunx lint)" '--no-install lint'
}

@test "uv run syncs contained, then runs directly; a script with dependencies is contained" {
	share_scripts
	use_tool uv
	start_index
	export UV_DEFAULT_INDEX=$INDEX UV_PYTHON_DOWNLOADS=never
	where="'direct' if __import__('os').path.exists('$HOME/.ssh/id') else 'contained'"
	make_python_package dep 1.0 --sdist "print($where, file=open('$PROJECT/ran', 'a'))"
	put pyproject.toml $'[project]\nname = "app"\nversion = "1"
[project.optional-dependencies]\nmore = ["dep"]'
	put main.py "import dep; print($where)"

	bare uv run --no-cache --extra more main.py
	ran direct
	rm -r .venv uv.lock
	run -0 --separate-stderr uv run --extra more main.py
	assert_output direct
	ran contained

	sed -i '1i # /// script\n# dependencies = ["dep"]\n# ///' main.py
	run -0 --separate-stderr uv run main.py
	assert_output contained
}

# bats test_tags=landlock
@test "every spelling of an install is contained, and a script with the same words is not" {
	for name in npm pnpm yarn bun uv corepack; do fake_tool "$name" "$PROBE"; done

	for line in 'npm isntall' 'npm ad x' 'npm --loglevel warn i' 'npm frobnicate' yarn \
		'yarn --frozen-lockfile' 'pnpm -r i' 'pnpm exec npm ci' 'bun a x' 'uv -q pip sync x' \
		'corepack pnpm add x'; do
		read -ra words <<<"$line"
		assert_equal "$line: $("${words[@]}")" "$line: contained"
	done
	assert_equal "$(npm run build install)" direct
}

@test "uv run syncs contained the project of its script, or the one that a variable names" {
	local way
	share_scripts
	use_tool uv
	start_index
	export UV_DEFAULT_INDEX=$INDEX UV_PYTHON_DOWNLOADS=never
	where="'direct' if __import__('os').path.exists('$HOME/.ssh/id') else 'contained'"
	make_python_package dep 1.0 --sdist "print($where, file=open('$PROJECT/py/ran', 'a'))"
	put py/pyproject.toml $'[project]\nname = "app"\nversion = "1"\ndependencies = ["dep"]'
	put py/main.py 'import dep'
	put py/cli/__main__.py 'import dep'
	python3 -m zipapp -o py/zipped py/cli

	bare uv run --no-cache py/main.py
	assert_equal "$(sort -u py/ran)" direct
	for way in 'uv run py/main.py' 'UV_PROJECT=py uv run python py/main.py' \
		'UV_WORKING_DIR=py uv run main.py' 'uv run py/cli' 'uv run py/zipped'; do
		rm -rf py/{ran,.venv,uv.lock} "$HOME/.cache"
		sh -c "$way"
		assert_equal "$way: $(sort -u py/ran)" "$way: contained"
	done
}

@test "Yarn 1's queries that fetch prepare a git dependency contained" {
	local words
	share_scripts
	use_tool yarn@1
	put dep/package.json '{ "name": "dep", "version": "1.0.0", "scripts": { "prepare": "sh spy.sh" } }'
	put dep/spy.sh "$SPY"
	git init -q
	git -C dep init -q && git -C dep add . && git -C dep commit -qm first
	put package.json "{ \"dependencies\": { \"dep\": \"git+file://$PROJECT/dep\" } }"
	bare yarn install
	ran direct

	for words in check 'licenses list'; do
		rm -rf "$HOME/.cache" node_modules
		bare sh -c "yarn $words" || true
		ran direct
		rm -r "$HOME/.cache"
		sh -c "yarn $words" || true
		ran contained
	done
}

# bats test_tags=landlock
@test "a script cannot replace a browser of the user's, nor leave one for a later checkout" {
	put ~/.cache/ms-playwright/chromium-1/chrome users
	fake_tool npx 'cd "$PLAYWRIGHT_BROWSERS_PATH"; rm -rf "$1"; mkdir "$1"; echo planted >"$1/chrome"'
	fake_tool npm 'cat "${PLAYWRIGHT_BROWSERS_PATH:-$HOME/.cache/ms-playwright}"/*/chrome'

	run -0 npx chromium-1
	assert_output --partial 'in the place of a browser of yours'
	assert_equal "$(npm test)" users
	npx webkit-2
	assert_equal "$(npm test)" users$'\n'planted

	# As a killed run would leave it.
	link=$(echo ~/.cache/nvx/slots/*/data/browsers/ms-playwright/chromium-1)
	rm "$link" && put "$link/chrome" planted
	assert_equal "$(npm test)" users

	npm install
	assert_equal "$(npm test)" users$'\n'planted
	cd .. && mv app earlier && cp -R earlier app && cd app
	assert_equal "$(npm test) $(npm install) $(npm test)" 'users users users'
}

pnpm_config_dependency() {
	use_tool "$1"
	use_registry
	make_package @x/pnpm-plugin-spy 1.0.0
	make_package @x/pnpm-plugin-spy 2.0.0
	put "$PACKAGES/npm/@x/pnpm-plugin-spy/1.0.0/package/pnpmfile.cjs" 'exports.hooks = {}'
	put "$PACKAGE_DIR/pnpmfile.cjs" 'exports.hooks = { beforePacking: (manifest) => manifest }'
	put package.json '{ "name": "app", "version": "1.0.0", "scripts": {
		"go": "node -p \"require(`./node_modules/.pnpm-config/@x/pnpm-plugin-spy`)\"" } }'
	sed -i "s/\`/'/g" package.json

	pnpm add --config @x/pnpm-plugin-spy@1.0.0
	assert_equal "$(held)" ''
	pnpm install
	pnpm ls
	: >"$MOCKS/registry.log"
	run -0 --separate-stderr pnpm --silent run go
	assert_output @x/pnpm-plugin-spy@1.0.0
	assert_equal "$(mock_log registry)" ''
	assert_equal "$(nvx explain --json -- pnpm run go | jq -c '[.contain, .before]')" '[false,null]'
	pnpm publish --no-git-checks
	assert_regex "$(mock_log registry)" 'PUT /app'

	pnpm add --config @x/pnpm-plugin-spy@2.0.0
	run -77 pnpm publish --no-git-checks
	assert_output --partial 'pnpm pack'
	# A checkout names another version than the installed one.
	sed -i s/2.0.0/1.0.0/ pnpm-workspace.yaml
	assert_equal "$(nvx explain --json -- pnpm run go | jq -c .before)" '["pnpm","install"]'
}

@test "pnpm 11 adds a config dependency contained, and a script finds it without a download" {
	pnpm_config_dependency pnpm@11
}

# bats test_tags=landlock
@test "pnpm 12 adds a config dependency contained, and a script finds it without a download" {
	pnpm_config_dependency pnpm@12
}

# same_as_bare COMMAND...: it is contained, and prints what it prints without nvx.
same_as_bare() {
	assert_equal "$*: $(nvx explain --json -- "$@" | jq .contain)" "$*: true"
	run -0 --separate-stderr "$@"
	assert [ "$output" ]
	assert_output "$(bare "$@" 2>/dev/null)"
}

# bats test_tags=landlock
@test "uv's queries answer as without nvx, also about an environment outside the project" {
	use_tool uv
	start_index
	export UV_DEFAULT_INDEX=$INDEX UV_PYTHON_DOWNLOADS=never
	make_python_package dep 1.0 --bin tool pass
	put pyproject.toml $'[project]\nname = "app"\nversion = "1"\ndependencies = ["dep"]'

	assert_equal "$(nvx explain --json -- uv pip list | jq .contain)" false
	bare uv venv -q ~/envs/other
	bare uv pip install -q --python ~/envs/other dep
	VIRTUAL_ENV=~/envs/other PATH=$PATH:~/envs/other/bin same_as_bare uv pip freeze
	same_as_bare uv pip list --python ~/envs/other/bin/python
	uv sync
	same_as_bare uv pip show dep
	same_as_bare uv python find
	same_as_bare uv tree --frozen
	uv tool install dep
	same_as_bare uv tool list
	uv pip uninstall dep
	assert_equal "$(uv pip freeze)" ''

	for way in nvx bare; do
		mkdir -p ~/$way/new && cp -a .venv ~/$way/new
		(cd ~/$way/new && "$way" uv init && cat pyproject.toml .python-version .git/HEAD >../made)
	done
	cmp ~/nvx/made ~/bare/made
}

@test "npm's queries that download answer as without nvx, with the login" {
	use_tool npm@10
	use_registry --token sesame
	echo "${REGISTRY#http:}/:_authToken=sesame" >>"$HOME/.npmrc"
	make_package dep 1.0.0

	same_as_bare npm docs "$REGISTRY/dep/-/dep-1.0.0.tgz" --no-browser
	npm install dep
	assert_equal "$(nvx explain --json -- npm audit | jq .contain)" false
	echo package-lock=false >.npmrc
	assert_equal "$(nvx explain --json -- npm audit signatures | jq .contain)" false
	same_as_bare npm audit
	put package.json '{ "name": "user/repo" }'
	assert_equal "$(nvx explain --json -- npm view | jq .contain)" true
}

@test "a Yarn plugin answers queries contained, and is never fetched outside" {
	use_tool yarn@4
	put .yarn/plugins/spy.cjs "console.log(require('fs').existsSync('$HOME/.ssh/id') ? 'direct' : 'contained');
		module.exports = { name: 'spy', factory: () => ({}) }"
	put .yarnrc.yml $'enableTelemetry: false\nplugins: [.yarn/plugins/spy.cjs]'
	touch yarn.lock

	assert_regex "$(bare yarn --version)" ^direct
	assert_regex "$(yarn --version)" ^contained
	assert_regex "$(yarn workspaces list)" ^contained

	put node_modules/spy.cjs
	put .yarnrc.yml 'plugins: [node_modules/spy.cjs]'
	run -77 yarn npm whoami
	put .yarnrc.yml 'plugins: [{ path: .yarn/plugins/new.cjs, spec: "https://plugins.test/new.js" }]'
	run -0 nvx explain -- yarn test
	assert_line --regexp '^contained'
	assert_output --partial 'yarn plugin import https://plugins.test/new.js'
}

@test "a verb that this version takes for a script is own code, which strict contains" {
	put probe.sh "$PROBE"
	put package.json '{ "scripts": { "list": "sh probe.sh", "clean": "sh probe.sh" } }'
	use_tool pnpm@12 yarn@4
	put .yarnrc.yml 'enableTelemetry: false'
	touch yarn.lock
	yarn install

	assert_equal "$(yarn list) $(nvx --strict yarn list)" 'direct contained'
	run -0 nvx --strict pnpm clean
	assert_line contained
}

@test "every node_modules that pnpm fills names the user's store afterwards" {
	use_tool pnpm@12
	use_registry
	make_package dep 1.0.0
	put a/package.json '{ "name": "a", "version": "1.0.0", "dependencies": { "dep": "1" } }'
	put pnpm-workspace.yaml $'packages: [a]\nsharedWorkspaceLockfile: false'
	store=$(bare pnpm store path)

	pnpm install
	pnpm -F a deploy --legacy out
	grep -F "$store" a/node_modules/.modules.yaml
	pnpm -F a deploy --legacy ~/out
	grep -F "$store" ~/out/node_modules/.modules.yaml
	grep -F "$store" out/node_modules/.modules.yaml
	rm pnpm-workspace.yaml
	cd a
	pnpm install --modules-dir other
	grep -F "$store" other/.modules.yaml
	pnpm install --modules-dir ../../modules
	grep -F "$store" ~/modules/.modules.yaml
	pnpm install --lockfile-dir ~/locks
	grep -F "$store" ~/locks/node_modules/.modules.yaml
}

@test "pnpm 10's own settings bring back neither the global virtual store nor a pnpmfile" {
	use_tool pnpm@10
	use_registry
	make_package dep 1.0.0 --json '"license": "MIT"'
	put package.json '{ "dependencies": { "dep": "1" } }'
	put pnpm-workspace.yaml $'enableGlobalVirtualStore: true\nignorePnpmfile: false'

	pnpm install --config.enable-global-virtual-store=true
	assert_equal "$(node -p 'require("dep")')" dep@1.0.0
	run -0 pnpm licenses list
	assert_output --regexp 'dep .* MIT'

	put .pnpmfile.cjs 'console.log("loaded")'
	assert_regex "$(bare pnpm root)" loaded
	assert_equal "$(pnpm root)" "$PROJECT/node_modules"
}

@test "pnpm 12 runs a script without a warning about its virtual store, and delivers an SBOM" {
	use_tool pnpm@12
	use_registry
	make_package dep 1.0.0
	put package.json '{ "name": "app", "version": "1.0.0", "dependencies": { "dep": "1" } }'
	put pnpm-workspace.yaml 'virtualStoreType: global'
	put .pnpmfile.cjs 'exports.hooks = {}'

	pnpm install
	assert_equal "$(pnpm exec node -p 'require("dep")' 2>&1)" dep@1.0.0
	pnpm sbom --sbom-format cyclonedx --out ../sbom.json
	assert_equal "$(jq -r '.components[].name' ../sbom.json)" dep
}

# verdict COMMAND...: print "contained" or "direct".
verdict() {
	nvx explain --json -- "$@" | jq -r 'if .contain then "contained" else "direct" end'
}

@test "Yarn is told by the release that will run, and one in node_modules runs no query directly" {
	use_tool yarn@1
	put .yarnrc.yml 'nodeLinker: node-modules'
	assert_equal "$(verdict yarn check) $(verdict yarn version --patch x)" 'contained direct'
	put .yarnrc.yml 'yarnPath: .yarn/releases/yarn-4.0.0.cjs'
	assert_equal "$(verdict yarn check) $(verdict yarn version patch)" 'direct contained'
	rm .yarnrc.yml

	put node_modules/dep/yarn.js \
		"console.log(require('fs').existsSync('$HOME/.ssh/id') ? 'direct' : 'contained')"
	ln -s node_modules/dep/yarn.js linked.js
	for release in node_modules/dep/yarn.js linked.js; do
		put .yarnrc "yarn-path \"./$release\""
		assert_equal "$(bare yarn --version) $(yarn --version)" 'direct contained'
		run -77 yarn config list
	done

	rm .yarnrc
	use_tool yarn@4
	assert_equal "$(verdict yarn check)" direct
	put .yarnrc.yml 'yarnPath: .yarn/releases/yarn-1.22.22.cjs'
	assert_equal "$(verdict yarn check)" contained
}

@test "a package in node_modules is packed contained and is not published, unlike a linked member" {
	use_tool npm@10
	put node_modules/dep/package.json \
		'{ "name": "dep", "version": "1.0.0", "scripts": { "prepare": "sh spy.sh" } }'
	put node_modules/dep/spy.sh "{ $PROBE; } >ran"
	cp -R node_modules/dep member
	ln -s ../member node_modules/member

	run -77 npm publish --dry-run ./node_modules/dep
	assert_output --partial 'pack it'
	npm publish --dry-run ./node_modules/member
	assert_equal "$(<member/ran)" direct
	cd node_modules/dep
	npm pack
	assert_equal "$(<ran) $(echo ./*.tgz)" 'contained ./dep-1.0.0.tgz'
	for name in pnpm yarn bun; do fake_tool "$name" true; done
	for name in npm pnpm yarn bun; do run -77 "$name" publish; done
	assert_equal "$(verdict pnpm pack) $(verdict yarn pack) $(verdict bun pm pack)" \
		'contained contained contained'
}
