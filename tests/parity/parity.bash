# Runs a row of $TABLE bare and through nvx, and compares. docs/parity.md has the rules.

load "$SOURCE/tests/helper"
load "$SOURCE/tests/helpers/managers"
load "$SOURCE/tests/parity/table"
load "$SOURCE/tests/parity/fixtures"

# The mocks, the settings and the starts last for all the rows. The home always has the same path.
setup_file() {
	[[ -d $TEST_TOOLS/$TOOL ]] || return 0
	export WORK=$BATS_FILE_TMPDIR
	BATS_TEST_TMPDIR=$WORK managers_setup
	sed -i /osv_url/d ~/.config/nvx/config.ini
	use_osv
	use_tool "$TOOL"
	eval "$(entries setup)"
	use_nvx "$NVX_PREFIX"
	export BARE_PATH TOOL
	mkdir "$WORK/starts"
	cd "$WORK"
	mv "$HOME" starts/home
}

teardown_file() {
	common_teardown
}

setup() {
	need_tool "$TOOL"
}

teardown() { :; }

# shell PATH COMMAND: run it in the project. Any failure in it is its status.
shell() {
	(cd "$PROJECT" && PATH=$1 bash -e -o pipefail -c "$2" </dev/null 3>&-)
}

# prepare START: make it, once, by running its command bare in the start that it builds on.
prepare() {
	local text base command

	[[ ! -d $WORK/starts/$1 ]] || return 0
	text=$(entry start "$1") || fail "there is no start \"$1\""
	read -r base command <<<"$text"
	restore "$base"
	shell "$BARE_PATH" "$command" >"$WORK/log" 2>&1 || fail "cannot make $1: $(<"$WORK/log")"
	mv "$HOME" "$WORK/starts/$1"
}

restore() {
	prepare "$1"
	rm -rf "$HOME"
	cp -a "$WORK/starts/$1" "$HOME"
}

# normalise RUN: apply the table's `normalise` lines, and put RUN before each line.
normalise() {
	LC_ALL=C sed -E -f "$WORK/normalise.sed" -e "s/^/$1 /"
}

# observe SIDE PATH START STATUSES COMMAND: run it once for each status, and write all that came of
# it to the file SIDE, each line behind the number of its run.
observe() {
	local side=$WORK/$1 run=0 status skipped

	read -ra skipped < <(entries skip | xargs)
	restore "$3"
	for _ in ${4//,/ }; do
		run=$((run + 1)) status=0
		shell "$2" "$5" >"$WORK/stdout" 2>>"$side.stderr" || status=$?
		{
			echo "status: $status"
			{ cat "$WORK/stdout" && echo ' (no newline)'; } | sed '${/^ (no newline)$/d}; s/^/stdout: /'
		} | normalise "$run" >>"$side"
		# Sorted afterwards, or a random name would decide where its file comes.
		/usr/bin/python3 -IS "$SOURCE/tests/parity/snapshot.py" "$HOME" "${skipped[@]}" |
			normalise "$run" | LC_ALL=C sort -s -t: -k1,1 >>"$side"
	done
}

# Print the first differences of each file, and none that an earlier run had too.
abridge() {
	awk '{ line = $0; sub(/ [0-9] /, "", line) } !seen[line]++ && ++count[$1 $3] <= 4' | sed 24q | cut -c -400
}

# check_row START STATUSES EXCEPTIONS COMMAND
check_row() {
	local statuses name text pattern problems=''

	trap - DEBUG # bats would trace each line, which costs more than most rows.
	cd "$WORK"
	rm -f bare nvx ./*.stderr
	entries normalise >normalise.sed
	observe bare "$BARE_PATH" "$1" "$2" "$4"
	statuses=$(sed -n 's/^[0-9] status: //p' bare | paste -sd,)
	[[ $statuses == "$2" ]] ||
		fail "bare, the status is $statuses and not $2"$'\n'"$(grep -a '^. stdout: ' bare | cat - bare.stderr | tail -n 20)"
	observe nvx "$PATH" "$1" "$2" "$4"

	diff -a --unchanged-line-format= --old-line-format='bare %L' --new-line-format='nvx  %L' \
		bare nvx >differences || (($? == 1))
	cp differences unexcused
	for name in ${3//[,-]/ }; do
		grep -qE "^except +\S+ +$name " "$TABLE" "$COMMON" || fail "there is no exception \"$name\""
		text=$(entry except "$name") || continue # It is for another version or tier.
		pattern="^(bare|nvx ) [0-9] (${text%% # *})"
		grep -aqE "$pattern" differences || problems+="the exception \"$name\" no longer applies"$'\n'
		grep -avE "$pattern" unexcused >rest || (($? == 1))
		mv rest unexcused
	done
	[[ ! -s unexcused ]] || problems+=$(abridge <unexcused && tail -n 8 nvx.stderr)
	[[ -z $problems ]] || fail "${problems//"$HOME"/\~}"
}

# A row covers a verb if its command has the tool's name and then the verb.
check_verbs() {
	local verbs verb commands excused problems=''

	trap - DEBUG
	restore home
	verbs=$(shell "$BARE_PATH" "$(entries verbs)" | sort -u)
	commands=$(entries quick && entries row)
	excused=$(entries untested | sed 's/ # .*//; s/, */\n/g')
	[[ $verbs == *$'\n'* ]] || fail "found no verbs in the help"
	while read -r verb; do
		if [[ $commands$'\n' =~ [[:space:]\(]"${TOOL%@*} $verb"[[:space:]\;\)] ]]; then
			[[ $'\n'$excused$'\n' != *$'\n'"$verb"$'\n'* ]] || problems+="$verb has a row and a reason"$'\n'
		else
			[[ $'\n'$excused$'\n' == *$'\n'"$verb"$'\n'* ]] || problems+="$verb has no row and no reason"$'\n'
		fi
	done <<<"$verbs"
	[[ -z $problems ]] || fail "$problems"
}
