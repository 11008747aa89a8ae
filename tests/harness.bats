#!/usr/bin/env bats
# The other tests prove nothing unless the cell and the mocks are what they claim to be.

load helper

# bats test_tags=landlock,docker
@test "tests run as an ordinary user with no way off the machine" {
	refute [ "$(id -u)" = 0 ]
	run ip -o link
	assert_equal "${#lines[@]}" 1
	assert_output --partial LOOPBACK
}

# bats test_tags=root,landlock,docker
@test "user namespaces are denied in the modes that stand for the Landlock tier, and only there" {
	run unshare --user true
	if [[ $TEST_TIER == landlock ]]; then assert_failure; else assert_success; fi
}

# bats test_tags=root,only
@test "the root mode runs as root" {
	assert_equal "$(id -u)" 0
}

small_tree() {
	mkdir -p launcher lib/{base,init,ecosystems} shims/npm
	cp "$SOURCE"/shims/npm/{npm,grammar,lockfile}.c shims/npm
	cp "$SOURCE"/shims/package_json.c shims
}

@test "the structure check names a manager, verb or manifest in a string of the launcher" {
	small_tree
	echo 'say("an install" /* "npm" */, "snpm");' >launcher/main.c
	run -0 "$SOURCE/tests/harness/structure"

	printf '%s\n' 'is("/npx");' 'is("ci");' 'is("%s/package.json");' 'is("package-lock.json");' >launcher/main.c
	run -1 "$SOURCE/tests/harness/structure"
	assert_equal "$(cut -d , -f 1 <<<"$output" | cut -d ' ' -f 3- | xargs)" \
		'npx the verb ci package.json package-lock.json'
}

@test "the structure check names a wrong include, a repeated name or tag, and a stray fork" {
	small_tree
	echo 'struct one {' >lib/base/path.h
	echo '#include "lib/base/path.h"' | tee shims/npm/path.c lib/init/main.c >launcher/main.c
	run -0 "$SOURCE/tests/harness/structure"

	printf '%s\n' '#include "launcher/main.h"' 'struct one {' 'if ((*pid = fork()) < 0)' >lib/init/path.c
	run -1 "$SOURCE/tests/harness/structure"
	assert_line 'lib/init/path.c must not include launcher/main.h'
	assert_line 'the file name path is in lib/base/path lib/init/path'
	assert_line 'the tag one is in lib/base/path.h lib/init/path.c'
	assert_line --partial 'lib/init/path.c:3 starts a process'
}

@test "bare npm installs from the registry mock over TLS, with its token only" {
	make_package @corp/inner 1.0.0
	make_package outer 1.0.0 --needs @corp/inner ^1 --script postinstall 'echo ran >ran' \
		--bin outer 'echo hello'
	add_host registry.test
	use_registry --tls --host registry.test --port 443 --token sesame
	echo "cafile=$TEST_CA" >>"$HOME/.npmrc"

	run bare npm install outer
	assert_failure
	assert_output --partial E401

	echo //registry.test/:_authToken=sesame >>"$HOME/.npmrc"
	run bare npm install outer
	assert_success
	assert [ -e node_modules/outer/ran ]
	assert [ -e node_modules/@corp/inner/index.js ]
	assert_equal "$(node_modules/.bin/outer)" hello
	run mock_log registry
	assert_line 'GET /outer/-/outer-1.0.0.tgz Bearer sesame'
}

@test "a rule changes a running mock's answers" {
	start_web
	assert_equal "$(curl -s "$WEB/a")" 'hello from /a'
	mock_rule web ^/a redirect "$WEB/b"
	assert_equal "$(curl -sL "$WEB/a")" 'hello from /b'
	mock_rule web ^/a cut
	run -18 curl -s "$WEB/a"
}
