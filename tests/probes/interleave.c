/*
 * Time two commands in turn, so that whatever else the machine does falls on both alike.
 *
 *   interleave SECONDS PREPARE [NAME=VALUE...] COMMAND... --versus [NAME=VALUE...] BASELINE...
 *
 * PREPARE is shell code that runs, untimed, before each run; it may be empty. Prints the two
 * median times in milliseconds, the quartiles of the pairs' ratios, and the number of pairs.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define WARM_UP_PAIRS 2
#define MIN_PAIRS 5
#define MAX_PAIRS 5000

static double now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double run(char **words)
{
	double start = now_ms();
	pid_t child = fork();
	int status;

	if (child == 0) {
		while (*words && strchr(*words, '='))
			putenv(*words++);
		if (*words && dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO) >= 0)
			execvp(*words, words);
		err(127, "cannot start the command");
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(1, "fork");
	if (status != 0)
		errx(1, "%s ... failed with wait status %d", *words, status);
	return now_ms() - start;
}

static int compare(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

static double quartile(double *values, int count, int which)
{
	qsort(values, (size_t)count, sizeof(*values), compare);
	return values[(count - 1) * which / 4];
}

static void run_pair(char *prepare, char **sides[2], int first, double took[2])
{
	for (int turn = 0; turn < 2; turn++) {
		int side = (first + turn) % 2;

		if (*prepare)
			run((char *[]){ "/bin/sh", "-ec", prepare, NULL });
		took[side] = run(sides[side]);
	}
}

int main(int argc, char **argv)
{
	static double times[2][MAX_PAIRS], ratios[MAX_PAIRS];
	int split = 3, pairs = 0;
	double took[2];

	while (split < argc && strcmp(argv[split], "--versus") != 0)
		split++;
	if (split == 3 || split >= argc - 1)
		errx(2, "usage: interleave SECONDS PREPARE COMMAND... --versus BASELINE...");
	argv[split] = NULL;
	char **sides[2] = { argv + 3, argv + split + 1 };

	for (int i = 0; i < WARM_UP_PAIRS; i++)
		run_pair(argv[2], sides, 0, took);
	double deadline = now_ms() + strtod(argv[1], NULL) * 1e3;

	for (; pairs < MIN_PAIRS || (pairs < MAX_PAIRS && now_ms() < deadline); pairs++) {
		run_pair(argv[2], sides, pairs % 2, took);
		times[0][pairs] = took[0];
		times[1][pairs] = took[1];
		ratios[pairs] = took[0] / took[1];
	}
	printf("%.3f %.3f", quartile(times[0], pairs, 2), quartile(times[1], pairs, 2));
	for (int which = 1; which <= 3; which++)
		printf(" %.3f", quartile(ratios, pairs, which));
	printf(" %d\n", pairs);
	return 0;
}
