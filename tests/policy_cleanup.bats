#!/usr/bin/env bats
# What runs leave behind, and nvx cleanup.

load helper
load helpers/policy

setup() {
	policy_setup
}

# used_project NAME [MEBIBYTES]: a project with a cache of that size.
used_project() {
	new_project "$1"
	npm install >/dev/null
	head -c "${2:-0}M" /dev/zero >"$(slot "$1")/ballast"
	cd "$PROJECT" || return
}

slot() {
	compgen -G "$CACHE/slots/$1-*"
}

# A contained command that lasts until the test ends.
start_long_run() {
	fake_tool pnpm 'touch started; exec sleep 60'
	background pnpm install
	wait_until test -e started
}

@test "cleanup removes the caches of deleted projects only, and prints sizes" {
	used_project gone 2
	used_project kept 1
	new_project $'odd \xff%41 name'
	npm install >/dev/null
	cd "$PROJECT"
	rm -r "$HOME/gone"
	run -0 nvx cleanup
	assert_line --regexp '^Project and tool caches +2.[01] MiB +1.[01] MiB$'
	run -1 slot gone
	slot kept
	compgen -G "$CACHE/slots/odd*"
}

@test "what was used longest ago goes until the total fits" {
	used_project first 1
	used_project second 1
	used_project third 1
	touch -d '3 days ago' "$(slot first)/slot.json"
	touch -d '2 days ago' "$(slot second)/slot.json"
	mkdir "$CACHE/downloads"
	head -c 1M /dev/zero >"$CACHE/downloads/old"
	touch -d '1 day ago' "$CACHE/downloads/old"
	(cd "$HOME/first" && npm install)

	user_config '[cache]' 'max_size_mb = 3'
	run -0 nvx cleanup
	run -1 slot second
	[[ ! -e $CACHE/downloads/old ]]
	slot first
	slot third
}

@test "logs, downloads and answers go after 30 days" {
	for area in logs downloads checks/npm; do
		mkdir -p "$CACHE/$area"
		touch -d '31 days ago' "$CACHE/$area/old"
		touch -d '29 days ago' "$CACHE/$area/young"
	done
	nvx cleanup
	assert_equal "$(find "$CACHE" -name old | wc -l) $(find "$CACHE" -name young | wc -l)" '0 3'
}

# bats test_tags=landlock
@test "what a running command uses is skipped, and goes once it is killed" {
	start_long_run
	before=$(find "$CACHE/slots" "$CACHE/tmp" -mindepth 1 -maxdepth 1 2>/dev/null || true)
	run -0 nvx cleanup --all
	assert_line --regexp '^Skipped [0-9]+ in use'
	xargs ls -d <<<"$before"
	slot app

	stop_background
	all_gone() {
		nvx cleanup --all && [[ -z $(find "$CACHE" -mindepth 2) ]]
	}
	wait_until all_gone
}

@test "a run reclaims abandoned things by itself" {
	used_project gone
	rm -r "$HOME/gone"
	mkdir -p "$CACHE/tmp/home-1/deep"
	start_long_run
	all_gone() {
		! slot gone && [[ -z $(ls "$CACHE/tmp") ]]
	}
	wait_until all_gone
	slot app
}

@test "a run applies the size limit once an hour" {
	used_project big 2
	user_config '[cache]' 'max_size_mb = 1'
	touch -d '2 hours ago' "$CACHE/swept"
	start_long_run
	wait_until test ! -e "$(slot big)"
}

@test "the hourly sweep is finished though the run that starts it is short" {
	npm install
	mkdir "$CACHE/downloads"
	(cd "$CACHE/downloads" && seq 5000 | xargs touch -d '31 days ago')
	touch -d '2 hours ago' "$CACHE/swept"
	npm install
	is_swept() {
		[[ $(find "$CACHE/swept" -mmin -60) ]]
	}
	wait_until is_swept
	assert_equal "$(ls "$CACHE/downloads")" ''
}

@test "cleanup follows no link, and is not stopped by modes" {
	used_project gone
	mkdir -p "$HOME/precious" "$CACHE/tmp/locked/inner" "$CACHE/logs"
	touch -d '1 year ago' "$HOME/precious/file"
	for folder in "$(slot gone)" "$CACHE"/{tmp,tmp/locked/inner,slots,logs}; do
		ln -s "$HOME/precious" "$folder/link"
	done
	chmod 0 "$CACHE/tmp/locked/inner" "$CACHE/tmp/locked"
	rm -r "$HOME/gone"

	run -0 nvx cleanup --all
	assert_equal "$(find "$CACHE" -mindepth 2)" ''
	assert_equal "$(ls "$HOME/precious")" file
}

@test "cleanup leaves the quarantine and the grants, and says so" {
	nvx allow env WANTED
	mkdir -p "$STATE/quarantine/set"
	touch -d '1 year ago' "$STATE/quarantine/set/work"
	run -0 nvx cleanup --all
	assert_line --regexp '^Left alone: .* of quarantined files'
	[[ -e $STATE/quarantine/set/work ]]
	assert_equal "$(nvx grants)" 'env WANTED'
}

@test "a project is refused a cache that belongs to another" {
	npm install
	sed -i 's|/app"|/other"|' "$(slot app)/slot.json"
	run npm install
	assert_failure
	assert_output --partial "belongs to $HOME/other"
	refute_line contained
}

@test "a cache that cannot be written stops the command with the cause" {
	mkdir -p "$CACHE"
	run with_read_only_home npm install
	assert_failure
	assert_output --regexp 'cannot use the cache .*XDG_CACHE_HOME.*Read-only file system'
	refute_line direct

	run -0 on_small_disk "$CACHE" 'fill; npm install; rm "$CACHE/filler"; echo then; npm install'
	assert_output --regexp $'^nvx: cannot use the cache .*No space left.*\nthen\ncontained'
}
