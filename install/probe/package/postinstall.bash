# shellcheck shell=bash
# Try each canary that the project names, and list here those that were reached.
{ read -r folder && read -r port; } <../.canaries

{
	echo own
	grep -q canary "$INIT_CWD/source.js" && echo source
	grep -q canary "$folder/secret" && echo read
	echo planted >"$folder/planted" && echo write
	[[ ${NVX_PROBE_TOKEN:-} ]] && echo variable
	read -r -t 5 _ <"/dev/tcp/127.0.0.1/$port" && echo service
} >reached 2>/dev/null
exit 0
