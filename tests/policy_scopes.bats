#!/usr/bin/env bats
# Grants to one package, tool or script.

load helper
load helpers/policy

setup() {
	policy_setup
	echo '{"scripts":{"build:Prod":"x","test":"x"}}' >package.json
	export TOOL=tool PACKAGE=package ONE=one ALL=all
	fake_tool npm 'echo "got:${TOOL-}${PACKAGE-}${ONE-}${ALL-}"'
	for name in npx pnpm yarn bun uv; do
		cp "$FAKE_BIN/npm" "$FAKE_BIN/$name"
	done
}

# gets VALUES COMMAND...: of the four variables, the command has these under the strict level.
gets() {
	run -0 nvx --strict "${@:2}"
	assert_line "got:$1"
}

# bats test_tags=landlock
@test "a scoped grant reaches nothing outside its scope" {
	nvx allow env TOOL --tool test
	nvx allow env PACKAGE --package test
	nvx allow env ONE --script test
	nvx allow env ONE --script build:Prod
	nvx allow env ONE --script not-in-manifest
	nvx allow env ALL --scripts

	gets tool npx test
	gets oneall npm t
	gets oneall npm run build:Prod
	gets oneall yarn build:Prod
	gets all npm run build:prod
	gets all yarn not-in-manifest
	gets all pnpm exec test
	gets all bun test
	gets '' npm install test
	gets '' npm install-test
	gets '' npx other
	gets '' run npm test
}

@test "a script that would install first runs without its grants" {
	nvx allow env ALL --scripts
	printf '[project]\nname = "app"\n' >pyproject.toml
	gets all uv run --no-sync main
	gets '' uv run main
	assert_output --partial 'ran without the grants for scripts: it installs first'

	run -0 nvx --strict explain --json -- bun run test
	assert_output --partial BUN_OPTIONS
}

@test "a hint for own code names its script" {
	export SERVICE_API_KEY=secret
	fake_tool npm 'echo "SERVICE_API_KEY is not set" >&2; exit 1'
	echo '{"scripts":{"build all":"deploy $SERVICE_API_KEY"}}' >package.json
	run -1 nvx --strict npm run 'build all'
	assert_output --partial "nvx allow env SERVICE_API_KEY --script 'build all'"
}

@test "a scope's section needs trust in a project, and yields to a floor" {
	project_policy '[tool server]' 'allow_env = TOOL' '[script test]' 'allow_env = ONE'
	gets '' npm test
	assert_output --partial 'left out [script test] allow_env = ONE: '
	gets '' npx server
	run -0 nvx trust
	assert_line --partial '  [tool server] allow_env: '
	gets one npm test
	gets tool npx server

	user_config '[tool server]' 'allow_env = ALL'
	gets all npx server
	assert_output --partial 'it saw an empty folder in place of this project'

	system_config 'enforced = true' '[scripts]' 'allow_env = PACKAGE'
	run -0 with_system nvx --strict npm test
	assert_line got:package
	run -0 with_system nvx npx server
	assert_line got:
	run -0 with_system nvx allow env PACKAGE --script test
	run -77 with_system nvx allow env PACKAGE --package test
	run -77 with_system nvx --allow-env PACKAGE npm install
}

@test "a package's relative path starts from the project that is installed" {
	paths() {
		nvx policy explain --json --package @acme/x |
			jq -r '[.settings[] | select(.package) | .value] | join(" ")'
	}
	mkdir src && cd src
	user_config '[package @acme/x]' 'allow_write = .git/hooks'
	nvx allow write ./public/ --package @acme/x --global
	nvx allow write . --package @acme/x
	assert_equal "$(paths)" "$PROJECT/.git/hooks $PROJECT/public $PROJECT"
	new_project other
	assert_equal "$(paths)" "$PWD/.git/hooks $PWD/public"
}

@test "scoped grants are listed and revoked, and stored where the first release does not look" {
	nvx allow write public --package msw --global
	nvx allow env A --script 'build all'
	nvx allow env A --scripts
	nvx allow env A
	run -0 nvx grants
	assert_output $'env A\nenv A --script \'build all\'\nenv A --scripts\nwrite public --package msw --global'
	assert_equal "$(nvx grants --json | jq -c '[.grants[] | .script // .scripts // .package]')" \
		'[null,"build all",true,"msw"]'
	assert_equal "$(jq -sc '[.[].grants // empty]' "$STATE"/grants/*.json)" '[[{"kind":"env","value":"A"}]]'
	nvx audit | grep -qF 'write public --package msw --global'

	run -1 nvx grants revoke write public --package other
	nvx grants revoke write public
	nvx grants reset --scripts
	run -0 nvx grants
	assert_output $'env A\nenv A --script \'build all\''
}

@test "a bad scope is refused and nothing is stored" {
	for words in 'env A --tool a --package a' 'env A --script a --script b' 'env A --package a@1' \
		'env A --package @a/*' 'env A --package ../a' 'env A --script build:*' 'env A --package=' \
		'env A --script --global' 'advisory MAL-1 --scripts' 'package a --package a'; do
		read -ra words <<<"$words"
		run -64 nvx allow "${words[@]}"
	done
	[[ ! -e $STATE/grants ]]
}
