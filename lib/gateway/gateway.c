#include "lib/gateway/gateway.h"

#include <errno.h>
#include <sys/socket.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"

/* Messages are queued, since the supervisor may be blocked in sending one to us. */
struct supervisor_link {
	int socket;
	struct event *readable;
	struct event *writable;
	struct strv queue;
	void (*receive)(struct gateway *gateway, const struct message *message, int fd);
};

static void flush(struct supervisor_link *control, int flags)
{
	while (control->queue.len) {
		const char *text = control->queue.items[0];

		if (send(control->socket, text, strlen(text), flags | MSG_NOSIGNAL) < 0 &&
		    (errno == EAGAIN || errno == EINTR)) {
			event_add(control->writable, NULL);
			return;
		}
		strv_remove(&control->queue, 0);
	}
}

static void on_socket(int socket, short what, void *context)
{
	struct gateway *gateway = context;
	int fd = -1;

	if (what & EV_WRITE) {
		flush(gateway->control, MSG_DONTWAIT);
		return;
	}
	autoclear(message) message = { 0 };
	bool received = message_receive(&message, TO_GATEWAY, socket, &fd);

	if (!received)
		event_del(gateway->control->readable);
	gateway->control->receive(gateway, received ? &message : NULL, fd);
}

void gateway_attach(struct gateway *gateway, int socket,
		    void (*receive)(struct gateway *gateway, const struct message *message, int fd))
{
	struct supervisor_link *control = gateway->control = xcalloc(1, sizeof(*control));

	control->socket = socket;
	control->receive = receive;
	control->readable =
		event_new(gateway->base, socket, EV_READ | EV_PERSIST, on_socket, gateway);
	control->writable = event_new(gateway->base, socket, EV_WRITE, on_socket, gateway);
	event_add(control->readable, NULL);
}

bool gateway_keep_dir(struct gateway *gateway, const char *path)
{
	autoclose int dir = path ? file_make_dirs(path, 0700, NULL) : -1;

	if (dir >= 0)
		strv_add_new(&gateway->writable, path);
	return dir >= 0;
}

bool gateway_hold(struct gateway *gateway, size_t *held, size_t len)
{
	if (gateway->held_bytes + len > HELD_MAX)
		return false;
	gateway->held_bytes += len;
	*held += len;
	return true;
}

void gateway_release(struct gateway *gateway, size_t *held)
{
	gateway->held_bytes -= *held;
	*held = 0;
}

static char *cut(const char *text)
{
	return text ? xstrndup(text, MESSAGE_TEXT_MAX) : NULL;
}

void gateway_tell(struct gateway *gateway, const struct message *message)
{
	struct message fitting = *message;
	autofree char *text = cut(message->text);
	autofree char *cause = cut(message->cause);
	autofree char *subject = cut(message->subject);
	autofree char *fix = cut(message->fix);

	fitting.text = text;
	fitting.cause = cause;
	fitting.subject = subject;
	fitting.fix = fix;
	strv_take(&gateway->control->queue, message_encode(&fitting, TO_SUPERVISOR, false));
	flush(gateway->control, MSG_DONTWAIT);
}

void gateway_notice(struct gateway *gateway, enum notice_level level, const char *event,
		    const char *subject, const char *fix, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	autofree char *text = xvasprintf(format, args);
	va_end(args);

	gateway_tell(gateway, &(struct message){ MESSAGE_NOTICE, .level = level, .event = event,
						 .subject = subject, .fix = fix, .text = text });
}

void gateway_refused(struct gateway *gateway)
{
	gateway_tell(gateway, &(struct message){ .type = MESSAGE_REFUSED });
}

void gateway_exit(struct gateway *gateway)
{
	gateway_tell(gateway, &(struct message){ .type = MESSAGE_END });
	flush(gateway->control, 0);
	_exit(0);
}
