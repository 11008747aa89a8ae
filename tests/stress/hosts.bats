#!/usr/bin/env bats
# Hosts that are short of room, or that set no limit.
# shellcheck disable=SC2016 # The inner shell expands its own variables.

load ../helper
load ../helpers/sandbox

@test "a disk that is full stops the run or lets it finish, and the next run is sound" {
	mkdir ../small
	echo 'mount -t tmpfs -o size=1m small ../small || exit
		export XDG_CACHE_HOME=$HOME/small/cache XDG_STATE_HOME=$HOME/small/state
		for round in first later; do
			cat /dev/zero >../small/filler 2>/dev/null
			"$@" nvx run echo ran; echo "status $?"
			rm ../small/filler
			"$@" nvx run echo "sound $round"
		done' >../machine

	for host in env like-docker; do
		run -0 unshare -rm sh ../machine "$host"
		assert_output --regexp 'No space left on device.status 69.*sound first.*status (0|69).*sound later'
	done
}

# bats test_tags=root,only
@test "gap root_tasks: the kernel does not hold root to the limit of 4096 processes" {
	background nvx run hog processes >../count
	wait_until test -s ../count

	# The root of a user namespace is still an ordinary user.
	if [[ $(</proc/self/uid_map) == *4294967295 ]]; then
		assert_equal "$(<../count)" 8000
	else
		(($(<../count) < 4096))
	fi
	kill -TERM $!
	wait $! || true
	running 0 'hog processes'
}
