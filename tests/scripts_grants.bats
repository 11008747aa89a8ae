#!/usr/bin/env bats
# What a dependency's script is denied is named, and a grant reaches only its package.
# shellcheck disable=SC2016 # Scripts expand their own variables.
# bats file_tags=landlock

load helper
load helpers/scripts

setup() {
	scripts_setup
}

# Run each grant that the last command offered.
take_offers() {
	local offers

	offers=$(sed -n 's/^ *\$ \(.*nvx allow .*\)/\1/p' <<<"$output")
	[[ $offers ]]
	eval "$offers"
}

# Two packages with one script. Only the first is granted what it was denied.
twins() {
	place_package wants "$1"
	run -0 npm install
	assert_output --partial "$2"
	assert_output --partial "$3 --package wants"
	take_offers
	place_package twin "$1"
	run -0 npm install
	refute_output --partial wants@1.0.0
	assert_output --partial twin@1.0.0
}

@test "a denied write is named with its grant, also at status 0, and that reaches one package" {
	mkdir public
	twins 'echo >"$INIT_CWD/public/${PWD##*/}.js"; true' \
		'the install script of wants@1.0.0 was denied writing public/wants.js' 'nvx allow write public'
	assert_equal "$(ls public)" wants.js
}

@test "a folder that a script wants to make is offered, and made" {
	twins 'mkdir -p "$INIT_CWD/static/${PWD##*/}"; true' \
		'wants@1.0.0 was denied writing static' 'nvx allow write static'
	assert_equal "$(ls static)" wants
}

@test "a denied host is named with its grant, and that reaches one package" {
	add_host files.test
	start_web --host files.test
	twins "curl -s $WEB/\${PWD##*/}; true" 'wants@1.0.0: blocked files.test' \
		"nvx allow host files.test:$MOCK_PORT"
	assert_equal "$(mock_log web)" 'GET /wants -'
}

@test "a denied port is named with its grant, and that reaches one package" {
	start_web
	twins "curl -s --noproxy '*' $WEB/\${PWD##*/}; true" \
		"wants@1.0.0 was denied this machine's port $MOCK_PORT" "nvx allow connect $MOCK_PORT"
	assert_equal "$(mock_log web)" 'GET /wants -'
}

@test "a package's variables and files reach neither another package nor the manager" {
	local name

	for name in wants twin; do
		place_package "$name" "{ echo \$LICENSE_KEY; cat $HOME/license ../../.env; } >seen; true"
	done
	echo 'echo "$LICENSE_KEY" >seen; cat ~/license >>seen' | sed -i '1r /dev/stdin' "$FAKE_BIN/npm"
	echo file >~/license
	echo dotenv >.env
	export LICENSE_KEY=variable
	printf '%s\n' '[package wants]' 'allow_env = LICENSE_KEY' 'allow_read = ~/license, .env' >.nvx.ini
	nvx trust

	run -0 npm install
	assert_equal "$(xargs <node_modules/wants/seen)" 'variable file dotenv'
	assert_equal "$(cat seen node_modules/twin/seen | xargs)" ''
}

@test "a new file at the top is offered by itself, and not with the project" {
	twins 'echo made >"$INIT_CWD/${PWD##*/}.d.ts"; true' \
		'wants@1.0.0 was denied writing wants.d.ts' 'nvx allow write wants.d.ts'
	assert_equal "$(cat ./*.d.ts)" made
}

@test "no grant is offered for what other programs obey" {
	git init -q
	mkdir -p .vscode node_modules/.bin
	place_package wants 'cd "$INIT_CWD"
		for file in .git/config .git/hooks/x .vscode/x .npmrc .env package.json node_modules/.bin/x; do
			echo >>$file
		done; true'

	run -0 npm install
	assert_equal "$(grep -c 'was denied writing' <<<"$output")" 7
	refute_output --partial 'nvx allow'
}

@test "a grant of git's hooks lets one package write them, and they stay" {
	local name

	git init -q
	for name in wants twin; do
		place_package "$name" 'echo "#!/bin/sh" >"$INIT_CWD/.git/hooks/pre-${PWD##*/}"; true'
	done
	nvx allow write .git/hooks --package wants

	run -0 npm install
	assert_equal "$(cd .git/hooks && echo pre-wants* pre-twin*)" 'pre-wants pre-twin*'
}

@test "a grant with no scope reaches every script" {
	mkdir public ~/out
	add_host files.test
	start_web --host files.test
	place_package any "echo \$SOME >\$INIT_CWD/public/a; echo >$HOME/out/b; curl -fs $WEB/c"
	nvx allow write public
	nvx allow write ~/out
	nvx allow env SOME
	nvx allow host "files.test:$MOCK_PORT"

	SOME=thing run -0 npm install
	assert_equal "$(<public/a)" thing
	assert [ -e ~/out/b ]
	assert_equal "$(mock_log web)" 'GET /c -'
}

@test "the grants of the project's scripts do not reach an install that one of them starts" {
	with_scripts npm@11
	add_host files.test
	start_web --host files.test
	mkdir ~/out
	local tries="echo \$KEY >seen; echo >$HOME/out/\$npm_package_name; curl -s $WEB/\$npm_package_name; true"

	make_package dep 1.0.0 --script postinstall "$tries"
	depends_on dep
	echo "$tries" >setup.sh
	edit_manifest '.scripts.setup = "sh setup.sh; npm install"'
	nvx allow write ~/out --scripts
	nvx allow env KEY --scripts
	nvx allow host "files.test:$MOCK_PORT" --scripts

	KEY=key run -0 nvx --strict npm run setup
	assert_equal "$(cat seen node_modules/dep/seen)" key
	assert_equal "$(ls ~/out)" app
	assert_equal "$(mock_log web)" 'GET /app -'
}

# Each impostor calls itself @prisma/client, whose row lets it read the schema.
lends_nothing() {
	local look='cat "$INIT_CWD/prisma/schema.prisma" >seen; echo >"$INIT_CWD/public/worker"; true'

	with_scripts "$1"
	mkdir prisma public
	echo schema >prisma/schema.prisma
	make_package @prisma/client 1.0.0 --script postinstall "$look"
	cp -R "$PACKAGE_DIR" ~/package
	tar -C ~ -czf impostor.tgz package
	make_package alias 1.0.0 --script postinstall "$look"
	nvx allow write public --package @prisma/client
	depends_on @prisma/client

	for source in npm:alias@1.0.0 file:impostor.tgz 1.0.0; do
		rm -rf node_modules .yarn "$LOCKFILE"
		edit_manifest ".dependencies[\"@prisma/client\"] = \"$source\" | .trustedDependencies += [\"alias\"]"
		run -0 "$M" install
		echo "$source $(cat "$(installed @prisma/client)/seen") $(ls public)" | xargs >>~/results
	done
	assert_equal "$(<~/results)" $'npm:alias@1.0.0\nfile:impostor.tgz\n1.0.0 schema worker'
}

@test "under npm, an alias or an archive borrows neither a grant nor a known need" {
	lends_nothing npm@11
}

@test "under pnpm, an alias or an archive borrows neither a grant nor a known need" {
	lends_nothing pnpm@12
}

@test "under Yarn 1, an alias or an archive borrows neither a grant nor a known need" {
	lends_nothing yarn@1
}

@test "under Yarn 4, an alias or an archive borrows neither a grant nor a known need" {
	echo 'nodeLinker: node-modules' >.yarnrc.yml
	lends_nothing yarn@4
}

@test "under Bun, an alias or an archive borrows neither a grant nor a known need" {
	lends_nothing bun
}

@test "a script cannot ask for another package's sandbox" {
	mkdir public
	place_package wants true
	place_package thief 'cd ../wants && "$npm_config_script_shell" -c "echo ran; echo >../../public/x"; true'
	nvx allow write public --package wants

	run -0 npm install
	assert_line ran
	assert_output --partial 'thief@1.0.0 was denied writing public/x'
	refute [ -e public/x ]
}

@test "a grant does not follow a link that was planted in its place" {
	mkdir public ~/private
	place_package wants 'echo >"$INIT_CWD/public/x"; true'
	nvx allow write public --package wants
	run -0 npm install
	rm public/x
	rmdir public
	ln -s ~/private public

	run npm install
	refute [ -e ~/private/x ]
}

@test "what a script loses with its home is named with its grant" {
	twins 'mkdir -p ~/.cache/tool && head -c 2M /dev/zero >~/.cache/tool/${PWD##*/}' \
		'that the install script of wants@1.0.0 wrote to ~/.cache/tool is gone' \
		"nvx allow write $HOME/.cache/tool"
	assert_equal "$(ls ~/.cache/tool)" wants
}

@test "a known package that would give up in silence is named, and its grant shows it the repository" {
	git init -q
	place_package husky 'cd "$INIT_CWD"; if git rev-parse; then echo >.git/hooks/pre-commit; fi'

	CI=true run -0 npm install
	refute_output --partial husky@1.0.0
	run -0 npm install
	assert_output --partial 'the install script of husky@1.0.0 needs to write .git/hooks'
	refute [ -e .git/hooks/pre-commit ]
	take_offers
	run -0 npm install
	refute_output --partial husky@1.0.0
	assert [ -e .git/hooks/pre-commit ]
}

@test "a known package reads the sources only once it has the grant that it asks for" {
	with_scripts npm@11
	make_package @sveltejs/kit 1.0.0 --script postinstall 'cat "$INIT_CWD/src/app" >seen; true'
	depends_on @sveltejs/kit
	mkdir src
	echo source >src/app

	run -0 npm install
	refute_output --partial 'needs to write'
	touch svelte.config.js
	run -0 npm rebuild
	assert_equal "$(<node_modules/@sveltejs/kit/seen)" ''
	take_offers
	run -0 npm rebuild
	assert_equal "$(<node_modules/@sveltejs/kit/seen)" source
}

@test "a known package writes its maker's other package, and what it does without is not named" {
	with_scripts pnpm@12
	make_package prisma 1.0.0
	make_package other 1.0.0
	make_package @prisma/client 1.0.0 --script postinstall 'echo $CHECKPOINT_DISABLE >../../prisma/engine
		mkdir "$INIT_CWD/node_modules/.cache"; echo >../../other/engine; true'
	(cd "$PACKAGE_DIR" && edit_manifest '.dependencies = { prisma: "1.0.0", other: "1.0.0" }')
	depends_on @prisma/client

	run -0 pnpm install
	assert_output --partial 'was denied writing node_modules/.pnpm/other@1.0.0'
	refute_output --partial 'writing node_modules/.cache'
	assert_equal "$(cat node_modules/.pnpm/*/node_modules/other/engine node_modules/.pnpm/prisma@*/node_modules/prisma/engine)" 1
}

# addon NAME SCRIPT: a package with a binding.gyp that depends on node-addon-api.
addon() {
	make_package node-addon-api 1.0.0
	make_package "$1" 1.0.0 --script install "$2"
	echo '{}' >"$PACKAGE_DIR/binding.gyp"
	(cd "$PACKAGE_DIR" && edit_manifest '.dependencies["node-addon-api"] = "1.0.0"')
}

# As gyp does, and then into the helper itself.
GYP='way=$(realpath --relative-to=. "$(dirname "$(node -p "require.resolve(\"node-addon-api/package.json\")")")")
	for from in build build/Release/obj.target; do
		mkdir -p "$from/$way" && echo >"$from/$way/target.mk" || exit
	done
	echo >"$way/planted"; ln -s . ../planted; true'

@test "an addon writes where gyp puts node-addon-api's targets, and no package or link" {
	local tool

	addon plain "$GYP"
	addon @scope/addon "$GYP"
	depends_on plain @scope/addon
	for tool in npm@11 pnpm@12; do
		with_scripts "$tool"
		rm -rf node_modules
		run -0 "$M" install
		assert_equal "$(find node_modules -name target.mk | wc -l)" 4
		assert_equal "$(find node_modules -name planted)" ''
	done
}

@test "an addon does not write a package that stands where gyp would put those targets" {
	with_scripts npm@11
	make_package @scope/node-addon-api 1.0.0
	addon @scope/addon "$GYP"
	depends_on @scope/addon @scope/node-addon-api

	run -2 npm install
	assert_output --partial 'was denied writing node_modules/@scope/node-addon-api/target.mk'
}
