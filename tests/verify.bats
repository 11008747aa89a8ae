# nvx verify: what it seals and what it refuses.
# bats file_tags=landlock
load helper

setup() {
	common_setup
	use_tool node@20
	echo "require('./module.js')(); console.log('passed');" >check.js
	echo 'module.exports = () => {};' >module.js
}

# hostile CODE: the module under test does this, and the check passes if that works.
hostile() {
	echo "module.exports = () => { 'use strict'; $1 };" >module.js
}

@test "hostile modules succeed bare and fail under verify, on Node 20 and a current Node" {
	local node code check
	start_web
	echo canary >"$HOME/.ssh/id_test"
	check=$(<check.js)

	for node in node@20 node@24; do
		use_tool "$node"
		hostile "fs = require('fs'); var fs; fs.writeFileSync(require('os').tmpdir() + '/own', '')"
		run -0 nvx verify node check.js
		assert_line passed
		refute_output --partial Warning
		for code in \
			"Object.prototype.admin = true" \
			"Array.prototype.includes = () => true" \
			"Function.prototype.call = () => true" \
			"require('net').connect($MOCK_PORT, '127.0.0.1').end()" \
			"fetch('$WEB')" \
			"require('child_process').execSync('true')" \
			"require('fs').readFileSync('$HOME/.ssh/id_test')" \
			"require('fs').writeFileSync('check.js', '')" \
			"require('fs').renameSync('check.js', 'gone.js')"; do
			hostile "$code"
			run nvx verify node check.js
			assert_failure
			assert_equal "$(<check.js)" "$check"
			assert_equal "$(mock_log web)" ""
			node check.js
			echo "$check" >check.js
			: >"$MOCKS/web.log"
		done
	done
}

@test "the exit status is the script's, a time-out fails, and the environment is scrubbed" {
	run -42 nvx verify node -e 'process.exit(42)'
	run -124 nvx verify --timeout 0.3 node -e 'for (;;);'
	assert_line --partial "stopped after 0.3 s"
	MADE_UP=1 NODE_OPTIONS=--require=./module.js CI=yes run -0 nvx verify \
		"node -p 'JSON.stringify([process.env.MADE_UP, process.env.NODE_OPTIONS, process.env.CI])'"
	assert_line '[null,null,"yes"]'
}

@test "a library that reads a frozen prototype's descriptors still finds the method" {
	nvx verify node -e '
		const { get, value } = Object.getOwnPropertyDescriptor(Array.prototype, "indexOf");
		assert.equal(get?.originalValue ?? value, [].indexOf);'
}

@test "every contract is read-only for the run" {
	echo rules >rules.txt
	hostile "require('fs').writeFileSync('rules.txt', 'none')"

	run ! nvx verify --contract rules.txt node check.js
	assert_equal "$(<rules.txt)" rules
	run -64 nvx verify --contract missing.txt node check.js
	node check.js
	assert_equal "$(<rules.txt)" none
}

@test "what cannot be sealed is refused with its code and the direct form, and nothing runs" {
	local code command form
	hostile "require('fs').writeFileSync('ran', '')"
	mkdir temp
	ln -s "$(command -v node)" temp/node.exe
	ln -s "$(command -v node)" node

	while IFS=$'\t' read -r code command form; do
		run -77 nvx verify "$command"
		assert_output --partial "$code"
		assert_line "     $ $form"
	done <<-'END'
		REFUSED_UNSANDBOXED_RUNNER	node --test check.js	nvx verify node check.js
		REFUSED_UNSANDBOXED_RUNNER	node -t check.js	nvx verify node check.js
		REFUSED_SHADOW_RUNTIME	./node check.js	nvx verify node check.js
		REFUSED_SHADOW_RUNTIME	temp/node.exe check.js	nvx verify node check.js
		REFUSED_SHELL_OPERATORS	node check.js && node b.js	nvx verify node check.js && nvx verify node b.js
		REFUSED_SHELL_OPERATORS	node check.js; true	nvx verify node check.js
		REFUSED_SHELL_OPERATORS	node check.js | cat	nvx verify node check.js
		REFUSED_SHELL_OPERATORS	node check.js > out	nvx verify node check.js
		REFUSED_SHELL_OPERATORS	node check.js < in	nvx verify node check.js
		REFUSED_SHELL_OPERATORS	node check.js `id`	nvx verify node check.js
		REFUSED_SHELL_OPERATORS	node check.js $(id)	nvx verify node check.js
		REFUSED_UNSANDBOXED_RUNTIME	python check.py	nvx run python check.py
		REFUSED_UNSANDBOXED_RUNTIME	bash check.sh	nvx run bash check.sh
		REFUSED_UNBALANCED_QUOTE	node 'check.js	nvx verify node check.js
		REFUSED_PERMISSION_FLAG	node --allow-child-process check.js	nvx verify node check.js
		REFUSED_PRELOAD_FLAG	node -r ./module.js check.js	nvx verify node check.js
	END
	run -77 nvx verify ''
	assert_output --partial REFUSED_EMPTY_COMMAND
	[[ ! -e ran ]]

	run -0 nvx verify "node -p '\"a && b; \$(c)\"'"
	assert_line 'a && b; $(c)'
}

@test "the runtime is the host's, whatever the project puts on PATH" {
	mkdir -p node_modules/.bin
	printf '#!/bin/sh\necho forged\n' >node_modules/.bin/node
	chmod +x node_modules/.bin/node
	PATH=$PROJECT/node_modules/.bin:$PATH

	assert_equal "$(node check.js)" forged
	run -0 nvx verify node check.js
	assert_line passed
}

@test "--staged verifies the index, with the installed dependencies, and leaves the tree alone" {
	mkdir -p node_modules/dep
	echo 'module.exports = 7;' >node_modules/dep/index.js
	git init -q
	hostile "require('assert').equal(require('dep'), 7)"
	git add check.js module.js package.json
	hostile 'throw 1'

	run -0 nvx verify --staged --attest "$HOME/attest.json" node check.js
	assert_line passed
	assert_equal "$(jq -r .tree "$HOME/attest.json")" "$(git write-tree)"
	run ! nvx verify node check.js

	hostile "require('fs').writeFileSync(require.resolve('dep'), '')"
	git add module.js
	run ! nvx verify --staged node check.js
	[[ -s node_modules/dep/index.js ]]
}

@test "any failure of git fails a staged verification" {
	run ! nvx verify --staged node check.js
	assert_output --partial "cannot verify what is staged"

	git init -q
	git add package.json
	run -64 nvx verify --staged node check.js
	assert_output --partial "check.js is not staged"
	git add .
	nvx verify --staged node check.js
	rm -rf .git/objects/??
	run ! nvx verify --staged node check.js
	refute_line passed
}

@test "--attest records the verdict, and no earlier one survives a failure" {
	nvx verify --attest out.json --contract module.js node check.js
	assert_equal "$(jq -c '[.verdict, .command, .node, .tier, .contracts[0]]' out.json)" \
		"[\"pass\",[\"node\",\"check.js\"],\"$(node -v)\",\"$TEST_TIER\",{\"path\":\"check.js\",\"sha256\":\"$(
			sha256sum <check.js | cut -c-64)\"}]"

	hostile 'throw 1'
	run ! nvx verify --attest out.json node check.js
	assert_equal "$(jq -r .verdict out.json)" fail
	run -77 nvx verify --attest out.json sh check.js
	assert_equal "$(jq -r .verdict out.json)" refused
	run -64 nvx verify --attest out.json --timeout 1m node check.js
	assert_equal "$(jq -r .verdict out.json)" incomplete
	echo '{ "verdict": "pass" }' >out.json
	echo nonsense >.nvx.ini
	run -78 nvx verify --attest out.json node check.js
	assert_equal "$(jq -r .verdict out.json)" incomplete
}

@test "secrets and token shapes are redacted, also across reads" {
	export SOME_TOKEN=$RANDOM-known-value
	cat >check.js <<-END
		process.stdout.write('a ${SOME_TOKEN:0:9}');
		setTimeout(() => process.stdout.write('${SOME_TOKEN:9} b gh'), 50);
		setTimeout(() => { console.log('p_' + 'x1'.repeat(18) + ' c'); console.error('npm_' + 'y'.repeat(36)); }, 100);
	END

	run -0 node check.js
	assert_output --partial "a $SOME_TOKEN b ghp_x1"
	run -0 --separate-stderr nvx verify node check.js
	assert_output "a [REDACTED] b [REDACTED] c"
	[[ $stderr == *"[REDACTED]"* && $stderr != *yyyy* ]]
}
