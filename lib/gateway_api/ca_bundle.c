#include "lib/gateway_api/ca_bundle.h"

#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/str.h"
#include "lib/base/text.h"

#define BUNDLE_MAX (16 << 20)
#define BEGIN "-----BEGIN CERTIFICATE-----"
#define END "-----END CERTIFICATE-----"

static const char *const system_bundles[] = {
	"/etc/ssl/certs/ca-certificates.crt",
	"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
	"/etc/ssl/ca-bundle.pem",
	"/etc/ssl/cert.pem",
};

static const char *system_bundle(struct stat *st)
{
	array_each(path, system_bundles, ARRAY_LEN(system_bundles))
		if (stat(*path, st) == 0)
			return *path;
	return NULL;
}

const char *ca_bundle_system_path(void)
{
	struct stat st;

	return system_bundle(&st);
}

bool ca_bundle_is_system(const char *path)
{
	struct stat system, st;

	return system_bundle(&system) && stat(path, &st) == 0 && st.st_dev == system.st_dev &&
	       st.st_ino == system.st_ino;
}

void ca_bundle_add(struct buf *bundle, const char *text)
{
	while ((text = strstr(text, BEGIN))) {
		const char *end = strchr(text + strlen(BEGIN), '-');

		if (str_starts(end, END)) {
			buf_add(bundle, text, (size_t)(end - text));
			buf_add_str(bundle, END "\n");
		}
		text += strlen(BEGIN);
	}
}

void ca_bundle_add_system(struct buf *bundle)
{
	const char *path = ca_bundle_system_path();

	if (path && file_read(AT_FDCWD, path, BUNDLE_MAX, bundle, NULL) == 0)
		buf_add_char(bundle, '\n');
}

static int add_file(struct buf *bundle, const char *path, struct error *err)
{
	autoclear(buf) text = { 0 };
	size_t before = bundle->len;

	if (file_read(AT_FDCWD, path, BUNDLE_MAX, &text, err) < 0)
		return -1;
	if (text_normalize(&text))
		ca_bundle_add(bundle, buf_str(&text));
	return bundle->len > before ? 0 : error_set(err, "%s holds no PEM certificate", path);
}

void ca_bundle_add_user(struct buf *bundle, const struct gateway_spec *spec,
			struct notices *notices)
{
	struct error err;

	strv_each(text, &spec->ca_texts)
		ca_bundle_add(bundle, text);
	strv_each(path, &spec->ca_files)
		if (!ca_bundle_is_system(path) && add_file(bundle, path, &err) < 0 && notices)
			notice_add(notices, NOTICE_WARNING, "ca_unreadable", path, NULL,
				   "a CA file was left out: %s", err.text);
}
