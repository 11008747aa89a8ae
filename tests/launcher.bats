#!/usr/bin/env bats
# The way from a shim to the real tool.
# shellcheck disable=SC2016 # Fake tools expand their own variables.

load helper

# A tool that says whether it can read the home.
probe_tool() {
	echo secret >"$HOME/.ssh/id"
	fake_tool "$1" 'if [ -e "$HOME/.ssh/id" ]; then echo direct; else echo contained; fi'
}

@test "every shim name reaches its own real tool" {
	for name in npm npx pnpm pnpx pn pnx yarn yarnpkg bun bunx uv uvx pyx corepack; do
		fake_tool "$name" "echo real $name"
		run -0 "$name" --version
		assert_output "real $name"
	done
}

@test "a direct command is an exec, and a contained one is not" {
	fake_tool npm 'echo $$'

	run -0 sh -c 'echo $$; exec npm test'
	assert_equal "${lines[1]}" "${lines[0]}"
	run -0 sh -c 'echo $$; exec npm install'
	refute [ "${lines[1]}" = "${lines[0]}" ]
}

@test "arguments arrive byte for byte, and flags after the command are its own" {
	local words=(tsc --strict '' 'a b' $'line\nbreak' $'\xff\e[1m' '*' -- -y --agent-mode)
	fake_tool npx 'printf "%s\0" "$@"'
	fake_tool npm 'shift; printf "%s\0" "$@"'

	cmp <(printf '%s\0' "${words[@]}") <(npx "${words[@]}")
	cmp <(printf '%s\0' "${words[@]}") <(npm run "${words[@]}")
}

@test "a trailing --no-sandbox or --standard is passed on, frees nothing, and is named" {
	probe_tool npm
	echo 'echo "$@"' >>"$FAKE_BIN/npm"

	for flag in --no-sandbox --standard; do
		run -0 --separate-stderr nvx -q npm install "$flag"
		assert_output "contained"$'\n'"install $flag"
		assert_regex "${stderr:?}" "$flag did not apply to nvx"
	done
	run -0 npm test --no-sandbox
	assert_output "direct"$'\n'"test --no-sandbox"

	# After a program's name the flag is that program's, as Chromium's is.
	probe_tool npx
	for words in 'npx tool' 'npm exec tool --' 'nvx run npx tool' 'nvx run true'; do
		run -0 sh -c "$words --no-sandbox"
		refute_output --regexp 'direct|did not apply'
	done
	run -0 npx --no-sandbox --yes tool
	assert_output --partial 'did not apply'
}

@test "--no-sandbox runs directly, and is announced and recorded even under -q" {
	probe_tool npm

	run -0 --separate-stderr nvx -q --no-sandbox npm install
	assert_output direct
	assert_regex "$stderr" 'no sandbox'
	run -0 nvx audit
	assert_output --partial no_sandbox
}

@test "--strict contains own code, and --standard never frees an install" {
	probe_tool npm
	probe_tool other

	assert_equal "$(npm test) $(nvx other)" 'direct direct'
	assert_equal "$(nvx --strict npm test) $(nvx --strict other)" 'contained contained'
	assert_equal "$(nvx --strict npm whoami)" direct
	user_config '[isolation]' 'level = strict'
	assert_equal "$(npm test) $(nvx --standard npm test)" 'contained direct'
	assert_equal "$(nvx --standard npm install)" contained
}

@test "nvx run contains any program, and a path counts by its last part" {
	probe_tool npm
	probe_tool other

	assert_equal "$(nvx run other) $(nvx run npm test)" 'contained contained'
	assert_equal "$(nvx "$FAKE_BIN/npm" install) $(nvx "$SHIMS/npm" install)" 'contained contained'
	assert_equal "$(nvx "$FAKE_BIN/npm" test)" direct
}

@test "a missing tool exits 127 and one that is not executable 126, however often the shims are listed" {
	ln -s "$SHIMS" "$HOME/again"
	PATH=$HOME/again:$PATH

	run -127 bun install
	assert_output --partial 'bun is not installed'
	echo >"$FAKE_BIN/bun"
	run -126 "$SHIMS/bun" install
	assert_output --partial 'not executable'
	run -127 nvx no-such-thing
	fake_tool bun 'echo ran'
	run -0 bun install
	assert_output ran
}

@test "a wrapper that leads back to nvx ends in an error" {
	for wrapper in 'exec npm "$@"' 'npm --more "$@"'; do
		fake_tool npm "$wrapper"
		run -126 npm test
		assert_output --partial 'keeps leading back to nvx'
		run -126 npm install
		assert_output --partial 'keeps leading back to nvx'
	done
	fake_tool npm '[ "$2" = 0 ] && echo done || npm run $(($2 - 1))'
	run -0 npm run 10
	assert_output 'done'
}

@test "a wrapper before the shim runs once" {
	mkdir "$HOME/wrappers"
	printf '#!/bin/sh\necho wrapper\nexec %s/npm "$@"\n' "$SHIMS" >"$HOME/wrappers/npm"
	chmod +x "$HOME/wrappers/npm"
	fake_tool npm 'echo real'

	PATH=$HOME/wrappers:$PATH run -0 npm test
	assert_output $'wrapper\nreal'
}

@test "the real tool never comes from the project, a cache or a relative PATH entry" {
	fake_tool npm 'echo real'
	for dir in "$PROJECT/bin" "$HOME/.cache/nvx/bin" "$HOME/elsewhere"; do
		mkdir -p "$dir"
		printf '#!/bin/sh\necho planted\n' >"$dir/npm"
		chmod +x "$dir/npm"
	done
	ln -s "$PROJECT/bin" "$HOME/linked"

	for dir in "$PROJECT/bin" "$HOME/.cache/nvx/bin" "$HOME/linked" ../elsewhere; do
		PATH=$SHIMS:$dir:$PATH run -0 npm test
		assert_output real
	done
	PATH=$SHIMS:$HOME/elsewhere:$PATH run -0 npm test
	assert_output planted
}

@test "inside its own sandbox nvx runs straight through" {
	fake_tool npx 'readlink /proc/self/ns/mnt'
	fake_tool npm "readlink /proc/self/ns/mnt; npx x; $SHIMS/npx x; nvx --no-sandbox npx x"

	run -0 npm install
	assert_equal "$(sort -u <<<"$output" | wc -l) ${#lines[@]}" '1 4'
	refute_output --partial "$(readlink /proc/self/ns/mnt)"
}

@test "no variable, Docker's filter or bubblewrap passes for nvx's own sandbox" {
	fake_tool npm 'cat "$HOME/.ssh/id" 2>/dev/null; echo ran'
	echo secret >"$HOME/.ssh/id"
	export NVX_SANDBOX=1 NVX_INSIDE=1 container=docker

	for outer in env like-docker 'bwrap --unshare-user --unshare-pid --dev-bind / / --proc /proc'; do
		# shellcheck disable=SC2086
		run -0 --separate-stderr $outer npm install
		assert_output ran
		# shellcheck disable=SC2086
		run -0 $outer npm test
		assert_output $'secret\nran'
	done
}

@test "a direct npm gets the caller's variables and only those that stop it installing" {
	echo '{ "scripts": { "show": "env" } }' >package.json
	export https_proxy=http://proxy.test:3128 MADE_UP=1

	run -0 comm -3 <(npm run -s show | sort) <(bare npm run -s show | sort)
	run -1 grep -Ev '^\s*(PATH|_|NVX_HOPS|npm_config_workspaces_update)=' <<<"${output:-_=}"
}

@test "bad usage exits 64 and names the cause" {
	run -64 nvx --sandbox npm install
	assert_output --partial 'unknown option --sandbox'
	run -64 nvx --network
	run -64 nvx --network offlin npm install
	assert_output --partial offlin
	run -64 nvx --strict --standard npm test
	run -64 nvx run
	run -64 nvx
	run -0 nvx --version
	assert_output --regexp '^nvx [0-9.]+$'
	run -0 nvx allow --help
	assert_output --partial 'nvx allow host|read'
}

@test "explain prints the plan, runs nothing, stores nothing, and shows no value" {
	fake_tool npm 'touch ran'
	local secret
	secret=$(marker)

	MY_KEY=$secret run -0 nvx --allow-env MY_KEY explain --json -- npm i left-pad
	refute_output --partial "$secret"
	jq -e --arg root "$PROJECT" '.contain and .class == "install" and .reason != "" and
		.project == $root and (.sandbox.variables | index("MY_KEY")) and
		any(.sandbox.mounts[]; .kind == "write" and .target == $root)' <<<"$output"
	nvx explain --json -- bun test | jq -e '.contain == false and .class == "script"'
	run -0 nvx explain npm ci
	assert_line --index 0 --regexp '^contained \(install\): '
	refute [ -e ran ]
	refute [ -e "$HOME/.cache" ]
	refute [ -e "$HOME/.local" ]
}

@test "a traced direct command keeps its status and its signal" {
	export NVX_TRACE=1
	fake_tool npm 'exit 42'
	run -42 npm test
	fake_tool npm 'kill -TERM $$'
	run -143 npm test
	run -0 nvx audit --json --event run
	assert_equal "$(jq -sc 'map(.status)' <<<"$output")" '[42,143]'
}

local_tool() {
	mkdir -p node_modules/.bin
	touch node_modules/.bin/lint
	chmod +x node_modules/.bin/lint
	probe_tool npx
}

@test "npx NAME is own code only when the project has it and its script or hook calls" {
	local_tool
	echo '{ "scripts": { "a": "npx lint; npx lint@1; npx absent; npx -p lint lint" } }' >package.json
	git init -q
	printf '#!/bin/sh\nnpx lint\n' >.git/hooks/pre-commit
	chmod +x .git/hooks/pre-commit

	assert_equal "$(npx lint)" contained
	assert_equal "$(npm run -s a | xargs)" 'direct contained contained contained'
	run -0 git -c user.name=a -c user.email=a@b.test commit -q --allow-empty -m x
	assert_output direct
	assert_equal "$(npm_lifecycle_event=a npm_package_json=$HOME/other/package.json npx lint)" contained
	run -0 nvx audit
	assert_output --partial local_tool
}

@test "local_tools = direct drops the test of the caller, and strict drops the exception" {
	local_tool
	user_config '[isolation]' 'local_tools = direct'

	assert_equal "$(npx lint) $(npx absent) $(nvx --strict npx lint)" 'direct contained contained'
}
