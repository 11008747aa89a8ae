# Install one real package bare and through nvx, from the same start, and compare how they end.

load "$SOURCE/tests/helper"
load "$SOURCE/tests/helpers/scripts"
load "$SOURCE/tests/packages/setups"

# Paths in the project whose bytes differ between any two installs. Set-ups add to it.
VARYING=('node_modules/.modules.yaml' 'node_modules/.pnpm-workspace-state*')
# nvx takes out a command that would stand in for the system's, and says so.
VARYING+=('node_modules/.bin/which')

# These keep the bare run from calling a package's maker. Through nvx, that is nvx's job.
QUIET=(SCARF_ANALYTICS=false CHECKPOINT_DISABLE=1 OPENCOLLECTIVE_HIDE=1)

setup() {
	managers_setup
}

# start_project PACKAGES: a repository that needs them, and a registry that has them.
start_project() {
	local lockfile=$TEST_TOOLS/packages/${1//\//+}.json

	[[ -e $lockfile ]] || fail "no $1 here: run tests/packages/fetch"
	jq -e --arg name "$NAME" '.packages["node_modules/" + $name].hasInstallScript' "$lockfile" >/dev/null ||
		fail "$NAME has no install script"
	start_node_mock ../packages/registry.js registry --lockfile "$lockfile" \
		--cache "$TEST_TOOLS/packages/npm"
	printf '%s\n' "registry=$MOCK_URL/" audit=false fund=false update-notifier=false \
		fetch-retries=0 >>~/.npmrc
	edit_manifest ".dependencies = $(jq '.packages[""].dependencies' "$lockfile")"
	git init -q
}

# Print the project's files with their modes, links and digests.
describe() {
	local pattern others=()

	for pattern in "${VARYING[@]}"; do
		others+=(! -path "./$pattern")
	done
	find . "${others[@]}" -printf '%p %M %l\n' -type f -exec sha1sum {} + | sort
}

# ends_in RESULT COMMAND...: run it, which must succeed, and keep a description of what it left.
ends_in() {
	run timeout 120 "${@:2}"
	grep -vE '^npm warn install-scripts|gyp info' <<<"$output" | tail -n 15
	assert_success
	describe >"$BATS_TEST_TMPDIR/$1"
}

# Put the home, with the project, back as it was at the start.
start_again() {
	cd / && chmod -R u+w ~ && rm -rf ~ && cp -a "$BATS_TEST_TMPDIR/start" ~ && cd "$PROJECT" || return
}

# take_offers LABEL GRANTS: the last command named the package, and offered just these, which are run.
take_offers() {
	local offers

	[[ $output == *"the install script of $1 "* ]] || fail "$1 is not named"
	offers=$(sed -n 's/^ *\$ \(.*nvx allow .*\)/\1/p' <<<"$output" | sort -u)
	assert_equal "$offers" "nvx allow ${2//, / --package $NAME$'\n'nvx allow } --package $NAME"
	eval "$offers"
}

# check_package TOOL PACKAGES SET-UP GRANTS
check_package() {
	local label=${2%%,*}

	export NAME=${label%@*} VERSION=${label##*@}
	with_scripts "$1"
	start_project "$2"
	[[ $3 == - ]] || "given_$3"
	cp -a ~ "$BATS_TEST_TMPDIR/start"

	PATH=$BARE_PATH ends_in bare env "${QUIET[@]}" "$M" install
	PATH=$BARE_PATH check_effect
	start_again
	ends_in contained "$M" install
	if [[ $4 != - ]]; then
		take_offers "$label" "$4"
		ends_in contained "$M" rebuild "$NAME"
	fi
	assert_equal "$(grep '^nvx: ' <<<"$output" | grep -vE '^nvx: not checked|/.bin/which is from')" ''
	diff "$BATS_TEST_TMPDIR"/{bare,contained} | head -n 30 | (! grep .)
	check_effect
}

# Two installs that both did nothing would be the same too.
check_effect() {
	eval "${EFFECT:-}" || fail "not so: $EFFECT"
}
