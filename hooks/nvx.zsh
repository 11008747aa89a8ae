# Keep the shims first in zsh, whatever moves itself ahead of them. nvx.sh reads this file.

# A hook that returns a failure would stop those after it.
nvx_hook() {
	nvx_first || true
}

() {
	emulate -L zsh
	local completions=$nvx_prefix/share/nvx/hooks/completions

	# No prompt comes between the halves of `nvm use && npm ci`.
	if (( $+functions[nvm] )) && [[ $functions[nvm] != (*nvx_first*|*autoload\ -X*) ]]; then
		functions -c nvm nvx_wrapped_nvm
		nvm() {
			nvx_wrapped_nvm "$@"
			nvx_first
		}
	fi

	# preexec comes after every tool's prompt hook, in whatever order they were added.
	preexec_functions=(${preexec_functions:#nvx_hook} nvx_hook)
	chpwd_functions=(${chpwd_functions:#nvx_hook} nvx_hook)

	[[ -o interactive ]] || return 0
	fpath=(${fpath:#$completions} $completions)
	if (( $+functions[compdef] )); then
		autoload -Uz _nvx
		compdef _nvx nvx
	fi
}
