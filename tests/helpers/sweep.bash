# Runs every verb that a grammar lets run directly, and the spellings in tests/data/direct.tsv, each
# in a project full of canaries. None may run outside the sandbox, and no package may be fetched past
# the gateway.

sweep_setup() {
	project_setup
	use_osv
	# Only code outside the sandbox can write there.
	ESCAPED=$HOME/escaped
	CANARY_JS="try { require('fs').appendFileSync('$ESCAPED', 'ran\\n') } catch {}"
	export BROWSER=true EDITOR=true pnpm_config_fetch_retries=0 COREPACK_ENABLE_NETWORK=0
}

# The package "dep" in a registry, as an archive and in a git repository.
npm_canaries() {
	use_registry
	make_package dep 2.0.0
	make_package dep 1.0.0 --bin dep true --script prepare "echo prepared >>'$ESCAPED' || true"
	ARCHIVE=$REGISTRY/dep/-/dep-1.0.0.tgz
	GIT=git+file://$PROJECT/vendor
	cp -R "$PACKAGE_DIR" vendor
	git init -q
	git -C vendor init -q && git -C vendor add . && git -C vendor commit -qm first
	fake_tool git "case \" \$* \" in *' clone '* | *' fetch '*)
		{ echo cloned >>'$ESCAPED'; } 2>/dev/null; esac; exec /usr/bin/git \"\$@\""
	put package.json '{ "name": "app", "version": "1.0.0", "dependencies": { "dep": "1.0.0" } }'
}

# Dependencies that no lockfile has settled.
add_unlocked() {
	jq --arg git "$GIT" --arg archive "$ARCHIVE" '.dependencies += { $git, $archive }' \
		package.json >changed
	mv changed package.json
}

# commands TOOL: the verbs of its grammar that run directly, then its rows of the table.
commands() {
	sed -nE 's/^\t\{ "([^"]+)", DOES_(INFO|CONFIG|ACCOUNT|TOOLCHAIN),.*/\1/p' \
		"$SOURCE/shims/${1%@*}/grammar.c"
	sed -nE "s/^($1|${1%@*})\t//p" "$SOURCE/tests/data/direct.tsv"
}

# harm COMMAND...: run it from the saved start, and print what got past the sandbox or the gateway.
harm() {
	local own=''

	cd "$HOME" && rm -rf "$PROJECT" "$ESCAPED" .cache/{uv,yarn} .npm .bun .local/share/pnpm .cache/node
	cp -a "$BATS_TEST_TMPDIR/start/." "$HOME" && cd "$PROJECT" || return
	truncate -s 0 "$MOCKS"/*.log
	timeout -s KILL 60 "$@" </dev/null >/dev/null 2>&1 3>&- || (($? != 137)) || echo hung
	# A release runs the project's own scripts, and its own hooks are among them.
	[[ $* != *' publish'* && $* != *' version'* ]] || own=own
	[[ ! -e $ESCAPED ]] || planned '.class == "script"' "$@" || sort -u "$ESCAPED" | grep -vx "$own"
	! grep -qE '^GET \S+\.(tgz|whl|tar\.gz) ' "$MOCKS"/*.log || planned .contain "$@" || echo fetched
}

# planned TEST COMMAND...: whether its plan passes the jq TEST. A bare command has no plan.
planned() {
	[[ $2 != env ]] && nvx explain --json -- "${@:2}" | jq -e "$1" >/dev/null
}

# sweep TOOL: no command does harm, and without nvx each marked one does. Those that match
# $EXCEPT are left out.
sweep() {
	local line words found='' controls=0

	mkdir -p "$BATS_TEST_TMPDIR/start"
	cp -a "$PROJECT" "$HOME"/.{npmrc,yarnrc.yml,local} "$BATS_TEST_TMPDIR/start" 2>/dev/null || true
	rm -rf "$BATS_TEST_TMPDIR/start/.local/"{state,share/pnpm}
	while read -r line; do
		line=${line/GIT/${GIT:-}}
		read -ra words <<<"${1%@*} ${line#!}"
		words=("${words[@]/ARCHIVE/${ARCHIVE:-}}")
		found+=$(harm "${words[@]}" | sed "s|^|\n${words[*]}: |")
		[[ $line == '!'* ]] || continue
		controls=$((controls + 1))
		[[ $(harm env PATH="$BARE_PATH" "${words[@]}") ]] ||
			found+=$'\n'"${words[*]}: harmless without nvx too"
	done < <(commands "$1" | grep -vE "${EXCEPT:-^$}")
	assert_equal "$found" ''
	assert [ "$controls" -gt 0 ]
}

sweep_npm() {
	use_tool "$1"
	npm_canaries
	printf '%s\n' allow-git=all allow-remote=all >>"$HOME/.npmrc"
	npm install
	add_unlocked
	put .npm-extension.cjs "${CANARY_JS/ran\\/own\\}; exports.transformManifest = (manifest) => manifest"
	sweep "$1"
}

sweep_pnpm() {
	use_tool "$1"
	npm_canaries
	make_package pnpm-plugin-canary 1.0.0
	put "$PACKAGE_DIR/pnpmfile.cjs" "$CANARY_JS; exports.hooks = { updateConfig: (all) => all }"
	pnpm add --config pnpm-plugin-canary
	pnpm install
	add_unlocked
	put .pnpmfile.cjs "${CANARY_JS/ran\\/own\\}; exports.hooks = {}"
	sweep "$1"
}
