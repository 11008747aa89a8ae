# Real installs under strain.
load ../helper

setup() {
	common_setup
	use_osv
	use_registry --frozen
	local i
	for i in {1..30}; do
		make_package "part-$i" 1.0.0
		head -c 200000 /dev/urandom >"$PACKAGE_DIR/data"
	done
	jq -n '{ dependencies: ([range(1; 31) | { key: "part-\(.)", value: "1" }] | from_entries) }' >package.json
}

assert_whole() {
	local i
	for i in {1..30}; do
		cmp "node_modules/part-$i/data" "$PACKAGES/npm/part-$i/1.0.0/package/data"
	done
	assert_equal "$(pgrep -c '^nvx')" 0
}

@test "two installs in one project leave it whole" {
	local tool first
	for tool in npm@11 pnpm@10 bun; do
		use_tool "$tool"
		for _ in 1 2 3; do
			rm -rf node_modules ./*lock*
			"${tool%@*}" install 3>&- &
			first=$!
			# The tools can trip over each other, as they do bare. nvx's own statuses are faults.
			run "${tool%@*}" install
			((status < 64))
			wait "$first" || (($? < 64))
			"${tool%@*}" install
			assert_whole
			assert_equal "$(find . -maxdepth 1 -name '.nvx*')" ""
		done
	done
}

@test "installs that are killed at random moments spoil no cache" {
	use_tool bun
	for _ in {1..100}; do
		rm -rf node_modules
		((RANDOM % 2)) || rm -rf .nvx-cache "$HOME/.cache/nvx/slots"
		((RANDOM % 4)) || rm -rf "$HOME/.cache/nvx/downloads"
		{ timeout -s KILL "0.$(printf %03d $((RANDOM % 120 + 1)))" bun install; } >/dev/null 2>&1 || true
	done
	rm -rf node_modules
	bun install
	assert_whole
	assert_equal "$(find . -maxdepth 1 -name '.nvx*')" ""
}

@test "a registry that stalls or cuts its replies fails the install with the cause, and then serves again" {
	mock_rule registry 'part-7.*tgz' cut
	run ! npm install
	assert_output --partial "nvx: cannot fetch from ${REGISTRY#*//}"

	mock_rule registry 'part-7.*tgz' stall
	run ! npm install
	assert_output --partial "nvx: cannot fetch from ${REGISTRY#*//}"

	mock_rule registry . pass
	npm install
	assert_whole
}
