#!/usr/bin/env bats
# What contained processes hold and can do to others, in both tiers.
# shellcheck disable=SC2016 # Contained shells expand their own variables.
# bats file_tags=root,landlock

load helper
load helpers/sandbox

# A detached child, a stopped one, one that ignores SIGTERM, and the command itself.
FAMILY='setsid sleep 601 & (trap "" TERM HUP; exec sleep 601) & sleep 601 & (sleep 601 &)'

@test "a file, a folder and a socket that the caller left open are closed inside" {
	start_witness stream=127.0.0.1:7001
	exec 7<"$PROJECT/package.json" 8<"$HOME" 200<>/dev/tcp/127.0.0.1/7001

	all_succeed attempt fd={7,8,200}
	all_fail nvx run attempt fd={{3..20},200}
	all_succeed nvx run attempt fd={0..2}
}

# bats test_tags=docker
@test "a process outside, in the caller's group, cannot be signalled, traced or slowed" {
	local shm
	background sleep 600
	wait_until running 1 'sleep 600'
	local outside=$! words=({pidfd,signal,trace,renice,limit}"=$!")
	shm=$(ipcmk -M 4096 -p 600 | grep -o '[0-9]*$')

	for abi in '' 'with_abi 2'; do
		# shellcheck disable=SC2086 # Two words, or none.
		all_fail $abi nvx run attempt "${words[@]}" renice=0 "shm=$shm"
		# shellcheck disable=SC2086
		run -0 $abi nvx run attempt signal=0 signal=-1
	done
	assert_equal "$(ps -o state=,ni= -p "$outside" | xargs)" "S $(nice)"
	all_succeed attempt {renice,limit}="$outside" "shm=$shm" "signal=$outside"
	ipcrm -m "$shm"
	wait_until running 0 'sleep 600'
}

@test "processes inside signal and limit each other, on any Landlock" {
	for abi in '' 'with_abi 2'; do
		# shellcheck disable=SC2086 # Two words, or none.
		run -0 $abi nvx run bash -c 'sleep 600 & attempt {renice,limit}=$!; kill $!; wait $!; echo $?
			set -m; sleep 600 & kill -- -$!; wait $! 2>/dev/null; echo $?'
		assert_output --regexp '^renice=[0-9]+ ok.limit=[0-9]+ ok.143.*143$'
	done
}

# bats test_tags=docker
@test "nothing outlives the command" {
	background nvx run sh -c "$FAMILY; until [ -e stop ]; do sleep 0.05; done"
	wait_until running 4 'sleep 601'
	touch stop

	wait $!
	running 0 'sleep 601'
	no_sandbox_left
}

# bats test_tags=docker
@test "nothing outlives kill -9 of nvx, or of its whole group" {
	for sign in '' -; do
		background setsid nvx run sh -c "$FAMILY; wait"
		wait_until running 4 'sleep 601'

		kill -KILL -- "$sign$!"
		wait_until running 0 'sleep 601'
		wait_until no_sandbox_left
		wait_until no_scratch_left
	done
}

@test "contained code cannot kill the processes that would end it, on any Landlock" {
	run -0 with_abi 2 nvx run sh -c 'kill -KILL $PPID; kill -STOP $PPID; (sleep 601 &); echo alive'
	assert_line alive
	running 0 'sleep 601'
}

# bats test_tags=docker
@test "the command is the user, with no capability and no way to gain one" {
	run -0 nvx run sh -c 'id -u; grep -E "^(Cap|NoNewPrivs)" /proc/self/status'
	assert_line --index 0 "$(id -u)"
	assert_line $'NoNewPrivs:\t1'
	for set in Inh Prm Eff Amb $(in_namespaces && echo Bnd); do
		assert_line "Cap$set:"$'\t0000000000000000'
	done
	run -0 nvx run attempt userns mount=. io_uring foreign
	assert_output $'userns EPERM\nmount=. EPERM\nio_uring EPERM\nforeign ENOSYS'
	if in_namespaces; then
		all_succeed attempt userns
		all_succeed unshare -rm attempt mount=.
	fi
}

@test "the three streams flow apart, and as they are written" {
	mkfifo in out
	background sh -c 'exec nvx run sh -c "read -r a; echo out \$a; echo err >&2; cat" <in >out 2>err'
	exec 7>in 8<out

	echo one >&7
	read -r -t 30 line <&8
	assert_equal "$line" 'out one'
	printf 'two\0\377' >&7
	exec 7>&-
	cmp - <(printf 'two\0\377') <&8
	assert_equal "$(<err)" err
	nvx run sh -c 'echo named >/dev/stdout' >"$HOME/log"
	assert_equal "$(<"$HOME/log")" named
}

@test "the exit status, and death by a signal, are the command's" {
	local status_of='import subprocess, sys; print(subprocess.call(sys.argv[1:]))'

	run -42 nvx run sh -c 'exit 42'
	for signal in 2 9 11 15; do
		run -0 python3 -Sc "$status_of" nvx run sh -c "kill -$signal \$\$"
		assert_output "-$signal"
	done
	echo '#!/no/such/interpreter' >tool
	chmod +x tool
	run -127 nvx run ./tool
	assert_output --partial 'cannot run'
}

@test "a signal sent to nvx, or to its group, reaches the command once" {
	local count='import signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [10, 15]); print("up", flush=True)
while signal.sigwait([10, 15]) == 10: print("got", flush=True)
sys.exit(3)'
	background setsid nvx run python3 -Sc "$count" >log
	wait_until test -s log

	kill -USR1 -- "-$!"
	wait_until grep -q got log
	kill -TERM $!
	wait $! || assert_equal $? 3
	assert_equal "$(<log)" $'up\ngot'
}

# start_client: a shell, with its id in $!, that has started a server whose input is fd 7.
start_client() {
	mkfifo input
	background sh -c 'nvx run sh -c "while :; do echo >>beats; sleep 0.05; done" <input & wait'
	exec 7>input
	wait_until test -s beats
}

still_beats() {
	: >beats
	wait_until test -s beats
	sleep 0.2
	: >beats
	wait_until test -s beats
}

@test "nvx leaves once its input has hung up and its parent has gone, not before" {
	start_client
	exec 7>&-
	still_beats
	kill -KILL $!
	wait_until no_sandbox_left

	rm input beats
	start_client
	kill -KILL $!
	still_beats
	exec 7>&-
	wait_until no_sandbox_left
}

@test "the number of processes is limited" {
	run -0 nvx run bash -c 'ulimit -Hu'
	((output <= 4096 + $(cut -d/ -f2 /proc/loadavg | cut -d' ' -f1) + 1000))
}
