# shellcheck shell=bash
# Completion of nvx for bash.

_nvx() {
	local self words

	self=$(readlink -f "${BASH_SOURCE[0]}")
	words=$("${self%/*}/words" "${COMP_WORDS[@]:1:COMP_CWORD-1}")
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "${COMP_WORDS[COMP_CWORD]}")
}

complete -o default -F _nvx nvx
