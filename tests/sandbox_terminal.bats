#!/usr/bin/env bats
# A contained command on a real pty, under an interactive shell, in both tiers.
# shellcheck disable=SC2016 # Contained shells expand their own variables.
# bats file_tags=landlock

load helper
load helpers/sandbox

@test "Ctrl-C reaches the command once, and ends a loop around it" {
	cat >count.py <<-'END'
		import signal
		signal.pthread_sigmask(signal.SIG_BLOCK, [2, 3])
		print("waiting", flush=True)
		while signal.sigwait([2, 3]) == 2:
		    print("interrupted", flush=True)
	END

	on_terminal 'run nvx run python3 -S count.py' 'see waiting' 'type \x03' 'see interrupted' \
		'type \x1c' 'run for i in 1 2; do nvx run sh -c "echo round$i; exec sleep 600"; done' \
		'see round1' 'type \x03' 'run echo status $?' 'see status 130'
	assert_equal "$(grep -c interrupted <<<"$output")" 1
	refute_output --partial round2
}

@test "Ctrl-Z stops it, fg resumes it, and so when it stops itself" {
	echo 'echo reading; read -r line; echo "got $line"; kill -TSTP $$; echo resumed; exit 7' >script

	on_terminal 'run nvx run sh script' 'see reading' 'type \x1a' 'see Stopped' 'run fg' \
		'see sh script' 'type text\n' 'see got text' 'see Stopped' 'run fg' 'see resumed' \
		'run echo status $?' 'see status 7'
}

@test "in the background it stops for the terminal, until fg" {
	on_terminal 'run set -b; nvx run sh -c "read -r line; echo got \$line" &' 'see Stopped' \
		'type fg\ntext\n' 'see got text' 'run echo status $?' 'see status 0'
}

@test "it has the terminal, by name too, and follows its size" {
	echo 'trap "stty size; exit" WINCH; tty >/dev/null && echo named >/dev/tty
		while :; do sleep 0.05; done' >script

	on_terminal 'run nvx run sh script' 'see named' 'size 33 111' 'see 33 111'
}

@test "an interactive shell works inside, and the terminal comes back" {
	on_terminal 'run nvx run env PS1="in\076 " bash --norc --noediting +o history' 'see in> ' \
		'type sh -c "echo \\$((6*7)); exec sleep 600"\n' 'see 42' 'type \x03' 'see in> ' \
		'type exit 5\n' 'run echo status $?' 'see status 5'
}

@test "closing the terminal ends it" {
	on_terminal 'run nvx run sh -c "echo \$((6*7)); exec sleep 601"' 'see 42'
	wait_until running 0 'sleep 601'
	wait_until no_sandbox_left
}

@test "contained code cannot type into the terminal, whatever the request's upper bits" {
	on_terminal 'run attempt console console=high' 'see console ENOTTY\sconsole=high ENOTTY' \
		'run nvx run attempt type type=high console console=high' 'see console=high E\w+\s'
	assert_equal "$(grep -c ' EPERM$' <<<"$output")" 4
}
