#!/usr/bin/env bats
# uv's builds of source archives count as install scripts.
# bats file_tags=landlock

load helper
load helpers/managers

setup() {
	managers_setup
	use_tool uv
	start_index
	export UV_DEFAULT_INDEX=$INDEX
	rm package.json
	printf '%s\n' '[project]' 'name = "app"' 'version = "1"' 'requires-python = ">=3.8"' \
		'dependencies = ["Nosy_Lib"]' >pyproject.toml
	marker >main.py
	mkdir out
	make_python_package nosy-lib 1.0.0 --sdist \
		"import os; os.system('cat $PROJECT/main.py >>nosy_lib.py; touch $PROJECT/out/built')"
}

@test "a source archive is built apart from the project, with its own grants" {
	cp -R . ../twin
	nvx allow write out --package nosy-lib

	run -0 uv sync
	assert_output --partial 'the install script of nosy-lib@1.0.0 was denied writing out/built'
	assert_output --partial 'nvx allow write out --package pypi:nosy-lib'
	run -0 cat .venv/lib/*/site-packages/nosy_lib.py
	assert_output "version = '1.0.0'"

	nvx allow write out --package PyPI:Nosy_Lib
	run -0 uv sync --reinstall --no-cache
	rm out/built

	cd ../twin
	run -0 bare uv sync
	assert [ -e "$PROJECT/out/built" ]
}

@test "Python sees nothing of the way to a build's sandbox" {
	local code='import os, sys, encodings; print(os.environ.get("PYTHONPATH"), sys.path, encodings.__file__)'

	run -0 nvx run python3 -sc "$code"
	assert_output "$(python3 -sc "$code")"
	PYTHONPATH=/mine run -0 nvx --allow-env PYTHONPATH run python3 -sc "$code"
	assert_output "$(PYTHONPATH=/mine python3 -sc "$code")"
}
