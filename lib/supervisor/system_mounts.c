/* What of the system a sandbox sees. /etc goes by name, since root could read its secrets. */
#include <pwd.h>
#include <stdio.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/sandbox/sandbox_plan.h"

static const char *const shown[] = {
	/* Programs and libraries. */
	"/usr",
	"/bin",
	"/sbin",
	"/lib",
	"/lib32",
	"/lib64",
	"/nix/store",
	"/gnu/store",
	"/etc/alternatives",
	"/etc/ld.so.cache",
	"/etc/ld-musl-x86_64.path",
	"/etc/ld-musl-aarch64.path",
	/* Names of users, hosts and services. */
	"/etc/passwd",
	"/etc/group",
	"/etc/nsswitch.conf",
	"/etc/hosts",
	"/etc/resolv.conf",
	"/etc/services",
	"/etc/protocols",
	/* Certificates, without the private keys that lie beside them. */
	"/etc/ssl/certs",
	"/etc/ssl/cert.pem",
	"/etc/ssl/openssl.cnf",
	"/etc/ca-certificates/extracted",
	"/etc/pki/ca-trust/extracted",
	"/etc/pki/tls/cert.pem",
	"/etc/pki/tls/certs/ca-bundle.crt",
	"/etc/pki/tls/openssl.cnf",
	"/etc/crypto-policies",
	/* What installers read to choose a download or a number of jobs. */
	"/etc/os-release",
	"/etc/alpine-release",
	"/etc/debian_version",
	"/etc/lsb-release",
	"/etc/redhat-release",
	"/etc/fedora-release",
	"/etc/centos-release",
	"/etc/system-release",
	"/etc/arch-release",
	"/sys/devices/system/cpu",
	/* Time zone, and text on a page. */
	"/etc/localtime",
	"/etc/timezone",
	"/etc/fonts",
	/* What the system's programs read as they start. In the Landlock tier a denial is fatal to
	   some. */
	"/etc/chromium.d",
	"/etc/mime.types",
};

/* The places under /usr where people keep settings and projects of their own. */
static const char *const hidden[] = { "/usr/local/etc", "/usr/src" };

static const char *const scratch[] = { "/tmp", "/var/tmp", "/dev/shm" };

bool sandbox_system_shows(const char *path)
{
	array_each(listed, shown, ARRAY_LEN(shown))
		if (str_eq(*listed, path))
			return true;
	return false;
}

static bool user_is_in_passwd(void)
{
	FILE *file = fopen("/etc/passwd", "re");
	const struct passwd *entry;

	if (!file)
		return false;
	do
		entry = fgetpwent(file);
	while (entry && entry->pw_uid != getuid());
	(void)fclose(file);
	return entry;
}

/* A directory service is out of reach inside, and programs fail for a user with no name. */
static void name_user(struct sandbox_plan *plan, const char *home)
{
	const char *name = getenv("USER");
	autofree char *line = xasprintf("%s:x:%u:%u::%s:/bin/sh\n",
					name && *name && !strpbrk(name, ":\n") ? name : "user",
					getuid(), getgid(), strpbrk(home, ":\n") ? "/" : home);

	sandbox_plan_mount(plan, MOUNT_TEXT, "/etc/passwd", line, ROLE_SYSTEM);
}

void sandbox_plan_system(struct sandbox_plan *plan, const char *home)
{
	array_each(path, shown, ARRAY_LEN(shown))
		sandbox_plan_expose(plan, MOUNT_READ, *path, ROLE_SYSTEM);
	array_each(path, hidden, ARRAY_LEN(hidden))
		sandbox_plan_expose(plan, MOUNT_HIDE, *path, ROLE_SYSTEM);
	if (!user_is_in_passwd())
		name_user(plan, home);
	array_each(path, scratch, ARRAY_LEN(scratch))
		sandbox_plan_mount(plan, MOUNT_SCRATCH, *path, NULL, ROLE_TEMPORARY);
	sandbox_plan_mount(plan, MOUNT_SCRATCH, home, NULL, ROLE_HOME);

	char *copy = xstrdup(home);

	free(plan->home);
	plan->home = copy;
}
