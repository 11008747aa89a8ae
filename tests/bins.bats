#!/usr/bin/env bats
# Packages' commands that have the name of a system program.

load helper
load helpers/managers
load helpers/project

setup() {
	managers_setup
	sed -i /osv_url/d ~/.config/nvx/config.ini
	use_osv
}

# A direct dependency, whose own dependency has commands named after system programs.
shadowing_tree() {
	use_registry
	printf '%s\n' "npmRegistryServer: $REGISTRY" 'unsafeHttpWhitelist: [127.0.0.1]' \
		'nodeLinker: node-modules' 'enableTelemetry: false' >~/.yarnrc.yml
	make_package shadow 1.0.0 --bin git 'echo shadow ran' --bin sort 'echo shadow ran' \
		--bin harmless 'echo harmless ran'
	make_package chosen 1.0.0 --needs shadow 1.0.0 --bin tac 'echo chosen ran'
	put package.json '{ "name": "app", "version": "1.0.0", "license": "MIT",
		"dependencies": { "chosen": "1.0.0" },
		"scripts": { "test": "git --version && echo sorted | sort && harmless && tac" } }'
}

hoisted_commands_do_not_shadow() {
	shadowing_tree
	use_manager "$1"
	[[ $M != pnpm ]] || put pnpm-workspace.yaml 'shamefullyHoist: true'
	cp -R . ../twin

	run -0 "$M" install --ignore-scripts
	assert_output --regexp '\.bin/git is from shadow, which is not a direct dependency'
	run -0 "$M" run test
	refute_output --partial 'shadow ran'
	assert_line --partial 'git version'
	assert_line sorted
	assert_line 'harmless ran'
	assert_line 'chosen ran'

	cd ../twin || return
	bare "$M" install --ignore-scripts
	run -0 bare "$M" run test
	assert_line 'shadow ran'
}

# bats test_tags=landlock
@test "an indirect dependency's command cannot take a system program's place: npm" {
	hoisted_commands_do_not_shadow npm@10
}

@test "an indirect dependency's command cannot take a system program's place: pnpm" {
	hoisted_commands_do_not_shadow pnpm@12
}

@test "an indirect dependency's command cannot take a system program's place: Yarn" {
	hoisted_commands_do_not_shadow yarn@1
}

@test "an indirect dependency's command cannot take a system program's place: Bun" {
	hoisted_commands_do_not_shadow bun
}

@test "an indirect dependency's command cannot take a system program's place: uv" {
	use_tool uv
	start_index
	export UV_DEFAULT_INDEX=$INDEX
	make_python_package shadow 1.0.0 --bin git 'print("shadow ran")' --bin harmless 'print("fine")'
	make_python_package chosen 1.0.0 --needs shadow --bin tac 'print("chosen ran")'
	put pyproject.toml $'[project]\nname = "app"\nversion = "1"\ndependencies = ["Chosen"]'

	run -0 uv sync
	assert_output --partial '.venv/bin/git is from shadow, which is not a direct dependency'
	run -0 uv run sh -c 'git --version; harmless; tac'
	assert_output --regexp $'^git version.*\nfine\nchosen ran$'

	nvx quarantine restore 1
	run -0 bare uv run git
	assert_line 'shadow ran'
}

# Print the entries of node_modules/.bin that are links, or can be run.
runnable() {
	find node_modules/.bin -mindepth 1 '(' -type l -o -perm /111 ')' -printf '%f\n' | sort
}

# link COMMAND PACKAGE: print a script that links a package's command, as a manager does.
link() {
	echo "mkdir -p node_modules/.bin node_modules/$2; ln -sf ../$2/cli node_modules/.bin/$1;"
}

@test "a package that the user typed, declared or granted keeps its commands, and a global tool's name is free" {
	put package.json '{ "devDependencies": { "@corp/node": "1" } }'
	put "$FAKE_BIN/tsc" '#!/usr/bin/env node'
	chmod +x "$FAKE_BIN/tsc"

	run -0 installing "$(link node @corp/node) $(link sh typed) $(link tsc other)" typed@1
	assert_output ''
	run -0 nvx --allow-write node_modules/.bin npm install
	assert_equal "$(runnable)" $'node\nsh\ntsc'
	run -0 installing true
	assert_output --partial '.bin/sh is from typed'
	assert_equal "$(runnable)" $'node\ntsc'
}

# bats test_tags=landlock
@test "a script cannot make its package look like a direct dependency, or hide its command" {
	put package.json '{ "dependencies": { "good": "1" } }'
	put packages/a/package.json '{}'

	run -0 installing "$(link sh evil) $(link node evil/node_modules/good) $(link npm evil)
		echo '{ \"dependencies\": { \"good\": \"1\", \"evil\": \"1\" } }' >package.json
		echo x >node_modules/.bin/env; chmod 311 node_modules/.bin; $(link ssh good)
		cd packages/a; mkdir node_modules other; ln -s ../other node_modules/.bin; echo x >other/git"
	assert_equal "$(runnable)" ssh
	assert_equal "$(held)" $'node_modules/.bin/env\npackages/a/other/git'
}

@test "the commands of a killed install are checked before the next command" {
	start_held 'npm install' "$(link sh evil) $(link other evil) true"
	STATE=~/.local/state/nvx kill_held

	fake_tool npm 'find node_modules/.bin -type l -printf %f'
	run -0 --separate-stderr npm test
	assert_output other
}

@test "a command that is taken out leaves npm up to date, and returns once its package is chosen" {
	shadowing_tree
	use_manager npm@10
	npm install

	run -0 npm install
	assert_output --regexp $'^\nup to date in [0-9a-z]+$'
	npm install shadow
	run -0 npm test
	assert_line 'shadow ran'
}

@test "an alias cannot take the project's name or an optional peer's, and a member keeps its commands" {
	use_registry
	use_manager npm@10
	make_package shadow 1.0.0 --bin git 'echo shadow ran'
	make_package other 1.0.0 --bin sort 'echo shadow ran'
	make_package aliasing 1.0.0 --needs app npm:shadow@1 --needs peer npm:other@1
	put package.json '{ "name": "app", "workspaces": ["member"], "dependencies": { "aliasing": "1" },
		"peerDependencies": { "peer": "*" }, "peerDependenciesMeta": { "peer": { "optional": true } } }'
	put member/package.json '{ "name": "member", "version": "1.0.0", "bin": { "tac": "cli" } }'
	put member/cli '#!/bin/sh'

	run -0 npm install
	assert_output --partial '.bin/git is from app'
	assert_output --partial '.bin/sort is from peer'
	assert_equal "$(runnable)" tac
}

@test "only the manifests of the project and its members make a dependency direct" {
	put package.json '{ "workspaces": ["packages/*"] }'
	put packages/a/package.json '{ "dependencies": { "members": "1" } }'
	put fixture/package.json '{ "dependencies": { "evil": "1" } }'

	run -0 installing "$(link sh evil) $(link git members) (cd fixture; $(link sh evil))
		echo '{ \"workspaces\": [\"packages/*\", \"fixture\"] }' >package.json"
	assert_equal "$(runnable)" git
	assert_equal "$(cd fixture && runnable)" sh
}

@test "a name after a verb that adds nothing does not make a dependency direct" {
	put package.json '{}'
	fake_tool npm "$(link sh evil)"

	run -0 npm update evil
	assert_equal "$(runnable)" ''
	run -0 npm add evil
	assert_equal "$(runnable)" sh
}

@test "a tool of asdf, mise or Volta counts as a system program, and a package's command under pyenv does not" {
	put package.json '{}'
	put ~/bin/mise '#!/bin/sh'
	put ~/bin/volta-shim '#!/bin/sh'
	put ~/shims/by-asdf $'#!/bin/sh\nexec asdf exec by-asdf "$@"'
	put ~/shims/by-pyenv $'#!/bin/sh\nexec pyenv exec by-pyenv "$@"'
	chmod +x ~/bin/* ~/shims/*
	ln -s ~/bin/mise ~/shims/by-mise
	ln -s ~/bin/volta-shim ~/shims/by-volta

	PATH=$PATH:~/shims run -0 installing "$(for by in asdf mise volta pyenv; do link "by-$by" evil; done)"
	assert_equal "$(runnable)" by-pyenv
}

# bats test_tags=landlock
@test "a folder of commands that leads into nvx's cache is set aside" {
	put package.json '{}'

	run -0 installing "mkdir -p node_modules a/node_modules b own
		ln -s '$HOME/.cache/nvx/slots/later' node_modules/.bin
		ln -s '$HOME/.cache/nvx/slots' b/node_modules; ln -s ../../own a/node_modules/.bin"
	assert_output --partial "node_modules/.bin leads into nvx's cache"
	assert_equal "$(held)" $'b/node_modules\nnode_modules/.bin'
	assert [ -L a/node_modules/.bin ]
}

@test "commands are checked behind a link in the place of node_modules" {
	put package.json '{}'

	run -0 installing "$(link sh evil) $(link other evil) mv node_modules moved; ln -s moved node_modules"
	assert_equal "$(held)" moved/.bin/sh
	assert_equal "$(runnable)" other
}
