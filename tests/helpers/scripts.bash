# For the tests of dependencies' install scripts.

load "$SOURCE/tests/helpers/managers"

scripts_setup() {
	managers_setup
	use_registry
	printf '%s\n' "npmRegistryServer: $REGISTRY" 'unsafeHttpWhitelist: [127.0.0.1]' \
		'enableTelemetry: false' 'enableScripts: true' >"$HOME/.yarnrc.yml"
}

# with_scripts TOOL: use that manager, set to run every dependency's scripts.
with_scripts() {
	use_manager "$1"
	[[ $1 != pnpm@10 ]] || sed -i 's/^only-built.*/dangerously-allow-all-builds=true/' "$HOME/.npmrc"
}

# installed NAME: print the real folder of the installed package NAME.
installed() {
	realpath -e "node_modules/$1" 2>/dev/null || realpath -e .yarn/unplugged/*/node_modules/"$1"
}

# edit_manifest FILTER: change the project's package.json with jq.
edit_manifest() {
	local text

	text=$(jq "$1" package.json)
	echo "$text" >package.json
}

# A script that says in its file "verdict" whether it could read the project's source.
SPY='if grep -q marker- "$PROJECT_DIR/main.js"; then echo read; else echo denied; fi >verdict'

# spy_package NAME [OPTION...]: a package with that script, and a source file for it to look for.
spy_package() {
	marker >"$PROJECT/main.js"
	make_package "$1" 1.0.0 --script "${EVENT:-postinstall}" "PROJECT_DIR=$PROJECT; $SPY" "${@:2}"
}

# assert_verdict WORD FOLDER
assert_verdict() {
	assert_equal "$(<"$2/verdict")" "$1"
	rm "$2/verdict"
}

# place_package NAME SCRIPT: install it by hand, for a fake npm that runs all scripts at once and
# fails as the last does. It starts them as the real one does, and costs no time.
place_package() {
	mkdir -p "node_modules/$1"
	echo "{ \"name\": \"$1\", \"version\": \"1.0.0\" }" >"node_modules/$1/package.json"
	echo "$2" >"node_modules/$1/script"
	edit_manifest ".dependencies[\"$1\"] = \"1.0.0\""
	# shellcheck disable=SC2016
	fake_tool npm 'export INIT_CWD=$PWD; exec 3<&0
		for each in node_modules/*/; do
			(cd "$each"; exec env --default-signal "$npm_config_script_shell" -c ". ./script" <&3 3<&-) &
		done
		trap : INT; wait $!; status=$?; wait; exit $status'
}
