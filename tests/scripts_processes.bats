#!/usr/bin/env bats
# A script in a sandbox of its own has the streams, status and signals of one that runs in place.
# shellcheck disable=SC2016 # Scripts expand their own variables.
# bats file_tags=root,landlock,docker

load helper
load helpers/sandbox
load helpers/scripts

setup() {
	managers_setup
}

@test "a script has the manager's streams, and ends with its own status or signal" {
	place_package one 'read -r line; echo "out $line"; echo err >&2; exit 7'
	run -7 --separate-stderr npm install <<<in
	assert_output 'out in'
	# shellcheck disable=SC2154 # Set by run.
	assert_equal "$stderr" err

	place_package one 'kill -TERM $$'
	run -143 npm install
}

@test "Ctrl-C reaches a script once" {
	place_package one 'trap "echo interrupted" INT; sh -c "echo waiting; exec sleep 600"; sleep 0.3; echo over'

	on_terminal 'run npm install' 'see waiting' 'type \x03' 'see over'
	assert_equal "$(grep -c interrupted <<<"$output")" 1
}

@test "nothing outlives a script, its client, or kill -9 of nvx" {
	place_package one 'setsid sleep 601 & (trap "" TERM HUP; exec sleep 601) &'
	run -0 npm install
	running 0 'sleep 601'

	echo wait >>node_modules/one/script
	for victim in client nvx; do
		background npm install
		wait_until running 2 'sleep 601'
		if [[ $victim == nvx ]]; then kill -KILL "$!"; else pkill -KILL -x shell; fi
		wait_until running 0 'sleep 601'
		wait_until no_sandbox_left
		wait_until no_scratch_left
	done
}

# The manager and the other script outlive the signal that is sent to all.
@test "a script can reach neither the manager nor another script" {
	place_package other 'echo secret >"${TMPDIR:-/tmp}/note"; echo "${TMPDIR:-/tmp}" >tmp
		python3 -Sc "import socket, time
s = socket.create_server((\"127.0.0.1\", 7001)); a = socket.socket(socket.AF_UNIX); a.bind(\"\\0other\"); a.listen()
open(\"ready\", \"w\"); time.sleep(600)" &
		until [ -e ../prober/done ]; do sleep 0.02; done
		attempt connect=127.0.0.1:7001 connect=@other signal=$! >own'
	place_package prober 'until [ -e ../other/ready ]; do sleep 0.02; done
		attempt connect=127.0.0.1:7001 connect=@other >tried
		cat "$(cat ../other/tmp)/note" >>tried; kill -KILL -1; touch done'

	run -0 npm install
	all_fail cat node_modules/prober/tried
	refute_output --partial secret
	all_succeed cat node_modules/other/own
}

@test "forty scripts run at once" {
	local name

	for name in p{1..40}; do
		place_package "$name" 'touch here; until [ "$(ls ../*/here | wc -l)" = 40 ]; do sleep 0.2; done'
	done
	run -0 npm install
	assert_output ''
}

@test "a package's name stays text in a denial" {
	place_package one 'echo >"$INIT_CWD/$(printf "a\033[2Jb")"; true'
	printf '%s\n' '{ "name": "one\u001b[31m", "version": "1\n2" }' >node_modules/one/package.json

	run -0 npm install
	assert_output --partial 'was denied writing'
	refute_line --regexp $'^nvx.*\e'
}

@test "explain names the profile, and whether scripts get sandboxes of their own" {
	local fields='[.profile, .sandbox.install_scripts] | map(. // "-") | join(" ")'

	fake_tool npm true
	fake_tool npx true
	assert_equal "$(nvx explain --json npm install | jq -r "$fields")" 'install separate'
	assert_equal "$(nvx explain --json npm test | jq -r "$fields")" '- -'
	share_scripts
	assert_equal "$(nvx explain --json npx tool | jq -r "$fields")" 'tool shared'
}
