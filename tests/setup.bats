#!/usr/bin/env bats
# nvx setup and its undoing: what they do to the user's files.

load helper

# Every name, mode, link and byte in the home, but for nvx's own state.
snapshot() {
	cd "$HOME" || return
	find . -printf '%p %m %l\n' | sort
	find . -type f -exec sha256sum {} + | sort
}

@test "setup adds one block to each startup file, and a second run changes nothing" {
	echo 'echo mine' >"$HOME/.bashrc"
	run nvx setup
	assert_success
	assert_line 'Added nvx to ~/.bashrc'
	for file in .profile .bashrc .zshenv .zprofile .zshrc .config/fish/conf.d/nvx.fish; do
		assert_equal "$(grep -c '^# >>> nvx >>>$' "$HOME/$file")" 1
	done
	assert_equal "$(head -n 1 "$HOME/.bashrc")" 'echo mine'
	refute [ -e "$HOME/.bash_profile" ]

	echo 'echo later' >>"$HOME/.bashrc"
	before=$(snapshot)
	run nvx setup
	assert_output 'Already set up.'
	assert_equal "$(snapshot)" "$before"
}

@test "undo restores every byte, link and mode, and removes what setup made" {
	mkdir "$HOME/dotfiles"
	printf 'no final newline' >"$HOME/dotfiles/bashrc"
	ln -s dotfiles/bashrc "$HOME/.bashrc"
	printf '\xef\xbb\xbfa\r\n# \xe9\0\r\n\n\n' >"$HOME/.bash_profile"
	ln "$HOME/.bash_profile" "$HOME/dotfiles/profile"
	: >"$HOME/.zshrc"
	chmod 600 "$HOME/.zshrc"
	before=$(snapshot)

	nvx setup
	assert grep -q nvx_prefix "$HOME/dotfiles/bashrc"
	assert grep -q nvx_prefix "$HOME/dotfiles/profile"
	run nvx setup --undo
	assert_line 'Took nvx out of ~/.bashrc'
	assert_equal "$(snapshot)" "$before"
	run nvx setup --undo
	assert_output 'No startup file has nvx in it.'
}

@test "undo keeps what the user wrote after the block, also in a file saved with CRLF" {
	printf first >"$HOME/.bashrc"
	nvx setup
	echo last | tee -a "$HOME/.bashrc" >>"$HOME/.profile"
	sed -i 's/$/\r/' "$HOME/.profile"
	nvx setup --undo
	assert_equal "$(<"$HOME/.bashrc")" $'first\nlast'
	assert_equal "$(<"$HOME/.profile")" $'last\r'
}

@test "a damaged block or a read-only file is named and left alone, and the rest are set up" {
	printf 'one\n# >>> nvx >>>\nprecious\n' >"$HOME/.bashrc"
	echo managed >"$HOME/.zshrc"
	chmod 444 "$HOME/.zshrc"
	run -1 nvx setup
	assert_output --partial "/.bashrc: nvx's block at line 2 has lost its"
	assert_output --partial '/.zshrc: cannot write it: Permission denied'
	assert grep -q nvx_prefix "$HOME/.profile"
	run -1 nvx setup --undo
	assert_equal "$(<"$HOME/.bashrc")" $'one\n# >>> nvx >>>\nprecious'
	assert_equal "$(<"$HOME/.zshrc")" managed
}

@test "a write that fails half-way leaves the startup file as it was" {
	head -c 1000 /dev/zero | tr '\0' '#' | tee "$HOME/.bashrc" >original
	run -1 bash -c "trap '' XFSZ; ulimit -f 1; nvx setup"
	assert_output --partial '/.bashrc: cannot write it: File too large'
	cmp original "$HOME/.bashrc"
}

@test "setup follows ZDOTDIR and XDG_CONFIG_HOME, and a moved installation" {
	export ZDOTDIR=$HOME/z XDG_CONFIG_HOME=$HOME/x
	nvx setup
	own_nvx
	nvx setup
	for file in .zshenv z/.zshrc x/fish/conf.d/nvx.fish; do
		run grep 'nvx_prefix[= ]' "$HOME/$file"
		assert_equal "${#lines[@]}" 1
		assert_output --partial "$HOME/.local"
	done
	nvx setup --undo
	refute [ -e "$HOME/x" ]
}

@test "env refuses a shell that it has no hook for, and setup a prefix that PATH cannot hold" {
	run -64 nvx env tcsh
	assert_output --partial 'use sh, bash, zsh or fish'
	cp -R "$NVX_PREFIX" "$HOME/a:b"
	run -1 "$HOME/a:b/bin/nvx" setup
	assert_output --partial colon
	refute [ -e "$HOME/.profile" ]
}
