# nvx doctor.
load helper

setup() {
	common_setup
	own_nvx
	export SHELL=/bin/bash
	fake_tool npm 'echo 1.2.3'
	nvx setup
}

# bats test_tags=landlock
@test "doctor passes a sound set-up, by a real contained run, and names the tier" {
	run -0 nvx doctor --json
	assert_equal "$(jq -c '[.ok, .tier]' <<<"$output")" "[true,\"$TEST_TIER\"]"
	assert_output --partial "contained code cannot read a file outside the project"
	assert_output --partial "the gateway starts, and refuses"
	assert_output --partial "starts in the sandbox: 1.2.3"
	refute_output --partial "$HOME"
	[[ $TEST_TIER == namespaces ]] || assert_output --partial "leaves open"
	assert_equal "$(find "$HOME" /tmp -name '*canary*' -o -name 'nvx-doctor*')" ""
}

@test "doctor's canaries notice what the settings let through" {
	user_config '[isolation.network]' 'mode = open'

	run -0 nvx doctor
	assert_line --partial "your settings let contained code reach a service on this machine"
}

@test "doctor names the folder that displaces the shims, and --fix puts them first again" {
	mkdir "$HOME/other"
	cp "$FAKE_BIN/npm" "$HOME/other"
	# As nvm does: to the front, unless it is there already.
	echo 'case $PATH in *$HOME/other*) ;; *) PATH=$HOME/other:$PATH ;; esac' >>"$HOME/.profile"
	export SHELL=/bin/sh PATH=$PATH:$HOME/other

	run -1 nvx doctor
	assert_line --regexp "FAULT +path +nvx is bypassed in a new login sh: ~/other has its own npm"
	assert_line --partial "$ nvx doctor --fix"
	nvx doctor --fix
	nvx doctor

	PATH=$HOME/other:$PATH run -1 nvx doctor
	assert_line --partial "bypassed in this shell"
}

@test "doctor finds a lost shim, a lost gateway, a bad policy and a tool that does not start" {
	rm "$SHIMS/yarn"
	run -1 nvx doctor
	assert_line --partial "do not lead to nvx: yarn"
	nvx doctor --fix

	rm "$NVX_PREFIX/libexec/nvx/nvx-gateway"
	printf '[isolation.network]\nmode = offlin\n' >.nvx.ini
	fake_tool npm 'exit 3'
	run -1 nvx doctor
	assert_line --regexp "FAULT +files .*nvx-gateway is missing"
	assert_line --regexp "FAULT +policy .*nvx.ini:2"
	assert_line --regexp "FAULT +tool .*npm does not start in the sandbox: exit status 3"
}

@test "without nvx-init nothing is run in either tier, and doctor names the file" {
	rm "$NVX_PREFIX/libexec/nvx/nvx-init"
	for tier in auto landlock; do
		printf '[isolation]\ntier = %s\n' "$tier" >"$HOME/.config/nvx/config.ini"
		run -69 nvx run touch ran
		assert_output --regexp 'cannot start .*/nvx-init: No such file'
	done
	refute [ -e ran ]
	run -1 nvx doctor
	assert_line --regexp "FAULT +files .*nvx-init is missing"
}

@test "doctor records no canary, and blames namespaces only when they are denied" {
	nvx doctor
	run -1 grep -r host_blocked "$HOME/.local/state"

	chmod -R a-w "$HOME/.cache/nvx"
	run -1 nvx doctor
	chmod -R u+w "$HOME/.cache/nvx"
	assert_output --partial 'nothing can be contained'
	refute_output --partial 'namespaces are denied'
}
