#include "shims/outputs.h"

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"
#include "shims/config/trust_request.h"

static bool is_listed(const char *text, const char *list, const char *separator)
{
	autoclear(strv) patterns = { 0 };

	strv_split(&patterns, list, separator);
	return str_matches(text, strv_words(&patterns));
}

static bool applies(const struct output_rule *rule, const struct job *job)
{
	enum run_class class = job->cmdline.class;

	return rule->verbs ? is_listed(job->cmdline.verb, rule->verbs, ",")
			   : rule->kind == OUTPUT_CACHE || class == CLASS_INSTALL ||
				     class == CLASS_REBUILD;
}

/* Where the manager is when it reads a relative path. */
static char *base_of(const struct job *job, const struct output_rule *rule)
{
	const struct cmdline *cmdline = &job->cmdline;

	if (rule->from_root)
		return xstrdup(job->project.root ?: job->project.cwd);
	return xstrdup(
		cmdline->dir && cmdline_has(cmdline, cmdline->manager->outputs->chdir_options)
			? job->project.cwd
			: job->cwd);
}

static bool find_typed(const struct job *job, struct output *output)
{
	const struct output_rule *rule = output->rule;
	const struct cmdline *cmdline = &job->cmdline;
	const char *word = rule->option ? cmdline_option(cmdline, rule->option) : NULL;
	autofree char *base = base_of(job, rule);

	if (rule->operand && rule->operand <= cmdline->operands.len)
		word = cmdline->operands.items[rule->operand - 1];
	if (!word || !*word || str_eq(word, "-"))
		return false;
	output->word = xstrdup(word);
	output->path = path_absolute(base, word);
	output->origin = rule->option ? xasprintf("--%s", rule->option) : xstrdup("the command");
	return true;
}

static bool is_trusted(struct config_reader *reading, const struct config_finding *found,
		       const char *path)
{
	return path_within(path, reading->root) ||
	       claim(reading, found->origin, "%s writes to %s", found->key, path);
}

static bool find_setting(struct config_reader *reading, struct output *output)
{
	const struct output_rule *rule = output->rule;
	const struct config_finding *found =
		rule->keys ? reading_find(reading, reading->own, rule->keys) : NULL;

	if (!found || !*found->value || str_in(found->value, WORDS("true", "false")) ||
	    (found->origin->author == AUTHOR_SCRIPT && rule->kind == OUTPUT_CACHE))
		return false;
	autofree char *base = base_of(reading->job, rule);

	output->path = rule->from_root ? path_expand(dirs_home(), base, found->value)
				       : finding_path(found);
	output->origin = xstrdup(found->origin->name);
	if (found->origin->author != AUTHOR_USER)
		output->chooser = is_trusted(reading, found, output->path) ? CHOSEN_BY_PROJECT
									   : CHOSEN_UNTRUSTED;
	else if (found->origin->source->kind == SOURCE_USER)
		output->chooser = CHOSEN_FOR_USER;
	return true;
}

static bool find_other(const struct job *job, struct output *output)
{
	const struct output_rule *rule = output->rule;
	const char *value = rule->variable && !rule->keys ? getenv(rule->variable) : NULL;
	autofree char *base = base_of(job, rule);
	bool is_set = value && *value;

	if (!is_set && !rule->usual)
		return false;
	output->path = path_absolute(base, is_set ? value : rule->usual);
	output->is_usual = !is_set;
	output->origin = xstrdup(is_set ? rule->variable : "the command");
	return true;
}

/* Of two rules with one variable, the first that finds a place stands. */
static bool is_settled(const struct job *job, const struct output_rule *rule)
{
	array_each(output, job->outputs, job->output_count)
		if (str_eq(output->rule->variable, rule->variable))
			return true;
	return false;
}

static void find(struct config_reader *reading, const struct output_rule *rule)
{
	struct job *job = reading->job;
	struct output output = { .rule = rule };

	if (!applies(rule, job) || is_settled(job, rule) ||
	    !(find_typed(job, &output) || find_setting(reading, &output) ||
	      find_other(job, &output)))
		return;
	if (rule->derive) {
		autofree char *given = take_ptr(&output.path);

		output.path = rule->derive(given);
	}
	if (output.path && (!rule->applies || rule->applies(job)))
		*array_push(job->outputs, job->output_count) = output;
	else
		output_clear(&output);
}

/* A scaffolder's words are its own, but a path among them that leads elsewhere is its folder. */
static void find_new_project(struct job *job)
{
	static const struct output_rule rule = { .kind = OUTPUT_PROJECT };

	if (job->cmdline.class != CLASS_CREATE &&
	    !str_matches(job->cmdline.tool, WORDS("create-*", "@*/create", "@*/create-*")))
		return;
	for (size_t i = (job->cmdline.program_at ?: 1) + 1; i < job->argv.len; i++) {
		const char *given = job->argv.items[i], *equals = strchr(given, '=');
		const char *word = *given != '-' ? given : equals ? equals + 1 : ".";
		autofree char *path = path_absolute(job->project.cwd, word);
		bool may_be_value = word != given || str_starts(job->argv.items[i - 1], "-");

		/* An option's value that holds something is a template, or another input. */
		if (path_within(path, job->project.cwd) ||
		    (may_be_value && access(path, F_OK) == 0 &&
		     !output_is_own(&(struct output){ &rule, .real = path })))
			continue;
		*array_push(job->outputs, job->output_count) =
			(struct output){ &rule, .path = take_ptr(&path), .word = xstrdup(word),
					 .origin = xstrdup("the command") };
		return;
	}
}

/* `nvx trust` has no command, so it asks for whatever any would. */
static void claim_all(struct config_reader *reading, const struct manager *manager)
{
	for (const struct output_rule *rule = manager->outputs->rules; rule->kind; rule++) {
		const struct config_finding *found =
			rule->keys ? reading_find(reading, manager->config, rule->keys) : NULL;
		autofree char *path = found && *found->value ? finding_path(found) : NULL;

		if (path && found->origin->author == AUTHOR_PROJECT)
			is_trusted(reading, found, path);
	}
}

void outputs_find(struct config_reader *reading)
{
	const struct manager *own = reading->job->cmdline.manager;

	for (const struct manager *const *each = managers; *each; each++)
		if ((*each)->outputs && !reading->job->argv.len)
			claim_all(reading, *each);
	if (!own || !own->outputs)
		return;
	for (const struct output_rule *rule = own->outputs->rules; rule->kind; rule++)
		find(reading, rule);
	find_new_project(reading->job);
}

bool output_is_input(const struct output *output)
{
	return output->rule->kind == OUTPUT_INPUT || output->rule->kind == OUTPUT_INPUT_COPY;
}

bool output_takes(const struct output_rule *rule, const char *name)
{
	return is_listed(name, rule->only, " ");
}

bool output_is_at_home(const struct output *output, const struct output_table *table)
{
	autoclear(strv) homes = { 0 };
	autoclear(strv) patterns = { 0 };

	strv_split(&homes, table->homes, " ");
	strv_each(home, &homes) {
		strv_addf(&patterns, "*/%s", home);
		strv_addf(&patterns, "*/%s/*", home);
	}
	return str_matches(output->real, strv_words(&patterns));
}

static bool is_own_file(const struct output *output)
{
	autoclose int file = file_open_exact(output->real, O_RDONLY | O_NONBLOCK, NULL);
	char start[128] = "";

	return file >= 0 && read(file, start, sizeof(start) - 1) >= 0 &&
	       (!*start || (output->rule->signs && str_starts(start, output->rule->signs)));
}

bool output_is_own(const struct output *output)
{
	const struct output_rule *rule = output->rule;

	if (rule->kind == OUTPUT_FILE)
		return is_own_file(output) || (rule->is_own && rule->is_own(output->real));
	autoclosedir DIR *stream = tree_open(AT_FDCWD, output->real);
	bool has_sign = false, has_other = false;

	if (!stream || rule->kind == OUTPUT_ARCHIVES)
		return stream;
	for (struct dirent *entry; (entry = tree_next(stream));) {
		has_sign = has_sign || is_listed(entry->d_name, rule->signs, " ");
		has_other = has_other || !(str_eq(entry->d_name, "lost+found") ||
					   output_takes(rule, entry->d_name));
	}
	return has_sign || !has_other;
}

void output_clear(struct output *output)
{
	free(output->path);
	free(output->word);
	free(output->origin);
	free(output->real);
}
