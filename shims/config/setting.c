#include "shims/config/setting.h"

#include "lib/base/mem.h"
#include "shims/config/sources.h"
#include "shims/config/value.h"

struct manager_setting setting_find(const struct job *job, const char *keys,
				    enum setting_sources sources)
{
	const struct manager_config *own =
		job->cmdline.manager ? job->cmdline.manager->config : NULL;
	struct job quiet = *job;
	autoclear(sandbox_plan) sandbox = { 0 };
	autoclear(config_reader)
		reading = { &quiet, sources == SETTING_ALL ? job->project.root : NULL, own,
			    &sandbox, .wanted = keys };
	struct error ignored = { 0 };

	quiet.notices = (struct notices){ 0 };
	if (own && sources_read(&reading, own, &ignored) == 0 && own->base)
		(void)!sources_read(&reading, own->base, &ignored);
	notices_clear(&quiet.notices);

	const struct config_finding *found = NULL;

	for (const struct manager_config *config = own; config && !found;
	     config = config->shares_names ? NULL : config->base)
		found = reading_strongest(&reading, config, keys, sources == SETTING_USERS);
	if (!found)
		return (struct manager_setting){ 0 };
	return (struct manager_setting){
		.value = value_expand(found->value, found->origin->source->format, NULL),
		.path = finding_path(found),
		.origin = xstrdup(found->origin->name),
		.key = xstrdup(found->key),
		.kind = found->origin->source->kind,
		.author = found->origin->author,
	};
}

void manager_setting_clear(struct manager_setting *setting)
{
	free(setting->value);
	free(setting->path);
	free(setting->origin);
	free(setting->key);
	*setting = (struct manager_setting){ 0 };
}
