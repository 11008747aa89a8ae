#!/usr/bin/env bats
# What nvx costs a command that does nothing.

load bench

# The mounts of nvx's own plan, as bubblewrap's options.
like_mounts() {
	nvx explain --json -- npm install | jq -r '.sandbox.mounts // .mounts | sort_by(.target)[] |
		if .kind == "read" then "--ro-bind-try", .source, .target
		elif .kind == "write" or .kind == "cache" then "--bind-try", .source, .target
		elif .kind == "scratch" or .kind == "hide" then "--tmpfs", .target
		elif .kind == "link" and (.target | startswith("/usr/") | not)
			then "--symlink", .source, .target
		else empty end'
}

@test "a direct command" {
	cp /bin/true "$FAKE_BIN/npm"

	compare 'direct command, against a bare execv' 1.4 \
		"$SHIMS/npm" test --versus "$PROBES/only-exec" "$FAKE_BIN/npm" test
	compare 'direct command, against no shim' - "$SHIMS/npm" test --versus "$FAKE_BIN/npm" test
	figure 'direct command, added' "$(awk "BEGIN { print $COMMAND_MS - $BASELINE_MS }")" ms 1
}

@test "a contained command" {
	local bwrap
	cp /bin/true "$FAKE_BIN/npm"
	npm install
	mapfile -t bwrap < <(like_mounts)
	bwrap=(/usr/bin/bwrap --unshare-all --proc /proc --dev /dev "${bwrap[@]}" "$FAKE_BIN/npm")

	compare 'contained command, against bubblewrap' 0.9 "$SHIMS/npm" install --versus "${bwrap[@]}"
	user_config '[isolation]' 'tier = landlock'
	compare 'the same in the Landlock tier' - "$SHIMS/npm" install --versus "${bwrap[@]}"
}

@test "the supervisor's memory" {
	fake_tool npm 'touch up; exec sleep 600'
	background npm install
	wait_until test -e up

	figure 'supervisor, resident' "$(awk '/^VmHWM/ { printf "%.2f", $2 / 1024 }' "/proc/$!/status")" MiB 4
}
