#include "shims/wanted.h"

#include <ctype.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/text.h"

#define ANY "latest"
#define REQUIREMENTS_MAX (16 << 20)

struct collection {
	struct packages *wanted;
	enum ecosystem ecosystem;
	struct packages typed; /* With a range, which then stands in for the manifest's. */
};

static void add(struct collection *all, const char *name, const char *range, bool typed)
{
	autofree char *spelled = package_name(all->ecosystem, name);
	autoclear(buf) plain = { 0 };

	for (; *range; range++)
		if (!isspace((unsigned char)*range))
			buf_add_char(&plain, *range);
	if (!spelled || (!typed && packages_have_name(&all->typed, all->ecosystem, spelled)))
		return;
	if (typed && plain.len)
		packages_add(&all->typed, all->ecosystem, name, plain.data);
	if (str_eq(plain.data, "*") || !packages_add(all->wanted, all->ecosystem, name, plain.data))
		packages_add(all->wanted, all->ecosystem, name, ANY);
}

/* "NAME[@RANGE]", perhaps after "[ALIAS@]npm:". */
static void add_npm_spec(struct collection *all, const char *spec, bool typed)
{
	const char *alias = strstr(spec, "npm:");
	const char *real = alias ? alias + strlen("npm:") : spec;
	size_t len = *real ? 1 + strcspn(real + 1, "@") : 0;
	autofree char *name = xstrndup(real, len);

	add(all, name, real + len + (real[len] == '@'), typed);
}

/* "NAME[EXTRAS] RANGE; MARKER", or a runner's "NAME@VERSION". */
static void add_python_spec(struct collection *all, const char *spec, bool typed)
{
	size_t len = strcspn(spec, " [(<>=!~;@");
	autofree char *name = xstrndup(spec, len);
	const char *rest = spec + len + strspn(spec + len, " ");

	if (*rest == '[')
		rest += strcspn(rest, "]");
	rest += strspn(rest, "] (");

	bool pinned = rest[0] == '@' && isdigit((unsigned char)rest[1]);
	autofree char *range = xasprintf("%s%.*s", pinned ? "==" : "",
					 (int)strcspn(rest + pinned, ";)"), rest + pinned);

	add(all, name, range, typed);
}

static void add_package_json(struct collection *all, const cJSON *manifest)
{
	const cJSON *entry;

	for (const char *const *kind = WORDS("dependencies", "devDependencies",
					     "optionalDependencies", "peerDependencies");
	     *kind; kind++) {
		cJSON_ArrayForEach(entry, json_get(manifest, *kind)) {
			const char *range = cJSON_GetStringValue(entry);

			if (str_starts(range, "npm:") && !strchr("^~<>=*0123456789", range[4]))
				add_npm_spec(all, range, false);
			else if (range)
				add(all, entry->string, range, false);
		}
	}
}

/* @list is an array of requirements, or a table of such arrays. */
static void add_requirements(struct collection *all, const cJSON *list)
{
	const cJSON *entry;

	cJSON_ArrayForEach(entry, list)
		if (cJSON_IsString(entry))
			add_python_spec(all, entry->valuestring, false);
		else if (cJSON_IsArray(entry))
			add_requirements(all, entry);
}

static void add_pyproject(struct collection *all, const cJSON *manifest)
{
	const cJSON *project = json_get(manifest, "project");

	add_requirements(all, json_get(project, "dependencies"));
	add_requirements(all, json_get(project, "optional-dependencies"));
	add_requirements(all, json_get(manifest, "dependency-groups"));
	add_requirements(all, json_get(json_get(manifest, "build-system"), "requires"));
	add_requirements(all,
			 json_get(json_get(json_get(manifest, "tool"), "uv"), "dev-dependencies"));
}

/* Lines that are options, comments or paths hold no valid name, and so add nothing. */
static void add_requirements_file(struct collection *all, const struct job *job, const char *given)
{
	autofree char *path = path_absolute(job->project.cwd, given);
	const char *below = path_below(path, job->project.root);
	autoclose int root = below ? open(job->project.root, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	autoclear(buf) text = { 0 };
	autoclear(strv) lines = { 0 };

	if (root < 0 || str_ends(path, ".toml") ||
	    file_read_inside(root, below, REQUIREMENTS_MAX, &text, NULL) < 0 ||
	    !text_normalize(&text))
		return;
	strv_split(&lines, buf_str(&text), "\n");
	strv_each(line, &lines) {
		line[strcspn(line, "#\\")] = '\0';
		if (isalnum((unsigned char)*str_trim(line)))
			add_python_spec(all, str_trim(line), false);
	}
}

static void add_requirements_files(struct collection *all, const struct job *job)
{
	const struct cmdline *cmdline = &job->cmdline;

	strv_each(option, &cmdline->options)
		if (str_matches(option,
				WORDS("requirement=*", "requirements=*", "with-requirements=*")))
			add_requirements_file(all, job, strchr(option, '=') + 1);
	strv_each(operand, &cmdline->operands)
		if (str_in(cmdline->verb, WORDS("pip sync", "pip compile")))
			add_requirements_file(all, job, operand);
}

static const struct manifest_reader {
	void (*add_spec)(struct collection *all, const char *spec, bool typed);
	void (*add_manifest)(struct collection *all, const cJSON *manifest);
} dialects[] = {
	[ECOSYSTEM_NPM] = { add_npm_spec, add_package_json },
	[ECOSYSTEM_PYPI] = { add_python_spec, add_pyproject },
};

static void add_manifests(struct collection *all, const struct job *job)
{
	const struct manifest_format *format = job->cmdline.manager->layout->manifest;
	const struct manifest_reader *dialect = &dialects[all->ecosystem];
	const char *root = job->project.root;
	autofree char *dir = xstrdup(job->project.cwd);
	autoclear(strv) dirs = { 0 };

	layout_members(root, format, &dirs);
	do
		if (path_within(dir, root))
			strv_add_new(&dirs, path_below(dir, root));
	while (path_up(dir));
	strv_each(below, &dirs) {
		autofree char *name =
			*below ? path_join(below, format->name) : xstrdup(format->name);
		autojson cJSON *manifest = layout_read(root, name, format->parse);

		dialect->add_manifest(all, manifest);
	}
}

void wanted_collect(struct packages *wanted, const struct job *job, bool with_manifests)
{
	const struct manager *manager = job->cmdline.manager;
	struct collection all = { wanted,
				  manager ? manager->ecosystem : ECOSYSTEM_NONE,
				  { { 0 } } };

	if (!all.ecosystem)
		return;
	strv_each(spec, &job->cmdline.packages)
		dialects[all.ecosystem].add_spec(&all, spec, true);
	if (all.ecosystem == ECOSYSTEM_PYPI)
		add_requirements_files(&all, job);
	if (with_manifests && job->project.root)
		add_manifests(&all, job);
	packages_clear(&all.typed);
}
