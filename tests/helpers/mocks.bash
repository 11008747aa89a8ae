# Servers for one test. Each has a NAME, and keeps NAME.log and NAME.rules in $MOCKS.

# start_mock NAME COMMAND...: start a server that prints its URL once it listens.
# Sets MOCK_URL, which has no final slash, MOCK_PORT and MOCK_PID.
start_mock() {
	local name=$1
	shift

	: >"$MOCKS/$name.log"
	mkfifo "$MOCKS/$name.ready"
	MOCK=$MOCKS/$name "$@" >"$MOCKS/$name.ready" 3>&- &
	MOCK_PID=$!
	BACKGROUND_PIDS+=("$MOCK_PID")
	read -r MOCK_URL <"$MOCKS/$name.ready" || fail "the mock $name did not start" || return
	rm "$MOCKS/$name.ready"
	[[ $MOCK_URL =~ :([0-9]+)(/|$) ]] && MOCK_PORT=${BASH_REMATCH[1]} || MOCK_PORT=
	export MOCK_URL MOCK_PORT
}

# start_node_mock SCRIPT NAME [OPTION...]: a server built on tests/mocks/server.js, which lists
# the options. Here "--name NAME" renames it, and "--tls" gets it a certificate from $TEST_CA.
start_node_mock() {
	local script=$1 name=$2 host=127.0.0.1 tls='' options=()
	shift 2

	while (($#)); do
		case $1 in
		--name) name=$2 && shift ;;
		--host) host=$2 && shift ;;
		--tls) tls=1 ;;
		*) options+=("$1") ;;
		esac
		shift
	done
	if [[ $tls ]]; then
		make_certificate "$host"
		options+=(--certificate "$CERTIFICATE")
	fi
	start_mock "$name" /usr/bin/node "$SOURCE/tests/mocks/$script" --host "$host" "${options[@]}"
}

# start_registry [OPTION...]: an npm registry for what make_package makes. Sets REGISTRY.
start_registry() {
	start_node_mock npm.js registry "$@"
	export REGISTRY=$MOCK_URL
}

# use_registry [OPTION...]: start one, and name it in ~/.npmrc.
use_registry() {
	start_registry "$@"
	printf '%s\n' "registry=$REGISTRY/" audit=false fund=false update-notifier=false \
		fetch-retries=0 >>"$HOME/.npmrc"
}

# start_index [OPTION...]: a Python index for what make_python_package makes. Sets INDEX.
start_index() {
	start_node_mock pypi.js index "$@"
	export INDEX=$MOCK_URL/simple
}

# start_web [OPTION...]: a server that answers "hello from PATH" to anything. Sets WEB.
start_web() {
	start_node_mock web.js web "$@"
	export WEB=$MOCK_URL
}

# use_osv [OPTION...]: start an OSV that knows what `advisory` tells it, and name it in the settings.
use_osv() {
	start_node_mock osv.js osv "$@"
	: >"$MOCKS/osv.asked"
	user_config '[vulnerabilities]' "osv_url = $MOCK_URL"
}

# advisory ID NAME VERSION [JSON]: a record about that npm package, or with ECOSYSTEM set another's.
advisory() {
	printf '{"id":"%s","modified":"2026-01-01T00:00:00Z","about":"%s %s %s"%s}\n' \
		"$1" "${ECOSYSTEM:-npm}" "$2" "$3" "${4:+,$4}" >>"$MOCKS/osv.records"
}

# mock_log NAME: print its requests so far, as "METHOD PATH AUTHORIZATION" ("-" for none).
mock_log() {
	cat "$MOCKS/$1.log"
}

# mock_rule NAME PATTERN ACTION [VALUE]: from now on, treat paths that match PATTERN so.
# The actions are those of tests/mocks/server.js; the last rule that matches stands.
mock_rule() {
	printf '%s\t%s\t%s\n' "$2" "$3" "${4:-}" >>"$MOCKS/$1.rules"
}

# make_certificate HOST: set CERTIFICATE to a file with a key and a certificate for HOST, signed
# by the authority in the file TEST_CA. Nothing trusts that authority until a test says so.
make_certificate() {
	local dir=$BATS_FILE_TMPDIR/certificates kind=DNS
	local new=(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2)

	export TEST_CA=$dir/ca.pem CERTIFICATE=$dir/$1.pem
	mkdir -p "$dir"
	[[ -e $TEST_CA ]] || "${new[@]}" -subj '/CN=Test CA' -keyout "$dir/ca.key" -out "$TEST_CA" \
		-addext keyUsage=keyCertSign 2>/dev/null
	[[ $1 == *[a-z]* ]] || kind=IP
	[[ -e $CERTIFICATE ]] || "${new[@]}" -subj "/CN=$1" -CA "$TEST_CA" -CAkey "$dir/ca.key" \
		-addext "subjectAltName=$kind:$1" -addext basicConstraints=CA:FALSE \
		-keyout - >"$CERTIFICATE" 2>/dev/null
}
