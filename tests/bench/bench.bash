# What every benchmark file loads. A case is a bats test that reports with the functions below.

load "$SOURCE/tests/helper"

# compare LABEL TARGET [--prepare SHELL] COMMAND... [--versus BASELINE...]
#
# Report COMMAND's time as a ratio of BASELINE's, which may be at most TARGET ("-": no target).
# Without --versus the baseline is the same command on a PATH without nvx. Either may start with
# NAME=VALUE words. Both must succeed, and two untimed rounds warm their caches. SHELL runs,
# untimed, before each run. Sets COMMAND_MS and BASELINE_MS to the medians.
compare() {
	local label=$1 target=$2 prepare='' low ratio high pairs
	shift 2

	if [[ $1 == --prepare ]]; then
		prepare=$2
		shift 2
	fi
	[[ " $* " == *' --versus '* ]] || set -- "$@" --versus PATH="$BARE_PATH" "$@"
	interleave "${BENCH_SECONDS:-10}" "$prepare" "$@" >"$BATS_TEST_TMPDIR/timing" 3>&-
	read -r COMMAND_MS BASELINE_MS low ratio high pairs <"$BATS_TEST_TMPDIR/timing"
	figure "$label" "$(printf %.2f "$ratio")" x "$target" \
		"$(printf '%.2f ms against %.2f ms; quartiles %.2f-%.2f of %d pairs' \
			"$COMMAND_MS" "$BASELINE_MS" "$low" "$high" "$pairs")"
}

# figure LABEL VALUE UNIT [TARGET [DETAIL]]: report any other measure. One above its target fails
# the case, but only at its end, so that the case's later figures are still taken.
figure() {
	local target=${4:--} verdict=met

	if [[ $target == - ]]; then
		verdict=''
	elif ! awk "BEGIN { exit !($2 <= $target) }"; then
		verdict=MISSED
		MISSED+=("$1")
	fi
	printf '# | %-52s %8s %-3s  target %-5s %-6s  %s\n' "$1" "$2" "$3" "$target" "$verdict" \
		"${5:-}" >&3
}

# make_tree PACKAGES FILES: the project needs that many packages, of that many 4 KiB files each.
make_tree() {
	/usr/bin/node - "$@" <<-'END'
		const fs = require('node:fs');
		const [packages, files] = process.argv.slice(2).map(Number);
		const dependencies = {};

		for (let i = 0; i < packages; i++) {
			const name = `bench-package-${i}`;
			const dir = `${process.env.PACKAGES}/npm/${name}/1.0.0/package`;

			dependencies[name] = '1.0.0';
			fs.mkdirSync(dir, { recursive: true });
			fs.writeFileSync(`${dir}/package.json`, JSON.stringify({ name, version: '1.0.0' }));
			for (let j = 1; j < files; j++) fs.writeFileSync(`${dir}/${j}.js`, `// ${i} ${j}\n`.padEnd(4096));
		}
		fs.writeFileSync('package.json', JSON.stringify({ name: 'app', dependencies }));
	END
}

teardown() {
	common_teardown
	((${#MISSED[@]} == 0)) || fail "missed its target: ${MISSED[*]}"
}
