#include "lib/base/fdpass.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

union control_message {
	struct cmsghdr header;
	char space[CMSG_SPACE(sizeof(int))];
};

int fdpass_send(int socket, const void *bytes, size_t len, int fd)
{
	struct iovec data = { (void *)bytes, len };
	struct msghdr message = { .msg_iov = &data, .msg_iovlen = 1 };
	union control_message control = { .space = { 0 } };

	if (fd >= 0) {
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		control.header.cmsg_len = CMSG_LEN(sizeof(fd));
		memcpy(control.space + CMSG_LEN(0), &fd, sizeof(fd));
		message.msg_control = &control;
		message.msg_controllen = sizeof(control);
	}
	return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) < 0 ? -1 : 0;
}

ssize_t fdpass_receive(int socket, void *bytes, size_t size, int *fd)
{
	struct iovec data = { bytes, size };
	union control_message control = { .space = { 0 } };
	struct msghdr message = {
		.msg_iov = &data,
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = CMSG_LEN(sizeof(*fd)), /* The kernel drops any further one. */
	};
	ssize_t len = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));

	*fd = -1;
	if (len < 0)
		return -1;
	if (control.header.cmsg_level == SOL_SOCKET && control.header.cmsg_type == SCM_RIGHTS &&
	    control.header.cmsg_len == CMSG_LEN(sizeof(*fd)))
		memcpy(fd, control.space + CMSG_LEN(0), sizeof(*fd));
	if (message.msg_flags & MSG_TRUNC) {
		cleanup_fd(fd);
		errno = EMSGSIZE;
		return -1;
	}
	return len;
}
