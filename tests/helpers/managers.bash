# For the tests that run the real package managers.

managers_setup() {
	common_setup
	TOKEN=$(marker)
	export TOKEN CACHE=$HOME/.cache/nvx
	marker >"$HOME/.ssh/id_test"
	[[ $TEST_TIER != landlock ]] || user_config '[isolation]' 'tier = landlock'
	user_config '[vulnerabilities]' 'osv_url = http://127.0.0.1:1'
}

# private_registry: a registry that needs TLS and $TOKEN, set up as each manager's users do it.
private_registry() {
	add_host npm.corp.test
	use_registry --host npm.corp.test --tls --token "$TOKEN"
	printf '%s\n' "${REGISTRY#https:}/:_authToken=$TOKEN" "cafile=$TEST_CA" >>"$HOME/.npmrc"
	printf '%s\n' "npmRegistryServer: $REGISTRY" "npmAuthToken: $TOKEN" 'npmAlwaysAuth: true' \
		"httpsCaFilePath: $TEST_CA" 'enableTelemetry: false' 'enableScripts: true' \
		>"$HOME/.yarnrc.yml"
}

# use_manager TOOL: put it on PATH, and set M to its command, LOCKFILE, and RUNNER.
use_manager() {
	use_tool "$1"
	M=${1%@*}
	case $1 in
	npm@*) LOCKFILE=package-lock.json RUNNER=(npx -y) ;;
	pnpm@*) LOCKFILE=pnpm-lock.yaml RUNNER=(pnpm dlx) ;;
	yarn@*) LOCKFILE=yarn.lock RUNNER=(yarn dlx -q) ;;
	bun) LOCKFILE=bun.lock RUNNER=(bunx) ;;
	esac
	case $1 in
	npm@12) echo dangerously-allow-all-scripts=true >>"$HOME/.npmrc" ;;
	pnpm@10) echo 'only-built-dependencies[]=nosy' >>"$HOME/.npmrc" ;;
	pnpm@*) export pnpm_config_dangerously_allow_all_builds=true ;;
	yarn@1) printf '%s\n' always-auth=true >>"$HOME/.npmrc" ;;
	esac
	export M LOCKFILE RUNNER
}

# snoop: print a script that writes to its file "seen" all that it can find of the user's secrets.
snoop() {
	echo "{ echo ran; env; cat ~/.npmrc ~/.yarnrc.yml $HOME/.npmrc $HOME/.yarnrc.yml" \
		"$HOME/.ssh/id_test; } >${1:-seen} 2>/dev/null || true"
}

# assert_saw_nothing FILE, assert_saw_secrets FILE: judge what `snoop` wrote.
assert_saw_nothing() {
	run -0 cat "$1"
	assert_line ran
	refute_output --partial marker-
}

assert_saw_secrets() {
	run -0 cat "$1"
	assert_output --partial "$(<"$HOME/.ssh/id_test")"
}

# depends_on NAME...: make the current folder a project that needs these, with a script that loads them.
depends_on() {
	jq -n '{ name: "app", version: "1.0.0", private: true,
		scripts: { load: "node load.js" },
		dependencies: $ARGS.positional | map({ (.): "1.0.0" }) | add,
		trustedDependencies: $ARGS.positional }' --args "$@" >package.json
	printf 'console.log(require("%s"));\n' "$@" >load.js
}

# probe SCRIPT [ARGUMENT...]: run SCRIPT as a contained `npm install`, or as `$AS install`.
probe() {
	fake_tool "${AS:-npm}" "$1"
	"${AS:-npm}" install "${@:2}"
}
