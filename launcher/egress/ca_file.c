#include "launcher/egress/ca_file.h"

#include <sys/stat.h>
#include <time.h>

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/spawn.h"
#include "lib/base/str.h"
#include "lib/gateway_api/ca_bundle.h"
#include "lib/gateway_api/gateway_spec.h"
#include "lib/store/state.h"

#define NAME "gateway-ca.pem"
#define SIZE_MAX_BYTES 65536
#define DAY (24L * 60 * 60)

/* It is replaced at half its life, so that none ends while a dev server still runs. */
#define VALID_DAYS "730"
#define RENEW_AFTER (365 * DAY)

static int open_current(struct buf *certificate)
{
	autofree char *path = path_join(dirs_state(), NAME);
	autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);
	autoclear(buf) text = { 0 };
	time_t now = time(NULL);
	struct stat st;

	if (fd < 0 || fstat(fd, &st) < 0 || st.st_mtime > now + DAY ||
	    st.st_mtime < now - RENEW_AFTER ||
	    file_read_fd(fd, path, SIZE_MAX_BYTES, &text, NULL) < 0 ||
	    !strstr(buf_str(&text), "-----END PRIVATE KEY-----"))
		return -1;
	size_t before = certificate->len;

	ca_bundle_add(certificate, text.data);
	return certificate->len > before ? take_fd(&fd) : -1;
}

static int make(struct buf *certificate, struct error *err)
{
	autoclose int dir = state_lock("", err);

	if (dir < 0)
		return -1;
	int fd = open_current(certificate);

	if (fd >= 0)
		return fd;
	autofree char *program = gateway_program();
	autoclear(buf) text = { 0 };
	const struct spawn spawn = { WORDS(program, "new-ca", VALID_DAYS), .env = WORDS(NULL) };
	int status = spawn_capture(&spawn, &text, err);

	if (status > 0)
		return error_set(err, "%s failed: %s", program, buf_str(&text));
	if (status < 0 || file_replace(dir, NAME, text.data, text.len, 0600, err) < 0)
		return -1;
	fd = open_current(certificate);
	return fd < 0 ? error_set(err, "the clocks of this machine and of %s disagree",
				  dirs_state())
		      : fd;
}

int ca_file_open(struct ca_file *ca, struct error *err)
{
	if ((ca->fd = open_current(&ca->certificate)) < 0 &&
	    (ca->fd = make(&ca->certificate, err)) < 0)
		return error_wrap(err, "cannot make the gateway's CA");
	return 0;
}

void ca_file_clear(struct ca_file *ca)
{
	if (ca->certificate.len)
		cleanup_fd(&ca->fd);
	buf_clear(&ca->certificate);
}
