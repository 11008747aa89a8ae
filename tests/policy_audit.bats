#!/usr/bin/env bats
# nvx audit.

load helper
load helpers/policy

setup() {
	policy_setup
}

# old_line TIME EVENT: append a record.
old_line() {
	mkdir -p "$STATE"
	printf '{"format":1,"time":"%s","event":"%s","command":"npm"}\n' "$1" "$2" >>"$STATE/audit.jsonl"
}

@test "decisions are recorded, and ordinary runs are not" {
	npm install
	npm test
	run -0 nvx audit
	assert_output 'No records.'

	nvx --no-sandbox npm install
	nvx allow host a.example
	project_policy '[isolation.network]' 'mode = open'
	npm install
	nvx trust
	run -0 json_of 'it.event, it.command, it.verb, it.project' < <(nvx audit --json)
	assert_output - <<-END
		no_sandbox npm install $PROJECT
		grant_added nvx allow $PROJECT
		policy_untrusted npm install $PROJECT
		trust_added nvx trust $PROJECT
	END
	assert_equal "$(stat -c %a "$STATE" "$STATE/audit.jsonl")" $'700\n600'
}

@test "with NVX_TRACE=1 every run is recorded, and never an argument" {
	secret=$(marker)
	fake_tool npm 'exit 3'
	export NVX_TRACE=1
	run -3 npm install "--otp=$secret" "--tag=$HOME/.ssh/id_test"
	run -3 npm run "$secret"
	run -3 npm "$secret"

	run -0 json_of 'it.verb, it.contained, it.status, it.duration_ms >= 0, !!it.reason' \
		< <(nvx audit --json --event run)
	assert_output $'install true 3 true true\nrun false 3 true true\nundefined true 3 true true'
	run -0 nvx audit --summary
	assert_line 'Of the runs, 2 were contained and 1 direct; 3 failed.'
	run -1 nvx run cat "$HOME/.ssh/id_test"
	grep -q path_hidden "$STATE/audit.jsonl"
	run -1 grep -r -e "$secret" -e id_test "$STATE"
}

@test "concurrent runs lose no line, also across a rotation" {
	old_line 2020-01-01T00:00:00Z filler
	line=$(<"$STATE/audit.jsonl")
	count=$(((2 * 1024 * 1024 - 4000) / (${#line} + 1)))
	yes "$line" | head -n "$count" >"$STATE/audit.jsonl"

	seq 100 | NVX_TRACE=1 xargs -P 16 -n 1 npm test >/dev/null
	[[ -e $STATE/audit.1.jsonl ]]
	run -0 json_of 'it.events.run, it.events.filler, it.damaged' < <(nvx audit --summary --json)
	assert_output "100 $count 0"
}

@test "the record keeps to two files of 2 MiB" {
	mkdir -p "$STATE"
	for port in 1 2 3; do
		truncate -s $((2 * 1024 * 1024 - 10)) "$STATE/audit.jsonl"
		nvx allow connect "$port"
	done
	assert_equal "$(cd "$STATE" && echo audit*)" 'audit.1.jsonl audit.jsonl'
	assert_equal "$(find "$STATE" -size +2048k)" ''
	assert_equal "$(wc -l <"$STATE/audit.jsonl")" 1
}

@test "a damaged line is skipped and counted, and does not spoil the next" {
	old_line 2020-01-01T00:00:00Z first
	printf 'junk\0\n[]\n{"format":1,"time":"20' >>"$STATE/audit.jsonl"
	nvx allow connect 1
	run -0 --separate-stderr nvx audit
	assert_equal "${#lines[@]}" 2
	assert_line --index 1 --partial 'grant_added  connect 1  (nvx allow in ~/app)'
	# shellcheck disable=SC2154
	[[ $stderr == *'skipped 3 damaged lines'* ]]
}

@test "records are filtered by time and event" {
	old_line 2020-01-01T00:00:00Z old
	old_line "$(date -u -d '3 hours ago' +%FT%TZ)" recent
	old_line "$(date -u +%FT%TZ)" new
	events() {
		nvx audit --json "$@" | json_of it.event | xargs
	}
	assert_equal "$(events --since 1h)" new
	assert_equal "$(events --since 2021-01-01 --until 60m)" recent
	assert_equal "$(events --event old --event new)" 'old new'
	run -64 nvx audit --since yesterday
}

@test "control characters in a record do not reach the terminal" {
	old_line 2020-01-01T00:00:00Z 'a\u001b[2Jb'
	for option in --summary --json --since=2000-01-01; do
		run -0 nvx audit "$option"
		assert_output --partial '[2Jb'
		refute_output --partial $'\e'
	done
}

@test "a full disk is reported, leaves no half line, and does not fail the command" {
	run -0 on_small_disk "$STATE" 'npm install; nvx allow connect 1
		yes "" | head -c $((4090 - $(wc -c <"$STATE/audit.jsonl"))) >>"$STATE/audit.jsonl"
		fill; NVX_TRACE=1 npm install; echo "status $?"; nvx audit --summary --json'
	assert_line --regexp 'cannot write the audit record.*No space left'
	assert_line 'status 0'
	assert_line --partial '"total":1,"damaged":0'
}
