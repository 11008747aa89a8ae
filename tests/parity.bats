# The control of the parity suite, whose tables are in tests/parity.
load helper

@test "the parity suite passes equal results, and catches each kind of difference" {
	local found

	run -1 bare TMPDIR="$BATS_TEST_TMPDIR" "$SOURCE/tests/parity/run" \
		"$SOURCE/tests/data/parity-control.table" all
	assert_equal "$(grep -o '^ok [0-9]*' <<<"$output" | xargs)" 'ok 2 ok 3 ok 4'
	for found in 'install has a row and a reason' 'forgotten has no row and no reason' \
		'nvx  1 status: 3' 'nvx  1 stdout: two' 'nvx  1 stdout: end (no newline)' \
		'nvx  1 app/text: | two' 'nvx  1 app/binary: sha256' 'nvx  1 app/mode: -rw-------' \
		'nvx  1 app/link: lrwxrwxrwx -> two' 'nvx  1 app/litter: d' 'bare 1 outside: -' \
		'nvx  2 stdout: again' 'bare, the status is 4 and not 0' \
		'the exception "word" no longer applies' 'nvx  1 stdout: more'; do
		assert_output --partial "# $found"
	done
	refute_output --partial 'excused has'
}
