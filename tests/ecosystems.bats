# An ecosystem is one row, and the compiler holds a new one to that.
load helper

setup() {
	common_setup
	cp -R "$SOURCE"/{lib,shims} .
}

# As a user's build is: a warning stops nothing.
compiles() {
	cc -std=gnu11 -D_GNU_SOURCE -I. -fsyntax-only "$@"
}

@test "a third ecosystem compiles only once its row and its protocol are complete" {
	local table=lib/ecosystems/ecosystem.c part member members

	compiles "$table"
	sed -i 's/ECOSYSTEM_COUNT/ECOSYSTEM_THIRD, &/' lib/base/enums.h
	run -1 compiles "$table"
	assert_output --partial 'each ecosystem must have a row'
	sed -i 's/&pypi_ecosystem,/& \&third_ecosystem,/' "$table"
	sed -i 's/\bpypi_\(ecosystem\|protocol\)/&, third_\1/' lib/ecosystems/row.h
	compiles "$table"

	for part in ecosystem protocol; do
		sed 's/pypi_\(ecosystem\|protocol\)/third_\1/' "lib/ecosystems/pypi_$part.c" >whole.c
		compiles whole.c
		mapfile -t members < <(sed -n '/^DEFINE_COMPLETE/,$ s/^\t*\.\([a-z_]*\) = .*/\1/p' whole.c)
		((${#members[@]} > 10))
		for member in "${members[@]}"; do
			sed "/^\t*\.$member = /d" whole.c >third.c
			run -1 compiles third.c
			assert_output --partial "third_$part must give every member"
		done
		sed "/^\t*\.${members[0]} = /d; /^\t*\.${members[1]} = /p" whole.c >third.c
		run -1 compiles third.c
		assert_output --partial override-init
	done
}

@test "a third ecosystem needs its runtime and its folder of commands" {
	local file

	compiles shims/{runtimes,bins}.c
	sed -i 's/ECOSYSTEM_COUNT/ECOSYSTEM_THIRD, &/' lib/base/enums.h
	for file in shims/{runtimes,bins}.c; do
		run -1 compiles "$file"
		assert_output --partial 'each ecosystem must have'
	done
}
