#include "lib/gateway/gateway.h"

#include <errno.h>
#include <sys/socket.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/gateway_api/messages.h"

/* JSON may spell a byte in six, so a notice's three texts always fit in a message. */
#define NOTICE_TEXT_MAX 3000

/* Messages are queued, since the supervisor may be blocked in sending one to us. */
struct supervisor_link {
	int socket;
	struct event *readable;
	struct event *writable;
	struct strv queue;
	void (*receive)(struct gateway *gateway, const cJSON *message, int fd);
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
	int fd;

	if (what & EV_WRITE) {
		flush(gateway->control, MSG_DONTWAIT);
		return;
	}
	autojson cJSON *message = message_receive(socket, &fd);

	if (!message)
		event_del(gateway->control->readable);
	gateway->control->receive(gateway, message, fd);
}

void gateway_attach(struct gateway *gateway, int socket,
		    void (*receive)(struct gateway *gateway, const cJSON *message, int fd))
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

void gateway_tell(struct gateway *gateway, const char *type, cJSON *message)
{
	strv_take(&gateway->control->queue, message_format(type, message));
	flush(gateway->control, MSG_DONTWAIT);
}

static void add_text(cJSON *message, const char *key, const char *text)
{
	autofree char *cut = text ? xstrndup(text, strnlen(text, NOTICE_TEXT_MAX)) : NULL;

	cJSON_AddStringToObject(message, key, cut);
}

void gateway_notice(struct gateway *gateway, enum notice_level level, const char *event,
		    const char *subject, const char *fix, const char *format, ...)
{
	cJSON *message = cJSON_CreateObject();
	va_list args;

	va_start(args, format);
	autofree char *text = xvasprintf(format, args);
	va_end(args);

	cJSON_AddNumberToObject(message, "level", level);
	cJSON_AddStringToObject(message, "event", event);
	add_text(message, "subject", subject);
	add_text(message, "fix", fix);
	add_text(message, "message", text);
	gateway_tell(gateway, "notice", message);
}

void gateway_refused(struct gateway *gateway)
{
	gateway_tell(gateway, "refused", NULL);
}

void gateway_exit(struct gateway *gateway)
{
	gateway_tell(gateway, "end", cJSON_CreateObject());
	flush(gateway->control, 0);
	_exit(0);
}
