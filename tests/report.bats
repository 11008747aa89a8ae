#!/usr/bin/env bats
# What a contained command is given, and what nvx says of the rest.
# shellcheck disable=SC2016 # Fake tools expand their own variables.

load helper

# Run the command that the last output offers for TEXT.
apply_fix() {
	eval "$(grep -F -A1 -- "$1" <<<"$output" | sed -n 's/^ *\$ //p')"
}

@test "a clean run says nothing, on a terminal too, and --verbose says why" {
	fake_tool npm 'echo out'

	GITHUB_TOKEN=x run -0 npm install
	assert_output out
	run -0 script -qec 'npm install' /dev/null
	assert_output $'out\r'
	run -0 nvx --verbose npm install
	assert_output --partial 'npm is contained'
}

@test "settings pass and other variables do not, until they are granted" {
	share_scripts
	fake_tool npm env
	export CI=true NODE_ENV=production LC_ALL=C CFLAGS=-O1 MADE_UP=1 CMAKE_API_TOKEN=2
	export NODE_OPTIONS=--max-old-space-size=99

	run -0 npm install
	for kept in CI=true NODE_ENV=production LC_ALL=C CFLAGS=-O1 "NODE_OPTIONS=$NODE_OPTIONS"; do
		assert_line "$kept"
	done
	refute_output --regexp 'MADE_UP|CMAKE_API_TOKEN'
	NODE_OPTIONS='--require /editor/debug.js' run -0 nvx --allow-env MADE_UP npm install
	assert_line MADE_UP=1
	refute_output --partial NODE_OPTIONS
}

@test "a failed run names a withheld variable, and its fix works" {
	fake_tool npx 'test -n "$SERVICE_API_KEY"'
	export SERVICE_API_KEY=value-of-key

	run -1 npx server
	refute_output --partial value-of-key
	assert_line --partial '$ nvx allow env SERVICE_API_KEY --tool server'
	apply_fix 'SERVICE_API_KEY was withheld'
	run -0 npx server
	run -1 npx other
	run -1 nvx -q npx other
	assert_output ''
}

@test "an argument that names a hidden path is named, and its fix works" {
	mkdir "$HOME/my docs" "$HOME/out"
	echo text >"$HOME/my docs/a"
	fake_tool npx 'cat "$2/a"'

	run -1 npx reader "$HOME/my docs"
	apply_fix 'names ~/my docs'
	run -0 npx reader "$HOME/my docs"
	assert_output text

	fake_tool npx 'mkdir -p "$HOME/out"; echo kept >"${2#--to=}"'
	run -0 npx writer --to="$HOME/out/result"
	apply_fix 'nothing that it writes is kept'
	run -0 npx writer --to="$HOME/out/result"
	assert_equal "$output$(<"$HOME/out/result")" kept
}

@test "--agent-mode gives notices and errors as JSON lines on stderr" {
	fake_tool npm 'echo out; exit 3'

	GITHUB_TOKEN=x run -3 --separate-stderr nvx --agent-mode npm install
	assert_output out
	jq -e '.level == "hint" and .event == "env_withheld" and .subject == "GITHUB_TOKEN" and
		.fix == "nvx allow env GITHUB_TOKEN"' <<<"${stderr:?}"
	run -127 nvx --agent-mode bun install
	jq -e '.event == "error" and .status == 127' <<<"$output"
}

@test "escape sequences stay text, and NO_COLOR is honoured" {
	local odd=$HOME/$'\e]0;title\a'
	mkdir "$odd"
	fake_tool npx true

	run -0 npx tool "$odd"
	assert_output --partial '\x1b]0;title\x07'
	refute_output --partial $'\e'
	run -0 nvx --agent-mode npx tool "$odd"
	refute_output --partial $'\e'
	assert_equal "$(jq -r .subject <<<"$output")" "$odd"

	TERM=xterm run -0 script -qec 'nvx --no-sandbox npx tool' /dev/null
	assert_output --partial $'\e[1;31m'
	NO_COLOR=1 TERM=xterm run -0 script -qec 'nvx --no-sandbox npx tool' /dev/null
	refute_output --partial $'\e'
}

# bats test_tags=landlock
@test "a read grant cannot write, and a write grant can" {
	mkdir "$HOME/data"
	echo text >"$HOME/data/a"

	run -1 nvx run cat "$HOME/data/a"
	run nvx --allow-read "$HOME/data" run sh -c "cat $HOME/data/a; echo more >$HOME/data/b"
	assert_line text
	refute [ -e "$HOME/data/b" ]
	run -0 nvx --allow-write ../data run sh -c "echo more >$HOME/data/b"
	assert [ -e "$HOME/data/b" ]
}

@test "a link that contained code could plant does not move a grant" {
	mkdir "$HOME/shared" "$HOME/data"
	echo secret >"$HOME/.ssh/id"
	echo text >"$HOME/data/id"
	ln -s ../.ssh inner
	ln -s ../.ssh "$HOME/shared/inner"
	ln -s data "$HOME/mine"

	run -1 nvx --allow-read inner run cat inner/id
	assert_output --partial 'which contained code can change'
	run -1 nvx --allow-write ../shared --allow-read ../shared/inner run cat ../shared/inner/id
	refute_line secret
	run -0 nvx --allow-read ../mine run cat ../mine/id
	assert_output text
}

@test "a grant of the whole home leaves nvx's state hidden and its settings and programs read-only" {
	own_nvx
	nvx allow host a.test
	user_config '; mine'

	run -0 nvx --allow-write "$HOME" run sh -c 'cd; echo ok >granted; find .local/state/nvx -type f
		for file in .config/nvx/config.ini .local/bin/nvx .local/libexec/nvx/shims/new; do
			(echo x >>$file || rm $file) 2>/dev/null && echo "changed $file"
		done; mv .config .moved 2>/dev/null && echo moved; true'
	assert_output ''
	assert [ -e "$HOME/granted" ]
	assert [ -n "$(find "$HOME/.local/state/nvx" -type f)" ]
	run -77 nvx --allow-read "$HOME/.local/state/nvx" run true
	run -77 without_namespaces nvx --allow-write "$HOME" run true
	assert_output --partial 'cannot carve it out'
}
