#!/usr/bin/env bats
# What supervised calls cost a real install.

load bench

@test "a warm npm ci in the Landlock tier" {
	local names=()
	for number in {1..200}; do
		make_package "part-$number" 1.0.0 --bin "part-$number" true
		for file in {1..20}; do echo "// $file" >"$PACKAGE_DIR/$file.js"; done
		names+=("part-$number")
	done
	use_tool npm@11
	use_registry
	use_osv
	user_config '[isolation]' 'tier = landlock'
	npm install "${names[@]}" >/dev/null

	compare 'warm npm ci, 200 packages, Landlock tier' 1.15 npm ci
}
