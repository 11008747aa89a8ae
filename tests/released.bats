#!/usr/bin/env bats
# What a release stored still opens. tests/data/format-1 holds a home as commit 15f7463 left it
# at /tmp/home, and what that release printed of it.

load helper

setup() {
	common_setup
	SAMPLE=$SOURCE/tests/data/format-1
	export HOME=/tmp/home
	rm -rf "$HOME"
	cp -R "$SAMPLE/home" "$HOME"
	cd "$HOME/app" || return
}

@test "the grants, audit record and quarantine of format 1 list as they did" {
	for command in grants audit quarantine; do
		run -0 --separate-stderr nvx "$command" --json
		# Later releases may add fields.
		jq -se --slurpfile was "$SAMPLE/$command.json" 'contains($was) and length == ($was | length)' <<<"$output"
	done
}

@test "the opt-in, trust and grants of format 1 apply, and its quarantine restores" {
	fake_tool npm "cat $HOME/data/file"
	fake_tool npx 'echo "${SERVICE_TOKEN:-none} ${PROJECT_TOKEN:-none}"'
	export SERVICE_TOKEN=service PROJECT_TOKEN=project

	run -0 nvx explain --json -- npm install
	jq -e '.contain and .sandbox.hosts == ["trusted.example.com:443", "granted.example.com:443"]' <<<"$output"
	assert_equal "$(npm install)" text
	assert_equal "$(npx linter)" 'none project'
	assert_equal "$(npx server)" 'service none'
	nvx quarantine restore 1
	assert_equal "$(<.vscode/tasks.json)" planted

	cd ../other
	run -0 nvx explain --json -- npm install
	jq -e '.contain == false' <<<"$output"
}
