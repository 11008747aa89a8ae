#include "lib/gateway_api/gateway_link.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "lib/base/fdpass.h"
#include "lib/base/file.h"
#include "lib/base/process.h"
#include "lib/base/str.h"

/* It gets no variable and no terminal. */
int gateway_link_start(struct gateway_link *link, const struct gateway_spec *spec, int authority,
		       struct error *err)
{
	autofree char *program = gateway_program();
	autojson cJSON *json = gateway_spec_encode(spec);
	autofree char *text = cJSON_PrintUnformatted(json);
	autoclose int file = file_in_memory("nvx", text, strlen(text));
	int ends[2];

	if (file < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot start %s", program);
	autoclose int ours = ends[0];
	autoclose int theirs = ends[1];
	const struct process how = {
		PROCESS_FDS(PROCESS_FD_NULL, PROCESS_FD_NULL, PROCESS_FD_NULL, theirs, file,
			    authority),
		.cwd = "/",
		.own_session = true,
		.dies_with_parent = true,
		.signals = SIGNALS_UNBLOCKED,
	};
	pid_t pid = process_exec(&how, program, WORDS("nvx-gateway"), WORDS(NULL));

	if (pid < 0)
		return error_errno(err, "cannot start %s", program);
	*link = (struct gateway_link){ pid, take_fd(&ours) };
	return 0;
}

/* A gateway that cannot be reached is dead, which its socket's end tells. */
void gateway_link_send(struct gateway_link *link, const struct message *message, int fd)
{
	autofree char *text = message_encode(message, TO_GATEWAY, fd >= 0);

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
		status = process_wait(link->pid);
	}
	close(link->socket);
	*link = (struct gateway_link){ 0 };
	return status;
}
