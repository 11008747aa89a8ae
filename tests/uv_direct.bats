#!/usr/bin/env bats
# uv's commands that would run directly, where they would start or install a dependency.
# shellcheck disable=SC2016 # The lines expand their own variables.

load helper
load helpers/project

setup() {
	project_setup
	use_osv
	use_tool uv
	start_index
	export UV_DEFAULT_INDEX=$INDEX UV_PYTHON_DOWNLOADS=never
	# Only code outside the sandbox can write there.
	ESCAPED=$HOME/escaped
	make_python_package dep 1.0
	put "$PACKAGE_DIR/dep.pth" "import os; os.system(\"echo ran 2>&- >>'$ESCAPED'\")"
	MANIFEST=$'[project]\nname = "app"\nversion = "1"\ndependencies = ["dep"]'
}

# held LINE...: each shell line works and starts the dependency bare, and works without through nvx.
held() {
	local line path found=''

	for line; do
		for path in "$BARE_PATH" "$PATH"; do
			rm -rf "$ESCAPED" ~/.cache/uv/interpreter-* x.py old/{pyproject.toml,.python-version}
			PATH=$path sh -c "$line" >~/log 2>&1 || found+="$line: $(<~/log)"$'\n'
			if [[ $path == "$BARE_PATH" ]]; then
				[[ -e $ESCAPED ]] || found+="$line: harmless without nvx too"$'\n'
			elif [[ -e $ESCAPED ]]; then
				found+="$line: escaped"$'\n'
			fi
		done
	done
	assert_equal "$found" ''
}

@test "no option or variable leads a direct uv to an environment's Python" {
	git init -q
	put py/pyproject.toml "$MANIFEST"$'\n[tool.uv.workspace]\nmembers = ["member"]'
	put py/member/pyproject.toml "${MANIFEST/app/member}"
	bare uv sync --project py
	mkdir old && cp -a py/.venv old
	held 'cd py && uv init --script ../x.py' 'cd py && uv init -p 3 --script ../x.py' \
		'uv tree --frozen --project py' 'UV_PROJECT=py/member uv tree --frozen' \
		'uv workspace metadata --frozen --project py' \
		'UV_PROJECT=py uv workspace metadata --frozen' \
		'cd py && uv pip list --system --no-system' \
		'cd py && uv python find --system --no-system' 'uv init --name other old' \
		'echo "# none" >old/.python-version; uv init old' \
		'echo 3 >old/.python-version; uv init --no-config old'

	mv py/.venv py/env
	put named.toml $'[pip]\npython = "py/env"'
	held 'cd py/member && UV_PROJECT_ENVIRONMENT=env uv tree --frozen' \
		'UV_PROJECT_ENVIRONMENT=env uv tree --frozen --project py' \
		'uv pip list --config-file named.toml'
	echo "$PROJECT/py/env" >py/.python-version
	held 'uv venv --clear --project py made'
	mkdir -p ~/.config/uv && mv py/.python-version ~/.config/uv
	held 'uv venv --clear made'
}

@test "uv run reads a script's block as uv does" {
	local head where="'direct' if __import__('os').path.exists('$HOME/private') else 'contained'"
	local body="print(bool(__import__('importlib.util').util.find_spec('dep')), $where)"
	local needs='# dependencies = ["dep"]\n# ///' open='# /// script\n'

	touch ~/private
	for head in "$open$needs" "$open# # dependencies = []\n$needs" \
		"$open"'# "d\\u0065pendencies" = ["dep"]\n# ///\n# dependencies = []' \
		"$open"'# a = """\n# dependencies = []\n# ///\n# """\n'"$needs" \
		'# /// script\r\n# dependencies = ["dep"]\r\n# ///\r'; do
		printf '%b\n%s\n' "$head" "$body" >s.py
		assert_equal "$head: $(bare uv run -q s.py)" "$head: True direct"
		assert_equal "$head: $(uv run -q s.py)" "$head: True contained"
	done
	for head in "$open# dependencies = [\n# ]\n# ///" "$open# requires-python = '>=3'\n# ///" \
		"'# /// script'\n$needs" "# /// scripts\n$needs"; do
		printf '%b\n%s\n' "$head" "$body" >plain.py
		assert_equal "$head: $(bare uv run -q plain.py)" "$head: False direct"
		assert_equal "$head: $(uv run -q plain.py)" "$head: False direct"
	done

	bare uv lock --script s.py
	mv s.py.lock locked.py.lock
	printf '%b\n%s\n' "$open# dependencies = []\n# ///" "$body" >locked.py
	assert_equal "$(bare uv run -q --frozen locked.py)" 'True direct'
	assert_equal "$(uv run -q --frozen locked.py)" 'True contained'
}
