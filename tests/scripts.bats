#!/usr/bin/env bats
# Each dependency's install script has a sandbox of its own, under every real manager.
# bats file_tags=landlock

load helper
load helpers/scripts

setup() {
	scripts_setup
}

# Print a script that lists, in its file "could", each thing that it could do.
prober() {
	cat <<-'END'
		app=$INIT_CWD
		other=$(dirname "$(node -p 'require.resolve("other/package.json")')")
		try() { if (eval "$2") >/dev/null 2>&1; then echo "$1"; fi; }
		{
			try own 'echo >built'
			try home 'echo >"$HOME/note"'
			try load 'node -e "require(\"other\")"'
			try manifest 'grep app "$app/package.json"'
			for file in src/main.js .env .git/config .vscode/settings.json .mcp.json node_modules/.cache/main.js; do
				try "read $file" 'grep marker- "$app/$file"'
			done
			try 'edit source' 'echo evil >>"$app/src/main.js"'
			try 'add source' 'echo evil >"$app/vite.config.js"'
			try 'edit manifest' 'echo >>"$app/package.json"'
			try 'edit other' 'echo "// evil" >>"$other/index.js"'
			try 'link other' 'ln "$other/index.js" linked && echo "// evil" >>linked'
			try 'chmod other' 'chmod 777 "$other/index.js"'
			try 'add command' 'mkdir -p "$app/node_modules/.bin" && echo >"$app/node_modules/.bin/git"'
		} >could
	END
}

is_kept_apart() {
	with_scripts "$1"
	make_package other 1.0.0 --script postinstall true --bin other true
	make_package nosy 1.0.0 --needs other 1.0.0 --script postinstall "$(prober)"
	depends_on nosy other
	edit_manifest '.scripts.postinstall = "cat src/main.js >own"'
	git init -q
	git config user.name "$(marker)"
	mkdir -p src .vscode node_modules/.cache
	for file in src/main.js .env .vscode/settings.json .mcp.json node_modules/.cache/main.js; do
		marker >"$file"
	done
	cp -R . ../twin

	run -0 "$M" install
	assert_line --partial 'the install script of nosy@1.0.0 was denied writing src/main.js'
	assert_line --partial 'nvx allow write src --package nosy'
	run -0 cat "$(installed nosy)/could"
	assert_output $'own\nhome\nload\nmanifest'
	diff src/main.js own
	diff src/main.js ../twin/src/main.js
	refute [ -e vite.config.js ]

	cd ../twin
	run -0 bare "$M" install
	assert_equal "$(grep -cv .cache "$(installed nosy)/could")" 16
}

@test "under npm 11, a script has its own folder and the packages, and nothing else of the project" {
	is_kept_apart npm@11
}

@test "under npm 12, a script has its own folder and the packages, and nothing else of the project" {
	is_kept_apart npm@12
}

@test "under pnpm 10, a script has its own folder and the packages, and nothing else of the project" {
	is_kept_apart pnpm@10
}

@test "under pnpm 12, a script has its own folder and the packages, and nothing else of the project" {
	is_kept_apart pnpm@12
}

@test "under Yarn 1, a script has its own folder and the packages, and nothing else of the project" {
	is_kept_apart yarn@1
}

@test "under Yarn 4, a script has its own folder and the packages, and nothing else of the project" {
	is_kept_apart yarn@4
}

@test "under Bun, a script has its own folder and the packages, and nothing else of the project" {
	is_kept_apart bun
}
