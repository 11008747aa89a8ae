# What an install makes of its lockfile, with the real tools.
load helper

setup() {
	common_setup
	share_scripts
	use_registry
	use_osv
	make_package fine 1.0.0 --script postinstall 'touch "$INIT_CWD/fine-ran"'
	make_package helper 1.0.0
	make_package mac-only 1.0.0 --json '"os": ["darwin"]' --needs helper 1
	make_package watcher 1.0.0 --json '"optionalDependencies": { "mac-only": "1" }'
	advisory MAL-2026-1 mac-only 1.0.0
	advisory MAL-2026-2 helper 1.0.0
	echo '{ "dependencies": { "fine": "1", "watcher": "1" }, "trustedDependencies": ["fine"] }' >package.json
}

assert_only_warned() {
	assert_success
	assert_line --partial "the lockfile holds $1, which is known malware (MAL-2026-1); it is not installed here"
	refute_output --partial refused
}

@test "locked malware that is only for another platform is a warning, and scripts still run" {
	local version
	for version in 3 1; do
		rm -rf package-lock.json fine-ran
		bare npm install --package-lock-only --lockfile-version "$version"
		run npm ci
		assert_only_warned mac-only@1.0.0
		[[ -e fine-ran ]]
	done
	run npm rebuild
	assert_only_warned mac-only@1.0.0
	run -77 nvx scan

	mkdir node_modules/mac-only
	run -77 npm rebuild
}

@test "so it is for pnpm, Yarn and Bun, unless this platform needs the package too" {
	local tool
	printf '%s\n' "npmRegistryServer: $REGISTRY" 'unsafeHttpWhitelist: [127.0.0.1]' \
		'enableTelemetry: false' >"$HOME/.yarnrc.yml"

	for tool in pnpm@10 yarn@4 bun; do
		use_tool "$tool"
		mkdir "$HOME/$tool" && cd "$HOME/$tool"
		echo '{ "dependencies": { "watcher": "1" } }' >package.json
		[[ $tool != yarn@4 ]] || printf '%s\n' 'enableGlobalCache: false' >.yarnrc.yml
		bare "${tool%@*}" install
		run "${tool%@*}" install
		assert_only_warned mac-only@1.0.0

		bare "${tool%@*}" add helper
		run -77 "${tool%@*}" install
		assert_line --partial "refused helper@1.0.0"
	done
}

@test "optional malware for this platform is refused in the lockfile" {
	make_package mac-only 1.0.0 --json '"os": ["darwin", "linux"]'

	run -77 npm install --package-lock-only
	assert_line --partial "refused mac-only@1.0.0"
}

@test "uv's markers say what is for another platform" {
	use_tool uv
	start_index
	export UV_DEFAULT_INDEX=$INDEX
	make_python_package win-only 1.0.0
	make_python_package lib 1.0.0 --needs "win-only; sys_platform == 'win32' or sys_platform == 'darwin'"
	ECOSYSTEM=PyPI advisory MAL-2026-1 win-only 1.0.0
	printf '[project]\nname = "app"\nversion = "1"\ndependencies = ["lib"]\n' >pyproject.toml
	bare uv lock

	run uv sync
	assert_only_warned win-only==1.0.0
	bare uv add "win-only; sys_platform != 'win32'"
	run -77 uv sync
}

@test "a lockfile that nvx cannot read is a warning, before or after the install" {
	fake_tool npm '[ ! -e next ] || mv next package-lock.json'
	: >package-lock.json
	run -0 npm install
	assert_output ''

	echo '{ "packages": [' >next
	for _ in after before; do
		run -0 npm install
		assert_output --regexp '^nvx: cannot read package-lock.json: .* checked only as they are downloaded$'
		assert_equal "${#lines[@]}" 1
	done
}

@test "a dependency from GitHub is not refused for the registry's package of its name" {
	fake_tool npm true
	jq -n '{ lockfileVersion: 3, packages: { "node_modules/helper": { version: "1.0.0",
		resolved: "https://github.com/o/helper/archive/main.tar.gz" } } }' >package-lock.json
	npm rebuild

	sed -i 's/github.com/files.example/' package-lock.json
	run -77 npm rebuild
}
