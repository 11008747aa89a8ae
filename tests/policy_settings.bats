#!/usr/bin/env bats
# Reading and merging settings. tests/unit/settings_test.c covers the forms of a file.

load helper
load helpers/policy

setup() {
	policy_setup
}

@test "each layer overrides the one below, and explain names its file and line" {
	system_config '[release_age]' 'min_age_hours = 1' '[isolation]' 'level = strict' \
		'[vulnerabilities]' 'min_severity = critical'
	user_config '[release_age]' 'min_age_hours = 2' '[vulnerabilities]' 'min_severity = high'
	project_policy '' '[vulnerabilities]' 'min_severity = low'
	nvx allow host granted.example

	run -0 with_system nvx --network offline policy explain
	assert_line --regexp '^isolation.level = strict +; /etc/nvx/config.ini:4$'
	assert_line --regexp '^release_age.min_age_hours = 2 +; ~/.config/nvx/config.ini:3$'
	assert_line --regexp '^vulnerabilities.min_severity = low +; ~/app/.nvx.ini:3$'
	assert_line --regexp '^isolation.network.allow_hosts = granted.example:443 +; project grant$'
	assert_line --regexp '^isolation.network.mode = offline +; --network$'
	assert_line --regexp '^typosquatting.enabled = true +; built-in$'
	refute_line --partial critical
}

@test "explain --json gives each value with its origin and outcome" {
	project_policy '[isolation.network]' 'mode = open'
	run -0 json_of "JSON.stringify(it.settings.filter(s => s.key.endsWith('.mode'))
		.map(s => [s.value, s.layer, s.line, s.in_force, s.outcome]))" < <(nvx policy explain --json)
	assert_output '[["proxy","built-in",null,true,"applied"],["open","project",2,false,"untrusted"]]'
}

@test "a bad policy stops the command, with file, line and cause" {
	fake_tool npm 'touch ran'
	project_policy '[isolation.network]' 'mode = offlin'
	for verb in install test; do
		run -78 npm "$verb"
		assert_output --regexp '~/app/.nvx.ini:2: .*unknown value "offlin" .*offline'
	done
	[[ ! -e ran ]]

	project_policy '[isolation.network]' 'mode = offline'
	run -0 npm install
	[[ -e ran ]]
}

@test "a policy file that is a link, a pipe, unreadable or huge is an error" {
	ln -s ../.ssh/id_test .nvx.ini
	run -78 npm install
	assert_output --partial 'must be a plain file'

	rm .nvx.ini && mkfifo .nvx.ini
	run -78 npm install

	rm .nvx.ini && touch .nvx.ini && chmod 0 .nvx.ini
	run -78 npm install
	assert_output --partial 'Permission denied'

	rm -f .nvx.ini && truncate -s 10G .nvx.ini
	run -78 npm install
	assert_output --partial 'limit of 1.0 MiB'
}

@test "a project tightens without trust" {
	run -0 npm test
	assert_line direct

	project_policy 'blocked_packages = left-pad' 'enforce_ignore_scripts = true' \
		'[isolation]' 'level = strict' '[isolation.network]' 'mode = offline' \
		'[release_age]' 'min_age_hours = 48' \
		'[vulnerabilities]' 'min_severity = high' 'on_unavailable = refuse'
	run -0 in_force
	assert_equal "${#lines[@]}" 7
	run -0 npm test
	assert_line contained
	refute_output --partial trust
}

@test "no loosening in a project file applies before trust, and each does after" {
	user_config 'enforce_ignore_scripts = true' '[isolation]' 'level = strict' \
		'[vulnerabilities]' 'min_severity = low' 'on_unavailable = refuse'
	before=$(in_force)
	loosenings=(
		enforce_ignore_scripts=false isolation.level=standard isolation.local_tools=direct
		isolation.install_scripts=shared
		isolation.network.mode=loopback isolation.network.allow_hosts=a.example:443
		isolation.network.expose_ports=80:8080 isolation.network.connect_ports=5432
		isolation.filesystem.allow_read=/srv/a isolation.filesystem.allow_write=/srv/b
		isolation.environment.allow=WANTED release_age.min_age_hours=23
		release_age.trusted_packages=a typosquatting.enabled=false
		typosquatting.trusted_packages=b vulnerabilities.min_severity=none
		vulnerabilities.allowed_advisories=MAL-1 vulnerabilities.on_unavailable=warn
	)
	project_policy "${loosenings[@]}"
	assert_equal "$(in_force)" "$before"

	nvx trust
	assert_equal "$(in_force)" "$(printf '%s\n' "${loosenings[@]}")"
}

@test "a project never sets the activation, tier, OSV address or floor, even when trusted" {
	project_policy 'enforced = true' '[isolation]' 'activation = opt-in' 'tier = landlock' \
		'[vulnerabilities]' 'osv_url = http://127.0.0.1:9' '[isolation.environment]' 'allow = WANTED'
	nvx trust
	assert_equal "$(in_force)" isolation.environment.allow=WANTED
	run -0 npm install
	assert_line contained
	assert_line --regexp "left out enforced = true, activation = opt-in.*not this file's to set"
}

@test "a policy file above the project's root still tightens it" {
	project_policy '[isolation]' 'level = strict'
	new_project app/packages/a
	run -0 npm test
	assert_line contained

	mv "$PROJECT/.nvx.ini" "$HOME"
	run -0 npm test
	assert_line direct
}

@test "-y, flags after the command and forged variables loosen nothing" {
	project_policy '[isolation.environment]' 'allow = WANTED'
	run -0 env NVX_SANDBOX=1 NVX_INSIDE=1 NVX_YES=1 \
		nvx -y npm install --no-sandbox --allow-env WANTED --standard
	assert_line contained
	assert_line wanted=

	run -0 nvx --allow-env WANTED npm install
	assert_line wanted=yes
	run -0 in_force nvx -y
	assert_output $'release_age.min_age_hours=0\ntyposquatting.enabled=false'
}

@test "a bad flag value is a usage error" {
	run -64 nvx --network offlin npm install
	run -64 nvx --allow-host https://a.example/ npm install
	assert_output --partial 'no scheme or path'
	run -64 nvx --expose 0 npm install
}

@test "an enforced system file cannot be loosened by a file or a grant" {
	user_config '[isolation]' 'activation = opt-in' 'level = standard' \
		'[release_age]' 'min_age_hours = 72'
	project_policy '[isolation.network]' 'mode = open'
	nvx trust
	nvx allow env WANTED

	system_config '[isolation]' 'level = strict'
	run -0 with_system npm install
	assert_line wanted=yes

	system_config 'enforced = true' '[isolation]' 'level = strict'
	run -0 in_force with_system nvx
	assert_output $'enforced=true\nisolation.level=strict\nrelease_age.min_age_hours=72'
	run -0 with_system npm test
	assert_line contained
	assert_line wanted=
	assert_line --regexp 'project grant: left out allow = WANTED: /etc/nvx/config.ini is enforced'
	run -77 with_system nvx allow host a.example
	run -77 with_system nvx disable
}

@test "an enforced system file refuses each flag that would loosen it" {
	fake_tool npm 'touch ran'
	system_config 'enforced = true' '[isolation]' 'level = strict' \
		'[isolation.network]' 'allow_hosts = listed.example'
	for flag in --no-sandbox --standard -y --network=open --network=loopback --expose=80 \
		--connect=80 --allow-host=a.example --allow-read=/srv --allow-write=/srv --allow-env=A; do
		run -77 with_system nvx "$flag" npm install
		assert_output --partial "${flag%=*} is refused"
	done
	[[ ! -e ran ]]

	run -0 with_system nvx --network offline --allow-host listed.example --strict npm install
	[[ -e ran ]]
}

@test "the Go program's file is read, with one notice for its keys that mean nothing here" {
	cat >.nvx-policy.json <<-'END'
		{
		  "runtime": { "default": "node", "versions": { "node": "22" } },
		  "isolation": {
		    "enabled": false,
		    "network": { "default_allow": [], "mode": "offline" },
		    "environment": { "allow": ["WANTED"] }
		  }
		}
	END
	run -0 nvx policy explain
	assert_line --regexp '^isolation.network.mode = offline +; ~/app/.nvx-policy.json:5$'
	run -0 npm install
	assert_line contained
	assert_line wanted=
	assert_equal "$(grep -c 'Go program' <<<"$output")" 1
	assert_line --partial 'runtime, isolation.enabled, isolation.network.default_allow'

	nvx trust
	run -0 npm install
	assert_line wanted=yes
}

@test "policy init writes a file that changes nothing, whose every line can be used" {
	run -0 nvx policy init
	assert_equal "$(in_force)" ''
	sed -i 's/^;//' .nvx.ini
	run -0 nvx trust
	refute_output --partial 'stays out'
	run -0 in_force
	assert_line "isolation.filesystem.allow_write=$HOME/shared-lib"

	cp .nvx.ini kept
	run -1 nvx policy init
	cmp .nvx.ini kept

	rm .nvx.ini
	nvx policy init --global
	sed -i 's/^;//' ~/.config/nvx/config.ini
	run -0 in_force
	assert_line isolation.activation=always
}

@test "the manual's table of keys is the program's" {
	diff <(nvx policy keys) <(sed -n '/^| Key | Values/,/^$/p' "$SOURCE/docs/settings.md" | sed '$d')
}
