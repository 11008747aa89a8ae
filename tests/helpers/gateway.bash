# For the tests of the gateway.

# A fake npm that runs what `inside` gives it.
gateway_setup() {
	common_setup
	export CACHE=$HOME/.cache/nvx STATE=$HOME/.local/state/nvx
	fake_tool npm '[ ! -e .inside ] || . ./.inside'
	user_config '[vulnerabilities]' 'osv_url = http://127.0.0.1:1'
}

# inside [NVX_FLAG...] SCRIPT: run SCRIPT as an install is run.
inside() {
	printf '%s\n' "${@: -1}" >.inside
	nvx "${@:1:$#-1}" npm install
}

# inside_background [NVX_FLAG...] SCRIPT: the same, until the test ends at the latest.
inside_background() {
	printf '%s\n' "${@: -1}" >.inside
	background nvx "${@:1:$#-1}" npm install
}

# A script's way to print the HTTP status of a request, or of the CONNECT before it.
export STATUS="curl -s -o /dev/null -w '%{http_connect}/%{http_code}\\n'"

# use_tls_registry [OPTION...]: a registry at a name of its own, under the test's CA.
use_tls_registry() {
	add_host npm.corp.test
	use_registry --host npm.corp.test --tls "$@"
	echo "cafile=$TEST_CA" >>"$HOME/.npmrc"
}

# gateway_pid: print the process id of the one gateway in this cell.
gateway_pid() {
	pgrep -x nvx-gateway
}
