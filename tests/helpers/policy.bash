# For the tests of settings, grants and stored state.

policy_setup() {
	common_setup
	export STATE=$HOME/.local/state/nvx CACHE=$HOME/.cache/nvx
	echo canary >"$HOME/.ssh/id_test"

	# Says whether it is contained, and whether it got the variable WANTED.
	fake_tool npm <<-END
		cat '$HOME/.ssh/id_test' >/dev/null 2>&1 && echo direct || echo contained
		echo "wanted=\${WANTED-}"
	END
	cp "$FAKE_BIN/npm" "$FAKE_BIN/npx"
	cp "$FAKE_BIN/npm" "$FAKE_BIN/uvx"
	export WANTED=yes
}

project_policy() {
	printf '%s\n' "$@" >"$PROJECT/.nvx.ini"
}

# new_project NAME: make it in the home, and go there.
new_project() {
	mkdir -p "$HOME/$1"
	echo '{}' >"$HOME/$1/package.json"
	cd "$HOME/$1" || return
}

# in_force [NVX...]: print "KEY=VALUE" for each setting in force that is not a default.
in_force() {
	local shown

	shown=$("${@:-nvx}" policy explain) || return
	sed -E '/^;|; built-in$|=$/d; s/ +; .*//; s/ = /=/' <<<"$shown"
}

# system_config LINE...: what with_system shows as /etc/nvx/config.ini.
system_config() {
	mkdir -p "$BATS_TEST_TMPDIR/etc-nvx"
	printf '%s\n' "$@" >"$BATS_TEST_TMPDIR/etc-nvx/config.ini"
}

# with_system COMMAND...: run it in a mount namespace with an /etc of its own.
with_system() {
	local name kept=()

	for name in passwd group hosts ld.so.cache alternatives ssl; do
		kept+=(--ro-bind-try "/etc/$name" "/etc/$name")
	done
	bwrap --dev-bind / / --tmpfs /etc "${kept[@]}" \
		--ro-bind "$BATS_TEST_TMPDIR/etc-nvx" /etc/nvx "$@"
}

# with_read_only_home COMMAND...: only the project can be written.
with_read_only_home() {
	bwrap --dev-bind / / --ro-bind "$HOME" "$HOME" --bind "$PROJECT" "$PROJECT" "$@"
}

# on_small_disk FOLDER SCRIPT: run SCRIPT with FOLDER on a disk of 256 KiB, which `fill` fills.
on_small_disk() {
	mkdir -p "$1"
	bwrap --dev-bind / / --size 262144 --tmpfs "$1" \
		bash -c "fill() { cat /dev/zero >'$1/filler' 2>/dev/null; }; $2"
}

# json_of EXPRESSION: print a JavaScript expression over each JSON line of stdin, called "it".
json_of() {
	/usr/bin/node -e "for (const line of fs.readFileSync(0, 'utf8').trim().split('\n')) {
		const it = JSON.parse(line); console.log($1) }"
}
