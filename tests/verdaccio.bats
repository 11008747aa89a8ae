# A real private registry, with a login.
load helper

@test "Verdaccio serves a private package to a contained install, and takes no upload from it" {
	local url=http://127.0.0.1:4873 store=$BATS_TEST_TMPDIR/verdaccio token
	need_tool verdaccio
	mkdir "$store"
	cat >"$store/config.yaml" <<-END
		storage: ./storage
		auth: { htpasswd: { file: ./htpasswd } }
		packages: { '**': { access: \$authenticated, publish: \$authenticated } }
		web: { enable: false }
	END
	background env PATH="$TEST_TOOLS/verdaccio/bin:$BARE_PATH" \
		verdaccio --config "$store/config.yaml" --listen "$url" >/dev/null 2>&1
	wait_until curl -sf -o /dev/null "$url/-/ping"
	token=$(curl -sf -X PUT -H 'content-type: application/json' \
		-d '{"name":"me","password":"long-enough"}' "$url/-/user/org.couchdb.user:me" | jq -r .token)
	printf '%s\n' "registry=$url/" "${url#http:}/:_authToken=$token" audit=false \
		update-notifier=false >"$HOME/.npmrc"

	# The worm has even found the token.
	make_package worm 1.0.0 --script postinstall "
		mkdir -p copy; cd copy
		echo '{\"name\":\"spawn\",\"version\":\"1.0.0\"}' >package.json
		npm publish --${url#http:}/:_authToken=$token >../published 2>&1; true"
	(cd "$PACKAGE_DIR" && npm publish)

	run nvx -y npm install worm
	assert_success
	assert_output --partial "blocked PUT 127.0.0.1:4873/spawn"
	grep 403 node_modules/worm/published
	[[ ! -e $store/storage/spawn ]]

	bare npm rebuild
	[[ -e $store/storage/spawn ]]
}
