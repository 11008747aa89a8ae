#!/usr/bin/env bats
# The real mise, and a stand-in that treats PATH and npm as asdf and its Node plugin do.
# shellcheck disable=SC2016 # Scripts expand their own variables.

load helper

setup() {
	common_setup
	user_config '[isolation]' "tier = $TEST_TIER"
	use_registry
	use_osv
	make_package greeter 1.0.0 --bin greet 'echo hello' \
		--script postinstall "cat $HOME/.ssh/id_test >seen 2>/dev/null; true"
	marker >"$HOME/.ssh/id_test"
}

# lay_out_node PREFIX: the system's Node and npm 10, as in Node's archive.
lay_out_node() {
	need_tool npm@10
	mkdir -p "$1"/{bin,include/node,lib/node_modules}
	printf '#!/bin/sh\nCHOSEN=%s exec /usr/bin/node "$@"\n' "$1" >"$1/bin/node"
	chmod +x "$1/bin/node"
	cp -R "$TEST_TOOLS/npm@10/lib/node_modules/npm" "$1/lib/node_modules"
	ln -s ../lib/node_modules/npm/bin/npm-cli.js "$1/bin/npm"
}

# mise installs that archive from a mock, and puts its own wrapper around npm.
use_mise() {
	local name
	name=node-v20.0.0-linux-$(node -p process.arch)

	use_tool mise
	lay_out_node "$HOME/$name"
	tar -cC "$HOME" "$name" | gzip -1 >"$HOME/node.tar.gz"
	echo '[{ "version": "v20.0.0", "files": [] }]' >"$HOME/index.json"
	start_web
	mock_rule web 'tar.gz$' file "$HOME/node.tar.gz"
	mock_rule web 'index.json$' file "$HOME/index.json"
	export MISE_NODE_MIRROR_URL=$WEB/ MISE_NODE_VERIFY=0 MISE_USE_VERSIONS_HOST=0
	mise use --global node@20.0.0
	NODE=$HOME/.local/share/mise/installs/node/20.0.0
	grep -q 'mise reshim' "$NODE/bin/npm"
	TOOL_PATH=$HOME/.local/share/mise/shims:$TOOL_PATH
	use_nvx "$NVX_PREFIX"
}

script() {
	mkdir -p "${1%/*}"
	printf '#!/bin/sh\n%s\n' "$2" >"$1"
	chmod +x "$1"
}

# No registry has asdf. It puts its plugin's folder and Node's first, and the plugin wraps npm.
use_asdf() {
	NODE=$HOME/.asdf/installs/nodejs/20.0.0
	lay_out_node "$NODE"
	script "$HOME/.asdf/plugins/nodejs/shims/npm" '"$(asdf where nodejs)/bin/npm" "$@" || exit
		case "$ASDF_SKIP_RESHIM $*" in " "*" -g "*) asdf reshim ;; esac'
	script "$HOME/.asdf/bin/asdf" 'node=~/.asdf/installs/nodejs/20.0.0
		PATH=~/.asdf/plugins/nodejs/shims:$node/bin:$PATH
		case $1 in
		where) echo "$node" ;;
		which) command -v "$2" ;;
		exec) shift && exec "$@" ;;
		reshim) mkdir -p ~/.asdf/shims && cd ~/.asdf/shims && for name in $(ls "$node/bin"); do
			printf "#!/bin/sh\nexec asdf exec $name \"\$@\"\n" >"$name" && chmod +x "$name"
		done ;;
		esac'
	TOOL_PATH=$HOME/.asdf/shims:$HOME/.asdf/bin:$TOOL_PATH
	use_nvx "$NVX_PREFIX"
	asdf reshim
}

assert_global_install() {
	run -0 npm install -g greeter
	refute_output --regexp 'nvx:|not found'
	assert_equal "$(<"$NODE/lib/node_modules/greeter/seen")" ''
	run -0 greet
	assert_output hello
}

assert_nested_install() {
	echo 'require("child_process").execSync("npm install greeter"); console.log(process.env.CHOSEN)' \
		>nested.js
	echo '{ "scripts": { "setup": "node nested.js" } }' >package.json

	bare npm run setup
	assert_equal "$(<node_modules/greeter/seen)" "$(<"$HOME/.ssh/id_test")"
	rm -r node_modules
	run -0 npm run -s setup
	assert_output --partial 20.0.0
	assert_equal "$(<node_modules/greeter/seen)" ''
}

@test "under mise a global install gives its command, and a script's install is contained" {
	use_mise
	assert_global_install
	assert_nested_install

	PATH=$SHIMS:$NODE/bin:$PATH run -0 npm uninstall -g greeter # As after `mise activate`.
	assert [ ! -L "$HOME/.local/share/mise/shims/greet" ]
}

@test "under asdf a global install gives its command, and a script's install is contained" {
	use_asdf
	assert_global_install
	assert_nested_install
}

@test "explain names the version manager that will be asked, and does not run it" {
	use_asdf
	sed -i '1a echo "$*" >>~/asked' "$HOME/.asdf/bin/asdf"
	echo '{}' >package.json

	run -0 nvx explain -- npm install
	assert_output --partial 'asdf will be asked which npm to run'
	assert_output --partial 'asdf will be asked which node to run'
	PATH=$SHIMS:$HOME/.asdf/plugins/nodejs/shims:$PATH run -0 nvx explain -- npm install
	assert_output --partial 'asdf will be asked which npm to run'
	assert [ ! -e "$HOME/asked" ]

	run -0 npm install greeter
	refute_output --partial 'will be asked'
	assert grep -qx 'which npm' "$HOME/asked"
}
