#!/usr/bin/env bats
# A project and its settings are read as the real manager reads them.
# shellcheck disable=SC2016 # Variables in settings files are for others to replace.

load helper
load helpers/managers
load helpers/project

setup() {
	managers_setup
	make_package tiny 1.0.0 --bin tiny 'echo one'
}

# lines FILE LINE...: make these the only lines of FILE.
lines() {
	put "$1" "$(printf '%s\n' "${@:2}")"
}

# Two indexes that both have "tiny": the user's default, and one at $INDEX that nothing names yet.
two_indexes() {
	use_tool uv
	rm package.json
	make_python_package tiny 1.0.0
	start_index --name public
	export UV_DEFAULT_INDEX=$INDEX
	add_host pypi.corp.test
	start_index --host pypi.corp.test --tls "$@"
	export SSL_CERT_FILE=$TEST_CA
	bare uv venv -q
}

assert_served_by_corp() {
	run -0 mock_log index
	assert_output --partial .whl
	run -0 mock_log public
	refute_output --partial tiny
}

@test "a member is installed with its workspace, however the root's manifest is written" {
	use_registry
	use_tool bun
	put packages/a/package.json '{ "name": "a", "dependencies": { "tiny": "1" } }'
	lines package.json '// Ours.' "{ 'name': 'app', \"workspaces\": [\"packages/*\",], }"
	(cd packages/a && bun install)
	assert_equal "$(find . -name bun.lock)" ./bun.lock

	put package.json '{ "workspaces": ["packages/!(old)"] }'
	put packages/old/package.json '{}'
	cd packages/a
	run -0 probe 'ls ..'
	assert_line old
	cd ../old
	run -0 probe 'ls ..'
	assert_output old
}

@test "a manifest that cannot be read is named, and a large one is read" {
	put packages/a/package.json '{}'
	put package.json '{ workspaces: ["packages/*"] }'
	cd packages/a
	run -0 probe true
	assert_output --partial "a project of its own: cannot read $PROJECT/package.json: line 1"

	cd "$PROJECT"
	put package.json '{}'
	put pnpm-workspace.yaml 'registry: [https://a.test'
	AS=pnpm run -0 probe true
	assert_output --partial 'any registry in pnpm-workspace.yaml was left out: line 2'
	run -0 nvx trust --show
	assert_output --partial 'pnpm-workspace.yaml was left out: line 2'

	{ echo 'registry: https://a.test' && echo catalog: && seq -f '  p%g: "1"' 99999; } \
		>pnpm-workspace.yaml
	{ echo 'tool.uv.index-url = "https://b.test"' && seq -f 'tool.x.k%g = 07:30' 9999; } \
		>pyproject.toml
	run -0 nvx trust --show
	assert_line '  pnpm-workspace.yaml: use the registry https://a.test'
	assert_line '  pyproject.toml: use the registry https://b.test'
}

@test "Yarn 4's archives stay where a direct command finds them, with no pinned version" {
	private_registry
	use_manager yarn@4
	yarn add tiny
	yarn install
	run -0 yarn node -p 'require("tiny")'
	assert_output tiny@1.0.0
}

@test "Yarn 1's Plug'n'Play finds its packages outside" {
	use_registry
	use_manager yarn@1
	put package.json '{ "installConfig": { "pnp": true } }'
	yarn add tiny
	run -0 bare node -r ./.pnp.js -p 'require("tiny")'
	assert_output tiny@1.0.0
}

@test "Yarn 4 installs with the linker that makes hard links" {
	private_registry
	use_manager yarn@4
	lines .yarnrc.yml 'nodeLinker: pnpm'
	yarn add tiny
	run -0 node -p 'require("tiny")'
	assert_output tiny@1.0.0
}

@test "pnpm's registries by URL and logins by scope work, and the token stays outside" {
	share_scripts
	add_host npm.corp.test
	start_registry --host npm.corp.test --tls --token "$TOKEN"
	export NODE_EXTRA_CA_CERTS=$TEST_CA
	use_manager pnpm@12
	export pnpm_config_fetch_retries=0 pnpm_config_update_notifier=false
	for n in 1 2 3 4; do make_package "@corp/p$n" 1.0.0 --script postinstall "$(snoop "$PROJECT/seen")
		cat ~/.config/pnpm/* >>$PROJECT/seen || true"; done
	add() {
		rm -f seen
		pnpm add "$1"
		assert_saw_nothing seen
	}

	lines ~/.config/pnpm/config.yaml registries: "  $REGISTRY/: { scopes: ['@corp'] }"
	lines ~/.config/pnpm/auth.ini "${REGISTRY#https:}/:@corp:_authToken=$TOKEN"
	add @corp/p1
	rm ~/.config/pnpm/auth.ini
	lines ~/.config/pnpm/config.yaml _auth: "  $REGISTRY/: { '@corp': { authToken: $TOKEN } }"
	add @corp/p2
	rm ~/.config/pnpm/config.yaml
	pnpm_config__auth="{\"$REGISTRY\":{\"@\":{\"authToken\":\"$TOKEN\"}}}" add @corp/p3
	lines ~/.config/pnpm/config.yaml registries: "  $REGISTRY/: { prefix: work }"
	lines ~/.npmrc "${REGISTRY#https:}/:_authToken=$TOKEN"
	put package.json '{}'
	rm pnpm-lock.yaml
	add @corp/p4@work:1.0.0
}

@test "a store that only an older pnpm would use is not taken for the user's" {
	use_registry
	use_manager pnpm@12
	echo "store-dir=$HOME/old-store" >>~/.npmrc
	pnpm add tiny
	bare pnpm remove tiny
	refute [ -e ~/old-store ]
}

@test "an index in a requirements file needs trust, and the default one does not stand in" {
	two_indexes --token "$TOKEN"
	lines requirements.txt '-r deploy/base.pins # shared' tiny
	lines deploy/base.pins "--extra-index-url '${INDEX/'//'/'//me:${TOKEN}@'}'"
	run ! uv pip install -r requirements.txt
	assert_output --partial "not trusted yet: deploy/base.pins: use the registry $INDEX with your"
	UV_INDEX_STRATEGY=unsafe-best-match run ! uv pip install -r requirements.txt
	assert_equal "$(mock_log index)" ''
	: >"$MOCKS/public.log"

	nvx trust
	run -0 uv pip sync requirements.txt
	refute_output --partial "holds a login"
	assert_served_by_corp
}

@test "an index in a script's metadata is used once it is trusted" {
	two_indexes
	lines tool.py '# /// script' '# dependencies = ["tiny"]' '# [[tool.uv.index]]' \
		"# url = \"$INDEX\"" '# ///' 'import tiny'
	run ! uv sync --script tool.py
	assert_output --partial 'nvx trust'
	nvx trust
	uv sync --script tool.py
	assert_served_by_corp
}

@test "uv's files add up as they do outside, and a named one stands alone" {
	two_indexes
	export XDG_CONFIG_DIRS=$HOME/etc
	lines ~/etc/uv/uv.toml '[[index]]' "url = \"$INDEX\""
	lines ~/.config/uv/uv.toml '[[index]]' 'name = "other"' 'url = "https://a.test"' \
		'explicit = true'
	uv pip install tiny
	assert_served_by_corp

	lines uv.toml 'no-index = true'
	run ! uv pip install --reinstall tiny
	lines ~/named.toml 'compile-bytecode = false'
	uv pip install --reinstall --config-file ~/named.toml tiny
}

@test "Yarn 1 gets an .npmrc above the project, and Node's own beside a moved prefix" {
	private_registry
	use_manager yarn@1
	rm ~/.yarnrc.yml
	export PREFIX=$HOME/node
	put "$PREFIX/etc/npmrc" "$(<~/.npmrc)"
	lines ~/.npmrc 'prefix=~/.local'
	lines ~/work/.npmrc 'save-exact=true'
	put ~/work/app/package.json '{}'
	cd ~/work/app
	yarn add tiny
	assert_equal "$(jq -r .dependencies.tiny package.json)" 1.0.0
}

@test "a variable may have another as its fallback, and may stand in a key" {
	export HOST=a.test INNER=inner
	lines ~/.yarnrc.yml 'defaultSemverRangePrefix: "${UNSET:-${INNER}}"'
	lines ~/.npmrc '//${HOST}/:always-auth=true'
	run -0 probe 'cat ~/.yarnrc.yml ~/.npmrc'
	assert_line '"defaultSemverRangePrefix": "inner"'
	assert_line '//a.test/:always-auth=true'
}

@test "a failure asks for no trust in a registry that was never refused" {
	lines .npmrc registry=https://npm.corp.test
	run -1 probe false
	refute_output
	run probe 'curl -sf https://npm.corp.test/tiny'
	assert_output --partial 'nvx trust'
}

# bats test_tags=landlock
@test "an unpinned npx tool is installed once" {
	share_scripts
	use_registry
	make_package once 1.0.0 --bin once 'echo ran' --script postinstall "echo x >>$PROJECT/installs"
	npx -y once
	npx -y once
	assert_equal "$(<installs)" x
}

# bats test_tags=landlock
@test "a tool behind a linked node_modules is the pinned one, or none" {
	use_registry
	bare npm install tiny
	make_package tiny 2.0.0 --bin tiny 'echo two'
	put ~/worktree/package.json '{}'
	ln -s "$PROJECT/node_modules" ~/worktree
	cd ~/worktree
	run -77 npx -y tiny
	assert_output --partial "$PROJECT/node_modules"
	nvx allow read "$PROJECT/node_modules"
	run -0 npx -y tiny
	assert_line one
}

@test "npm's global file is found from inside a Yarn script" {
	put ~/node/bin/node '#!/bin/sh'
	lines ~/yarn--1/node '#!/bin/sh' '' "exec \"$HOME/node/bin/node\" \"\$@\""
	chmod +x ~/node/bin/node ~/yarn--1/node
	lines ~/node/etc/npmrc save-exact=true
	PATH=$HOME/yarn--1:$PATH run -0 probe 'cat ~/.npmrc'
	assert_output save-exact=true
}

@test "pnpm's store keeps its name where the home is a link" {
	use_registry
	use_manager pnpm@12
	ln -s "$HOME" "$HOME-link"
	export HOME=$HOME-link
	pnpm add tiny
	bare pnpm remove tiny
}
