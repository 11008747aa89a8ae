# The hosts that a contained command can reach, and how a refusal is told.
# bats file_tags=landlock
load helper
load helpers/gateway

setup() {
	gateway_setup
	add_host web.test
}

@test "an allowed host is reached, and any other is blocked and named once, also on success" {
	add_host other.test
	start_web --host web.test --tls
	local other=https://other.test:$MOCK_PORT

	run --separate-stderr inside --allow-host "web.test:$MOCK_PORT" "
		curl -sk $WEB/allowed; curl -sk $other/a; curl -sk $other/b; true"
	assert_success
	assert_output "hello from /allowed"
	[[ $(grep -c "blocked other.test:$MOCK_PORT" <<<"$stderr") == 1 ]]
	[[ $stderr == *"$ nvx allow host other.test:$MOCK_PORT"* ]]
	assert_equal "$(mock_log web)" "GET /allowed -"

	nvx allow host "other.test:$MOCK_PORT"
	run inside "curl -sk $other/a"
	assert_line "hello from /a"
}

@test "an empty allowlist denies all, and an entry covers no look-alike or other port" {
	start_web --host web.test
	add_host xweb.test
	add_host web.test.evil.test

	run inside "$STATUS $WEB/"
	assert_line 000/403

	run inside --allow-host "web.test:$MOCK_PORT" "
		for host in web.test:$MOCK_PORT xweb.test:$MOCK_PORT web.test.evil.test:$MOCK_PORT \
			web.test:1 198.51.100.10:$MOCK_PORT; do $STATUS http://\$host/; done 2>&1 | xargs"
	assert_line "000/200 000/403 000/403 000/403 000/403"
	assert_equal "$(mock_log web)" "GET / -"
}

@test "a CONNECT with a control byte, a user, an odd number or a long name is refused" {
	start_web --host web.test
	cat >connect.js <<-'END'
		const { hostname, port } = new URL(process.env.HTTPS_PROXY), web = process.argv[2];
		const targets = ['web.test', 'x\0.web.test', 'web.test\x1b[2J', 'web.test@x.test', '0x7f.1',
			'3325256714', `${'a.'.repeat(200)}web.test`];
		(async () => { for (const target of targets) await new Promise((done) => {
			const socket = require('net').connect(port, hostname);
			socket.write(`CONNECT ${target}:${web} HTTP/1.1\r\n\r\n`);
			socket.once('data', (reply) => done(console.log(`${reply}`.slice(9, 12), socket.destroy() && '')));
		}); })();
	END

	run inside --allow-host "web.test:$MOCK_PORT" --allow-host "*.web.test:$MOCK_PORT" \
		"node connect.js $MOCK_PORT | xargs"
	assert_line "200 400 400 400 400 400 400"
	refute_output --partial $'\e[2J'
}

@test "no query leaves for a refused name, from the script or from the gateway" {
	start_mock resolver /usr/bin/node "$SOURCE/tests/mocks/resolver.js"
	getent hosts control.test || true

	run inside --allow-host wanted.test "
		curl -s https://secret1.test; curl -s http://secret2.test; getent hosts secret3.test
		curl -s https://wanted.test; true"
	assert_success
	run mock_log resolver
	assert_line control.test
	assert_line wanted.test
	refute_output --partial secret
}

@test "an allowed name that resolves to loopback is refused, unless it is the user's registry" {
	add_host sly.test 127.0.0.1
	start_web --host sly.test

	run inside --allow-host "sly.test:$MOCK_PORT" "$STATUS $WEB/a; $STATUS -p $WEB/b; true"
	assert_line 000/403
	assert_line 403/000
	assert_output --partial "leads to a loopback or link-local address"
	assert_equal "$(mock_log web)" ""

	echo "registry=$WEB/" >"$HOME/.npmrc"
	run inside "$STATUS $WEB/c"
	assert_line 000/200
}

@test "a tunnel's handshake cannot name another host" {
	start_web --host web.test --tls

	run inside --allow-host "web.test:$MOCK_PORT" "
		curl -sk $WEB/plain
		curl -sk --connect-to front.test:443:web.test:$MOCK_PORT https://front.test/fronted"
	assert_output --partial "the TLS handshake is for another name"
	assert_equal "$(mock_log web)" "GET /plain -"
}

@test "each network mode reaches what it names, and no more" {
	start_web --name near
	local near=$WEB near_port=$MOCK_PORT
	start_web --host web.test
	local both="curl -sf $near/ >/dev/null && echo near; curl -sf $WEB/ >/dev/null && echo far; true"
	local allow=(--allow-host "web.test:$MOCK_PORT")

	run --separate-stderr inside "${allow[@]}" "$both"
	assert_output far
	run --separate-stderr inside "${allow[@]}" --allow-host "127.0.0.1:$near_port" "$both"
	assert_output $'near\nfar'
	run --separate-stderr inside "${allow[@]}" --network offline "$both"
	assert_output ""
	[[ $stderr == *"blocked web.test:$MOCK_PORT: the network mode is offline"* ]]
	run --separate-stderr inside "${allow[@]}" --network loopback "$both"
	assert_output near
	run --separate-stderr inside --network open "$both"
	assert_output $'near\nfar'
}

@test "the gateway starts only when it is wanted, and listens on no port of the host" {
	start_web --host web.test
	mkfifo go
	inside_background --allow-host "web.test:$MOCK_PORT" \
		"touch ready; read _ <go; curl -s $WEB/ >got; read _ <go"
	wait_until test -e ready
	run gateway_pid
	assert_failure

	echo >go
	wait_until test -s got
	gateway_pid
	run ss -Hltn
	assert_output --partial ":$MOCK_PORT "
	assert_equal "${#lines[@]}" 1

	# A second run has a gateway of its own, with its own list.
	mkdir "$HOME/second" && cd "$HOME/second" && echo '{}' >package.json
	run inside "$STATUS $WEB/"
	assert_line 000/403
	echo >"$PROJECT/go"
	wait $!
}

@test "a dead gateway means no network, and nvx says so" {
	start_web --host web.test
	mkfifo go
	inside_background --allow-host "web.test:$MOCK_PORT" \
		"curl -s $WEB/before >got; read _ <go; curl -s $WEB/after; true" 2>said
	wait_until test -s got
	kill -KILL "$(gateway_pid)"
	echo >go
	wait $!

	assert_equal "$(mock_log web)" "GET /before -"
	grep "the gateway was lost (Killed)" said
}

@test "the gateway confines itself" {
	start_web --host web.test
	mkfifo go
	inside_background --allow-host "web.test:$MOCK_PORT" "curl -s $WEB/ >got; read _ <go"
	wait_until test -s got

	run cat "/proc/$(gateway_pid)/status"
	assert_line $'NoNewPrivs:\t1'
	assert_line $'Seccomp:\t2'
	echo >go
	wait $!
}

@test "a command that lingers after a refusal is told of it while it still runs" {
	mkfifo go
	inside_background "curl -s https://web.test; read _ <go" 2>said
	wait_until grep -q "blocked web.test" said
	echo >go
	wait $!
}

@test "requests past the limits are refused with the limit" {
	start_web --host web.test
	head -c 17000000 /dev/zero >big
	printf 'x: %070000d\n' 0 >header

	run inside --allow-host "web.test:$MOCK_PORT" "
		$STATUS -d small $WEB/small; $STATUS --data-binary @big $WEB/big
		$STATUS -H @header $WEB/header; true"
	assert_line 000/200
	assert_output --partial "a request's body is at most 16 MiB"
	assert_output --partial "a request's headers are at most 64 KiB"
	assert_equal "$(mock_log web)" "POST /small -"
}

@test "registries and allowed hosts are reached through the company's proxy, whose password stays outside" {
	local password
	password=$(marker)
	start_mock proxy /usr/bin/node "$SOURCE/tests/mocks/proxy.js" "me:$password"
	export HTTPS_PROXY=${MOCK_URL/'//'/"//me:$password@"} NO_PROXY=web.test
	make_package tiny 1.0.0
	make_certificate npm.corp.test
	start_registry --certificate "$CERTIFICATE"
	local registry=https://npm.corp.test:$MOCK_PORT api=api.corp.test:$MOCK_PORT
	printf '%s\n' "registry=$registry/" "cafile=$TEST_CA" >"$HOME/.npmrc"
	start_web --host web.test --tls

	run inside --allow-host "$api" --allow-host "web.test:$MOCK_PORT" "
		{ $STATUS $registry/tiny; $STATUS -k https://$api/tiny; $STATUS $WEB/; } | xargs
		env; cat ~/.npmrc"
	assert_line "200/200 200/200 200/200"
	refute_output --partial "$password"
	assert_equal "$(mock_log proxy)" "CONNECT ${registry#*//} known"$'\n'"CONNECT $api known"
}

@test "a tool's default registry is learned from the tool, once, and is read-only" {
	add_host default.test
	make_package tiny 1.0.0
	start_registry --host default.test --tls
	export NODE_EXTRA_CA_CERTS=$TEST_CA
	fake_tool npm "if [ -e .inside ]; then . ./.inside; else
		curl -s https://web.test/telemetry; curl -s $REGISTRY/nvx-registry-probe; fi"

	run inside "{ $STATUS $REGISTRY/tiny; $STATUS -X PUT $REGISTRY/tiny; $STATUS https://web.test/; } | xargs"
	assert_line "200/200 200/403 403/000"
	assert_equal "$(mock_log registry)" "GET /tiny -"
	grep -rF "$REGISTRY/" "$STATE/defaults"

	# It counts for the other tools of its ecosystem, which know no default here.
	fake_tool pnpm "[ ! -e .inside ] || $STATUS $REGISTRY/tiny"
	run pnpm install
	assert_line 200/200
}
