#include "lib/gateway_api/messages.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "lib/base/dirs.h"
#include "lib/base/fdpass.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"

char *gateway_program(void)
{
	return path_join(dirs_prefix(), "libexec/nvx/nvx-gateway");
}

int message_file(const char *text)
{
	autoclose int file = memfd_create("nvx", MFD_CLOEXEC);

	return file < 0 || file_write_all(file, text, strlen(text)) < 0 ? -1 : take_fd(&file);
}

/* It gets no variable and no terminal, and in a session of its own no signal from the keyboard. */
static _Noreturn void become_gateway(const char *program, pid_t parent, int socket, int spec,
				     int authority)
{
	int nothing = open("/dev/null", O_RDWR);
	int fds[] = {
		nothing, nothing, nothing, socket, spec, authority < 0 ? nothing : authority
	};
	const int count = ARRAY_LEN(fds);
	sigset_t none;

	sigemptyset(&none);
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent || setsid() < 0 ||
	    sigprocmask(SIG_SETMASK, &none, NULL) < 0 || chdir("/") < 0)
		_exit(STATUS_FAILED);
	for (int i = 0; i < count; i++)
		fds[i] = fcntl(fds[i], F_DUPFD, count);
	for (int i = 0; i < count; i++)
		if (dup2(fds[i], i) < 0)
			_exit(STATUS_FAILED);
	closefrom(count);
	execve(program, (char *[]){ "nvx-gateway", NULL }, (char *[]){ NULL });
	_exit(STATUS_NOT_FOUND);
}

int gateway_link_start(struct gateway_link *link, const struct gateway_spec *spec, int authority,
		       struct error *err)
{
	autofree char *program = gateway_program();
	autojson cJSON *json = gateway_spec_encode(spec);
	autofree char *text = cJSON_PrintUnformatted(json);
	autoclose int file = message_file(text);
	pid_t parent = getpid();
	int ends[2];

	if (access(program, X_OK) < 0 || file < 0 ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot start %s", program);
	autoclose int ours = ends[0];
	autoclose int theirs = ends[1];
	pid_t pid = fork();

	if (pid < 0)
		return error_errno(err, "cannot start %s", program);
	if (pid == 0)
		become_gateway(program, parent, theirs, file, authority);
	*link = (struct gateway_link){ pid, take_fd(&ours) };
	return 0;
}

/* A gateway that cannot be reached is dead, which its socket's end tells. */
void gateway_link_send(struct gateway_link *link, const char *type, cJSON *message, int fd)
{
	autofree char *text = message_format(type, message);

	if (link->pid)
		fdpass_send(link->socket, text, strlen(text), fd);
}

void gateway_link_hang_up(struct gateway_link *link)
{
	if (link->pid)
		shutdown(link->socket, SHUT_WR);
}

int gateway_link_close(struct gateway_link *link)
{
	int status = 0;

	if (!link->pid)
		return 0;
	if (waitpid(link->pid, &status, WNOHANG) == 0) {
		kill(link->pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(link->pid, &status, 0));
	}
	close(link->socket);
	*link = (struct gateway_link){ 0 };
	return status;
}

char *message_format(const char *type, cJSON *message)
{
	autojson cJSON *whole = message ? message : cJSON_CreateObject();

	cJSON_AddStringToObject(whole, "type", type);
	return cJSON_PrintUnformatted(whole);
}

cJSON *message_receive(int socket, int *fd)
{
	autofree char *text = xreallocarray(NULL, MESSAGE_MAX, 1);
	ssize_t len = fdpass_receive(socket, text, MESSAGE_MAX, fd);

	/* A peer that left with messages unread shows as one error, ahead of what it had sent. */
	if (len < 0 && errno == ECONNRESET)
		len = fdpass_receive(socket, text, MESSAGE_MAX, fd);
	cJSON *message = len > 0 ? json_parse(text, (size_t)len, NULL) : NULL;

	if (!message)
		cleanup_fd(fd);
	return message;
}

bool message_notice(const cJSON *message, struct notices *notices)
{
	const char *event = json_string(message, "event"), *text = json_string(message, "message");
	double level = json_number(message, "level", NOTICE_ALWAYS);

	if (!str_eq(json_string(message, "type"), "notice") || !event || !text)
		return false;
	notice_add(notices,
		   level >= 0 && level <= NOTICE_VERBOSE ? (enum notice_level)level : NOTICE_ALWAYS,
		   event, json_string(message, "subject"), json_string(message, "fix"), "%s", text);
	return true;
}
