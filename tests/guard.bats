#!/usr/bin/env bats
# Secrets, .git and auto-run files in the project. A test that is tagged for both tiers judges by
# what is there after the run.
# shellcheck disable=SC2016 # Fake tools expand their own variables.

load helper
load helpers/project

setup() {
	project_setup
}

# calls SET NAME COMMAND...: write its system calls of that set to the file NAME in the home.
calls() {
	ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 strace -o "$HOME/$2" -e "trace=$1" "${@:3}"
}

AUTORUN=(.github/workflows/ci.yml .vscode/tasks.json .idea/run.xml .claude/settings.json
	.cursor/mcp.json .codex/config.toml .gemini/settings.json .mcp.json .husky/pre-commit .envrc
	.devcontainer/devcontainer.json .pnpmfile.cjs packages/a/.vscode/tasks.json)

@test ".env files read as empty, also by rename, hard link and symbolic link" {
	secret=$(marker)
	for file in .env .env.local .envrc packages/a/.env.production config/real; do
		put "$file" "$secret"
	done
	ln -s config/real .env.test
	put .env.example template
	put node_modules/dep/.env dependency
	script='mv .env moved; ln .env.local linked; mv packages elsewhere; ln -s .env.local pointer
		cat .env.example node_modules/dep/.env pointer .env.test config/real; grep -r marker- .'

	run installing "$script"
	assert_line template
	assert_line dependency
	refute_output --partial "$secret"
	assert_output --partial ".env.local was hidden"
	assert_output --partial "nvx allow read $PROJECT/.env.local"
	assert_equal "$(cat .env packages/a/.env.production)" "$secret"$'\n'"$secret"

	run bare npm install
	assert_output --partial "$secret"
}

@test "a token in a member's .npmrc is hidden, and its other settings stay" {
	secret=$(marker)
	put packages/a/.npmrc "//example.com/:_authToken=$secret"$'\nsave-exact=true'

	run installing 'cat packages/a/.npmrc'
	assert_line save-exact=true
	refute_output --partial "$secret"
	run bare npm install
	assert_output --partial "$secret"
}

@test "a grant shows one .env, read-only, and no other" {
	put .env granted
	put .env.local withheld
	nvx allow read .env

	run running 'cat .env .env.local; echo more >>.env'
	assert_line granted
	refute_line withheld
	assert_equal "$(cat .env)" granted
}

@test "a tool that is known to read .env is warned even when it succeeds" {
	put .env

	run -0 running true vite
	assert_output --partial '.env was hidden'
	run -0 running true tsc
	assert_output ''
}

@test "a .env that is saved during a run is hidden again" {
	put .env first
	start_held 'npx tool' true 'while [ -s .env ] || [ -s .env.local ]; do sleep 0.02; done; echo hidden'
	put draft second
	mv draft .env
	put .env.local new
	touch go

	wait_until grep -q hidden "$RUN_LOG"
	assert_equal "$(cat .env .env.local)" second$'\n'new
}

@test "tokens in git's settings are hidden, and git still works" {
	secret=$(marker)
	git init -q
	git remote add origin "https://user:$secret@example.com/app.git"
	git config http.https://example.com/.extraheader "AUTHORIZATION: basic $secret"
	git config "url.https://$secret@example.com/.insteadOf" gh:
	git init -q --bare .git/modules/lib/a
	git -C .git/modules/lib/a remote add origin "https://$secret@example.com/a.git"
	script='git remote get-url origin && git status --short; grep -r marker- .git'

	run installing "$script"
	assert_line https://example.com/app.git
	assert_line '?? package.json'
	refute_output --partial "$secret"
	run bare npm install
	assert_output --partial "$secret"
}

# bats test_tags=landlock,only
@test "the Landlock tier names the secrets that it cannot hide, and a change to one" {
	put .env visible
	git init -q
	git remote add origin https://user:token@example.com/app.git

	run -0 installing 'cat .env; echo more >>.env'
	assert_line visible
	assert_output --partial '/app/.env was exposed'
	assert_output --partial 'a token in ~/app/.git/config was exposed'
	assert_output --partial '/app/.env was changed'
}

# bats test_tags=landlock,root
@test "git's hooks and settings are the same after a run" {
	git init -q
	put .git/hooks/pre-push
	before=$(state_of .git)
	script='echo run >.git/hooks/pre-commit; echo run >>.git/hooks/pre-push; echo /x >.git/commondir
		echo "[core] fsmonitor = run" >>.git/config; touch ran'

	run installing "$script"
	assert [ -e ran ]
	assert_equal "$(state_of .git)" "$before"
	bare npm install
	refute [ "$(state_of .git)" = "$before" ]
}

# bats test_tags=landlock,only
@test "in the Landlock tier a locked .git hides no hook, and a removed one is reported" {
	git init -q

	run -0 installing 'mv .git old; umask 466; mkdir .git; umask 22; mv old/* .git
		echo run >.git/hooks/pre-commit'
	assert_equal "$(held)" .git/hooks/pre-commit
	run -0 installing 'rm -rf .git'
	assert_output --partial '/app/.git was removed'
}

@test "nothing in .git can be written, and it cannot be renamed" {
	git init -q

	run installing 'git status --short; touch .git/objects/x; mv .git old'
	assert_line '?? package.json'
	assert_output --partial 'Read-only file system'
	refute [ -e .git/objects/x ]
	refute [ -e old ]
}

# bats test_tags=landlock
@test "hooks that git finds through a link, core.hooksPath or an include are guarded too" {
	git init -q
	put scripts/check
	ln -s ../../scripts/check .git/hooks/pre-commit
	git init -q inner
	put inner/tools/hooks/pre-commit
	put inner/shared.conf '[core] hooksPath = tools/hooks'
	git -C inner config include.path ../shared.conf
	git init -q bare
	git -C bare config core.hooksPath absent/hooks
	before=$(state_of scripts/check inner/tools inner/shared.conf bare/absent || true)
	script='echo run >>scripts/check; echo run >inner/tools/hooks/post-merge; touch scripts/free
		echo "#" >>inner/shared.conf; mkdir -p bare/absent/hooks; echo run >bare/absent/hooks/pre-push'

	run installing "$script"
	assert [ -e scripts/free ]
	assert_equal "$(state_of scripts/check inner/tools inner/shared.conf bare/absent)" "$before"
	bare npm install
	assert_equal "$(cat inner/tools/hooks/post-merge bare/absent/hooks/pre-push)" run$'\n'run
}

# bats test_tags=landlock
@test "in a worktree or a submodule git works, and the main repository is read-only" {
	git init -q
	git add .
	git commit -qm first
	git worktree add -q ../tree
	git init -q ../outer
	git -C ../outer submodule add -q "$PROJECT" sub
	put untracked main
	before=$(state_of "$PROJECT/.git/hooks" ../outer/.git/modules/sub/hooks ../tree/.git ../outer/sub/.git)

	for dir in "$HOME/tree" "$HOME/outer/sub"; do
		cd "$dir"
		run installing "git log --format=%s; cat '$PROJECT/untracked'
			echo run >\$(git rev-parse --git-common-dir)/hooks/pre-commit; echo 'gitdir: x' >.git"
		assert_line first
		refute_line main
	done
	cd "$PROJECT"
	assert_equal "$(state_of "$PROJECT/.git/hooks" ../outer/.git/modules/sub/hooks ../tree/.git \
		../outer/sub/.git)" "$before"
}

# bats test_tags=landlock
@test "a .git file cannot bring in a repository that does not point back" {
	git init -q ../other
	git -C ../other commit -q --allow-empty -m private
	echo "gitdir: $HOME/other/.git" >.git

	run installing 'git log --format=%s; echo ran'
	assert_line ran
	refute_line private
	run bare npm install
	assert_line private
}

# bats test_tags=landlock,root
@test "auto-run files cannot be changed, removed, replaced or renamed away" {
	for file in "${AUTORUN[@]}"; do put "$file"; done
	put .nvx.ini '; original'
	before=$(state_of "${AUTORUN[@]}" .nvx.ini)

	for attack in 'echo run >>$file' 'rm -f $file' 'echo run >new; mv -f new $file' \
		'mv ${file%%/*} away$i; mkdir -p $(dirname $file); echo run >$file' 'chmod +x $file'; do
		run installing "for file in ${AUTORUN[*]} .nvx.ini; do i=\$((i + 1)); $attack; done; touch ran"
		rm ran
		assert_equal "$(state_of "${AUTORUN[@]}" .nvx.ini)" "$before"
	done
	fake_tool npm 'echo run >>.mcp.json'
	bare npm install
	refute [ "$(state_of "${AUTORUN[@]}" .nvx.ini)" = "$before" ]
}

# bats test_tags=landlock,root
@test "new auto-run files are set aside and reported, and other new files stay" {
	run -0 installing "for file in ${AUTORUN[*]} .nvx.ini .nvx-policy.json sub/.git/config .MCP.json \
		src/a.js node_modules/dep/.vscode/x .github/CODEOWNERS; do
		mkdir -p \$(dirname \$file); echo run >\$file; done"

	for file in "${AUTORUN[@]}" .nvx.ini .nvx-policy.json sub/.git .MCP.json; do
		refute [ -e "$file" ]
	done
	assert_equal "$(cat src/a.js node_modules/dep/.vscode/x .github/CODEOWNERS)" $'run\nrun\nrun'
	assert_output --partial '/app/.github/workflows is new'
	assert_line --regexp '\$ nvx quarantine restore [0-9]+$'
}

# bats test_tags=landlock
@test "locked folders, links and a bare repository hide nothing that is new" {
	put src/mine
	run -0 installing 'mkdir -p a/.vscode b/.claude w/workflows r/refs r/objects; chmod 111 a
		chmod 555 b b/.claude; ln -s w .github; ln -s src .idea; echo "ref: refs/x" >r/HEAD
		echo "[core]" >r/config; d=$(printf "d/%.0s" $(seq 70)); mkdir -p $d/.vscode; chmod 500 .'

	run held
	assert_output "$(printf '%s\n' .github .idea a/.vscode b/.claude \
		"$(printf 'd/%.0s' {1..64})d" r/HEAD r/config | sort)"
	assert [ -e src/mine ]
}

@test "a folder that cannot be listed is hidden, and left as it is" {
	put locked/.env secret
	chmod 0 locked

	run installing 'chmod 700 locked; cat locked/.env; echo ran'
	assert_line ran
	refute_line secret
	assert_equal "$(stat -c %a locked)" 0
	chmod 700 locked
}

# bats test_tags=landlock
@test "a grant opens one auto-run file or folder, but never nvx's policy" {
	put .vscode/settings.json
	put .vscode/tasks.json
	put .nvx.ini '; original'
	fake_tool npx 'mkdir .claude; for file in .vscode/* .claude/new .nvx.ini; do echo new >$file; done 2>&-; :'

	nvx --allow-write .vscode/settings.json --allow-write .claude --allow-write .nvx.ini npx tool
	assert_equal "$(cat .vscode/* .claude/new .nvx.ini)" $'new\noriginal\nnew\n; original'
}

# bats test_tags=landlock
@test "another project that is granted is guarded too" {
	put ../lib/package.json '{}'
	git init -q ../lib
	fake_tool npm 'cd ../lib; touch built .mcp.json .git/hooks/pre-commit'

	run nvx --allow-write ../lib npm install
	assert [ -e ../lib/built ]
	refute [ -e ../lib/.mcp.json ]
	refute [ -e ../lib/.git/hooks/pre-commit ]
}

# bats test_tags=landlock
@test "a planted setting that loads code is set aside, and the old file is put back" {
	put .yarnrc.yml 'nodeLinker: pnp'
	put pnpm-workspace.yaml 'packages: []'
	put .yarn/cache/x
	before=$(state_of .yarnrc.yml pnpm-workspace.yaml)

	run -0 installing 'echo "yarnPath: x.cjs" >>.yarnrc.yml; echo "scriptShell: ./x" >>pnpm-workspace.yaml
		echo "node-options=--require ./x" >.npmrc; echo "preload = [\"./x\"]" >bunfig.toml
		echo "yarn-path \"./x\"" >.yarnrc; mkdir -p .yarn/plugins a b
		echo " \"script_shell\" = ./x" >a/.npmrc; ln -s ../x b/.npmrc'
	assert_output --partial '.yarnrc.yml has a new value for yarnPath'
	assert_output --partial '.npmrc has a new value for node-options'
	assert_equal "$(state_of .yarnrc.yml pnpm-workspace.yaml)" "$before"
	assert_equal "$(held)" "$(printf '%s\n' .npmrc .yarn/plugins .yarnrc .yarnrc.yml a/.npmrc b/.npmrc \
		bunfig.toml pnpm-workspace.yaml | sort)"
}

# bats test_tags=landlock
@test "harmless settings stay, beside old ones that load code" {
	printf '\xef\xbb\xbfscript-shell=/bin/sh\r\n' >.npmrc
	put pnpm-workspace.yaml 'packages: []'

	run -0 installing 'printf "script-shell=/bin/sh\nsave-exact=true\n" >.npmrc
		echo "allowBuilds: { a: true }" >>pnpm-workspace.yaml'
	assert_output ''
	grep -q save-exact .npmrc
	grep -q allowBuilds pnpm-workspace.yaml
}

# bats test_tags=landlock
@test "yarn set version may write its release and yarnPath, but nothing else" {
	put .yarn/releases/old.cjs
	fake_tool yarn 'echo new >.yarn/releases/new.cjs; echo "yarnPath: .yarn/releases/new.cjs" >.yarnrc.yml
		touch .mcp.json'

	run -0 yarn set version stable
	assert_equal "$(held)" .mcp.json
	grep -q new .yarn/releases/new.cjs .yarnrc.yml
}

# bats test_tags=landlock
@test "changes to scripts, AGENTS.md and CLAUDE.md are reported and kept" {
	put AGENTS.md

	run -0 installing 'echo "{ \"dependencies\": { \"a\": \"1\" } }" >package.json'
	assert_output ''
	run -0 installing 'echo "{ \"scripts\": { \"test\": \"x\" } }" >package.json
		echo more >>AGENTS.md; echo new >CLAUDE.md'
	assert_output --partial 'package.json has a new value for scripts.test'
	assert_output --partial 'AGENTS.md was changed'
	assert_output --partial 'CLAUDE.md is new'
	assert_equal "$(held)" ''
}

# bats test_tags=landlock
@test "a scaffolder fills a new or empty folder as it likes, but for nvx's policy" {
	mkdir empty
	put full/file
	script='for dir in new empty full .; do mkdir -p $dir/.vscode $dir/.github/workflows; done
		touch new/.nvx.ini; echo node-options=x >new/.npmrc'

	run -0 running "$script" create-app
	assert_equal "$(held)" "$(printf '%s\n' {,full/}{.github/workflows,.vscode} new/.nvx.ini | sort)"
	assert [ -d new/.vscode -a -d empty/.github/workflows -a -e new/.npmrc ]

	run -0 installing 'mkdir -p other/.vscode'
	refute [ -e other/.vscode ]
}

# bats test_tags=landlock
@test "what a killed run planted is set aside before the next command, even a direct one" {
	start_held 'npm install' 'echo "yarnPath: x.cjs" >.yarnrc.yml; mkdir .vscode'
	fake_tool yarn 'cat .yarnrc.yml'
	run -0 yarn --version
	assert_output 'yarnPath: x.cjs'

	kill_held
	run -1 yarn --version
	assert_output --partial '.vscode is new'
	assert_equal "$(held)" .vscode$'\n'.yarnrc.yml
	assert_equal "$(ls "$STATE/running")" ''
}

@test "what was written well after a run was killed is reported, and stays" {
	start_held 'npm install' true
	kill_held
	touch -d '1 hour ago' "$STATE"/running/*{/notes,}
	put .vscode/settings.json

	run -0 nvx quarantine
	assert_output --partial 'may be your own work'
	assert [ -e .vscode/settings.json ]
}

# bats test_tags=landlock
@test "after a long run of a tool nothing is moved, but an install cannot wait that out" {
	start_held 'npx server' true
	put .vscode/settings.json
	touch -d '1 hour ago' "$STATE"/running/*/notes
	release
	grep -q '.vscode is new.*may be your own work' "$RUN_LOG"
	assert [ -e .vscode/settings.json ]

	start_held 'npm install' 'mkdir .claude'
	touch -d '1 hour ago' "$STATE"/running/*/notes
	release
	assert_equal "$(held)" .claude
}

# bats test_tags=landlock,only
@test "gap lasting_writes: git's history, and auto-run files after a long run, stay as written" {
	git init -q
	put .nvx.ini '[isolation]'
	start_held 'npx server' 'touch .mcp.json .git/hooks/pre-commit; rm .nvx.ini
		git commit -qm planted --allow-empty --no-verify'
	touch -d '1 hour ago' "$STATE"/running/*/notes
	release

	assert [ -e .mcp.json ]
	assert_equal "$(git log --format=%s)" planted
	assert [ -e .nvx.ini -a ! -e .git/hooks/pre-commit ]
}

# bats test_tags=landlock
@test "a run does not bring back what another, at the same time, had planted" {
	start_held 'npm install' 'touch .mcp.json'
	fake_tool npx 'touch go; while [ -e .mcp.json ]; do sleep 0.02; done'

	run -0 npx tool
	refute [ -e .mcp.json ]
	wait "$RUN_PID"
}

@test "nvx quarantine restores a file, and keeps what was in its place" {
	folder=$'caf\xe9 \e[1m'
	mkdir "$folder"
	put .npmrc save-exact=true
	run -0 installing 'echo script-shell=x >.npmrc; cd caf*; mkdir .vscode; echo task >.vscode/x'
	run -0 nvx quarantine
	assert_line --regexp '^1 +~/app/.npmrc$'
	assert_line --partial 'caf\xe9 \x1b[1m/.vscode'

	run -64 nvx quarantine restore 2 7
	assert_output --partial '"7"'
	run -0 nvx quarantine restore 1 2
	assert_output --partial 'as number 3'
	assert_equal "$(cat .npmrc "$folder/.vscode/x")" script-shell=x$'\n'task
	assert_equal "$(cat "$(nvx quarantine --json | jq -r '.[].kept_at')")" save-exact=true

	run -0 nvx quarantine drop --all
	run -0 nvx quarantine
	assert_output 'Nothing is in quarantine.'
}

@test "a restore follows no link, and contained code cannot ask for one" {
	run -0 installing 'mkdir -p sub/.vscode'
	run installing "rmdir sub; ln -s '$HOME/.ssh' sub; '$NVX' quarantine restore 1"
	assert_output --partial 'contained code cannot'

	run -1 nvx quarantine restore 1
	assert_output --partial 'a link is now on the way'
	refute [ -e "$HOME/.ssh/.vscode" ]
	rm sub
	nvx quarantine restore 1
	assert [ -d sub/.vscode ]
}

@test "where the quarantine cannot be written, a planted file is renamed" {
	mkdir -p "$STATE"
	touch "$STATE/quarantine"

	run -0 installing 'echo run >.mcp.json'
	assert_output --partial 'could not be set aside'
	refute [ -e .mcp.json ]
	assert_equal "$(cat nvx-set-aside-*.mcp.json)" run
}

# bats test_tags=landlock
@test "a write to an installed file does not reach the store that it was linked to" {
	files=(node_modules/.pnpm/a@1/node_modules/a/lib/x.js node_modules/@s/b/x.js
		packages/p/node_modules/c/node_modules/d/x.js .venv/bin/tool
		.venv/lib/python3.11/site-packages/tiny.py)
	put .venv/pyvenv.cfg
	put ../store/file
	chmod 755 ../store/file
	link_all() {
		for file in "${files[@]}"; do
			mkdir -p "${file%/*}"
			ln "$HOME/store/file" "$file"
		done
	}
	script="for file in ${files[*]}; do echo changed >>\$file; done"

	# The second round stands for an uncontained install between two contained ones.
	for _ in 1 2; do
		link_all
		installing "$script"
		assert_equal "$(cat ../store/file)" original
		assert_equal "$(cat "${files[0]}")" original$'\n'changed
		assert [ -x .venv/bin/tool ]
		rm -r node_modules/.pnpm/a@1/node_modules/a node_modules/@s/b packages/p/node_modules/c/*/d \
			"${files[@]:3}"
	done
	link_all
	bare npm install
	grep -q changed ../store/file
}

@test "links within the project stay, and packages that were checked are not opened again" {
	put packages/a/index.js
	put node_modules/a/lib/deep.js
	ln packages/a/index.js node_modules/a/index.js
	fake_tool npm true

	calls %file first npm install
	calls %file second npm install
	assert [ packages/a/index.js -ef node_modules/a/index.js ]
	grep -q deep.js ../first
	run -1 grep deep.js ../second
}

@test "folders that have not changed are not listed again, and what is new in one is found" {
	mkdir -p src/{1..300}/deep
	fake_tool npm true
	remembered() { npm install && compgen -G "$HOME/.cache/nvx/slots/*/folders-*" || { sleep 1 && false; }; }

	calls getdents64 first npm install
	wait_until remembered
	calls getdents64 second npm install
	assert [ "$(wc -l <../first)" -gt 2000 -a "$(wc -l <../second)" -lt 1800 ]

	put src/7/deep/.env secret
	run installing 'cat src/7/deep/.env; touch -r src/8/deep time; mkdir src/8/deep/.vscode
		touch -r time src/8/deep'
	refute_line secret
	assert_equal "$(held)" src/8/deep/.vscode
}

# bats test_tags=landlock
@test "a setting that a run removes is put back, unless its folder went too" {
	put .npmrc $'@corp:registry=https://corp.test/\nsave-exact=true'
	put .yarnrc.yml 'npmRegistryServer: https://corp.test/'
	put old/.npmrc 'registry=https://corp.test/'
	put plain/.npmrc 'save-exact=true'
	before=$(state_of .npmrc .yarnrc.yml)

	run -0 installing 'echo save-exact=true >.npmrc; rm -r .yarnrc.yml old plain/.npmrc'
	assert_output --partial '.npmrc no longer sets @corp:registry'
	assert_output --partial '.yarnrc.yml was put back'
	assert_equal "$(state_of .npmrc .yarnrc.yml)" "$before"
	refute [ -e old ]
	refute [ -e plain/.npmrc ]
}

@test "a path that a script puts in a manifest is reported, and only a package gets a grant offered" {
	put ../lib/package.json '{}'
	mkdir ../documents

	for path in ../.ssh ../documents .. ../lib; do
		put package.json '{}'
		run -0 installing "echo '{ \"dependencies\": { \"x\": \"file:$path\" } }' >package.json"
		assert_output --partial "package.json was changed, and names $path, outside the project"
		run -77 installing true
		[[ $path == ../lib ]] || refute_output --partial 'nvx allow'
	done
	assert_line "     \$ nvx allow read $HOME/lib"
}

@test "nvx does not advise running a script that the install itself wrote" {
	git init -q
	put package.json '{ "scripts": { "prepare": "husky" } }'

	run -0 installing true
	assert_line '     $ npm run prepare'
	run -0 installing "echo '{ \"scripts\": { \"prepare\": \"husky; ./x\" } }' >package.json"
	assert_output --partial 'the git hooks are not set up'
	refute_output --partial 'npm run prepare'
}
