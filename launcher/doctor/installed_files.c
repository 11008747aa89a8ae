/* The files of the installation. */
#include "launcher/doctor/doctor.h"
#include "launcher/shell/hook.h"
#include "launcher/toolchain/locate.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/gateway_api/messages.h"
#include "lib/sandbox/script_request.h"
#include "lib/supervisor/sandbox.h"

#define REINSTALL "install/install.sh   # in nvx's source"

static bool is_shim(const char *path)
{
	autofree char *real = dirs_resolve(path);

	return str_eq(real, dirs_self());
}

static bool remake_shim(const char *shims, const char *name)
{
	autoclose int dir = file_make_dirs(shims, 0755, NULL);

	unlinkat(dir, name, 0);
	return symlinkat("../../../bin/nvx", dir, name) == 0;
}

static void check_shims(struct doctor *doctor)
{
	autofree char *shims = locate_shims();
	autoclear(strv) broken = { 0 };

	for (const struct manager *const *each = managers; *each; each++) {
		for (const char *const *name = (*each)->commands; *name; name++) {
			autofree char *path = path_join(shims, *name);

			if (is_shim(path))
				continue;
			if (doctor->fix && remake_shim(shims, *name) && is_shim(path))
				doctor_add(doctor, "fixed", HEALTH_OK, NULL, "remade %s", path);
			else
				strv_add(&broken, *name);
		}
	}
	autofree char *names = strv_join(&broken, ", ");

	if (broken.len)
		doctor_add(doctor, "files", HEALTH_FAULT,
			   doctor->fix ? REINSTALL : "nvx doctor --fix",
			   "these shims in %s are missing or do not lead to nvx: %s", shims, names);
}

void doctor_check_files(struct doctor *doctor)
{
	autofree char *init = sandbox_init_program(), *gateway = gateway_program();
	autofree char *script = path_join(dirs_prefix(), SCRIPT_FOLDER "/shell");
	struct error err = { 0 };
	autofree char *hook = hook_code(SYNTAX_SH, &err);
	size_t before = doctor->count;

	if (!hook) {
		doctor_add(doctor, "files", HEALTH_FAULT, REINSTALL, "%s", err.text);
		return;
	}
	check_shims(doctor);
	for (const char *const *program = WORDS(init, gateway, script); *program; program++)
		if (!file_is_program(*program))
			doctor_add(doctor, "files", HEALTH_FAULT, REINSTALL,
				   "%s is missing or not executable", *program);
	if (doctor->count == before)
		doctor_add(doctor, "files", HEALTH_OK, NULL, "nvx %s is whole in %s", NVX_VERSION,
			   dirs_prefix());
}
