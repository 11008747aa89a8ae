#!/usr/bin/env bats
# What nvx's own processes hold inside a sandbox. Only root can read their memory.
# shellcheck disable=SC2016 # Contained shells expand their own variables.
# bats file_tags=root,only

load helper
load helpers/gateway

# held_by PID...: which of the test's values are in the memory of any of them.
held_by() {
	local pid key

	key=$(sed -n '/BEGIN PRIVATE KEY/{n;n;p}' "$STATE/gateway-ca.pem")
	for pid; do
		python3 -S "$SOURCE/tests/mocks/memory.py" "$pid" "key=$key" "token=$TOKEN" \
			"variable=$DEPLOY_SECRET" "project=$PROJECT" || echo unreadable
	done | sort -u | xargs
}

@test "no process of nvx inside a sandbox has a token, a withheld variable or the CA's key in its memory" {
	local tier supervisor pid names
	local -A expected=([namespaces]='sandbox-init' [landlock]='sandbox-reaper sandbox-init')
	gateway_setup
	TOKEN=$(marker) DEPLOY_SECRET=$(marker)
	export DEPLOY_SECRET
	use_registry --token "$TOKEN"
	echo "${REGISTRY#http:}/:_authToken=$TOKEN" >>"$HOME/.npmrc"

	for tier in namespaces landlock; do
		printf '[isolation]\ntier = %s\n' "$tier" >"$HOME/.config/nvx/config.ini"
		inside_background "curl -s $REGISTRY/tiny; touch $tier; exec sleep 600"
		supervisor=$!
		wait_until test -e "$tier"

		assert_equal "$(held_by "$supervisor" | grep -o 'token variable')" 'token variable'
		assert_equal "$(held_by "$supervisor" "$(gateway_pid)")" 'key project token variable'
		names=() pid=$supervisor
		while pid=$(pgrep -P "$pid" '^sandbox-'); do
			names+=("$(<"/proc/$pid/comm")")
			assert_equal "$(held_by "$pid")" project
		done
		assert_equal "${names[*]}" "${expected[$tier]}"
		kill "$supervisor"
		wait "$supervisor" || true
	done
}
