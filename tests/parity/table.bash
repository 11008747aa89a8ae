# Reads $TABLE for $TOOL. A line of a table is "KEYWORD WHERE TEXT", and an indented line continues it.

COMMON=$SOURCE/tests/parity/common.inc

# entries KEYWORD: print the TEXT of each such line that holds for this version and tier, from
# common.inc and then from the table. WHERE is "*", or a list of conditions that must all be met:
# "11" (that version), "11+", "11-" (that one or a later, an earlier one), or a tier.
entries() {
	awk -v keyword="$1" -v version="${TOOL#*@}" -v tier="$TEST_TIER" '
		function holds(where, list, i, each) {
			for (i = split(where, list, ","); i > 0; i--) {
				each = list[i]
				if (each ~ /^[0-9]+\+$/ ? version + 0 < each + 0 : \
				    each ~ /^[0-9]+-$/ ? version + 0 > each + 0 : \
				    each != "*" && each != version && each != tier)
					return 0
			}
			return 1
		}
		function flush() {
			if (wanted) print text
			wanted = 0
		}
		/^[ \t]/ { sub(/^[ \t]+/, " "); text = text $0; next }
		{ flush() }
		$1 == keyword && holds($2) { wanted = 1; sub(/^[^ \t]+[ \t]+[^ \t]+[ \t]+/, ""); text = $0 }
		END { flush() }
	' "$COMMON" "$TABLE"
}

# entry KEYWORD NAME: print what follows NAME in the entry that starts with it.
entry() {
	local name rest

	while read -r name rest; do
		[[ $name != "$2" ]] || { printf '%s\n' "$rest" && return; }
	done < <(entries "$1")
	return 1
}
