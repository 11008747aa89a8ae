/* only-exec PATH ARGUMENT...: the least that a shim can cost. */
#include <unistd.h>

int main(int argc, char **argv)
{
	return argc < 2 ? 125 : execv(argv[1], argv + 1);
}
