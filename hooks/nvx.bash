# shellcheck shell=bash
# Keep the shims first in bash, whatever moves itself ahead of them. nvx.sh reads this file.

# No prompt comes between the halves of `nvm use && npm ci`.
if declare -F nvm >/dev/null && nvx_nvm=$(declare -f nvm) && [[ $nvx_nvm != *nvx_first* ]]; then
	eval "nvx_wrapped_$nvx_nvm"
	nvm() {
		nvx_wrapped_nvm "$@"
		nvx_first
	}
fi
unset nvx_nvm

if [[ $- == *i* ]]; then
	if [[ ${PROMPT_COMMAND[*]:-} == *nvx_first* ]]; then
		:
	elif ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
		# Other tools edit or replace the first element, so a far one stays, and stays last.
		PROMPT_COMMAND[1000]=nvx_first
	else
		# shellcheck disable=SC2179 # Before bash 5.1 it is a string.
		PROMPT_COMMAND+=$'\nnvx_first'
	fi
	# shellcheck source=hooks/completions/nvx.bash
	. "${nvx_prefix:?}/share/nvx/hooks/completions/nvx.bash"
fi
