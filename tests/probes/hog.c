/*
 * hog processes: fork until that fails, print how often it worked, and wait.
 * hog ids: leave behind a process that forks and exits, over and over.
 * Both stop by themselves, should a sandbox fail to stop them.
 */
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MOST_PROCESSES 8000
#define MOST_SECONDS 60

int main(int argc, char **argv)
{
	time_t end = time(NULL) + MOST_SECONDS;
	int count = 0;
	pid_t child = 1;

	if (argc == 2 && strcmp(argv[1], "ids") == 0) {
		while (time(NULL) < end && fork() <= 0)
			setsid();
		return 0;
	}
	while (count < MOST_PROCESSES && (child = fork()) > 0)
		count++;
	if (child != 0)
		dprintf(STDOUT_FILENO, "%d\n", count);
	sleep(MOST_SECONDS);
	return 0;
}
