#include "launcher/delivery/copies.h"

#include <sys/stat.h>

#include "launcher/delivery/swap.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/tree.h"

static char *record_of(const struct job *job, const struct output *output)
{
	return output->rule->record && job->project.root
		       ? path_join(job->project.root, output->rule->record)
		       : NULL;
}

int copies_prepare(struct mirror *mirror, const struct job *job, const struct output *output,
		   struct error *err)
{
	autofree char *copy = mirror_path(mirror, output->real);

	if (output->rule->kind == OUTPUT_ARCHIVES) {
		autoclose int folder = mirror_make(mirror, output->real, err);

		return folder < 0 ? -1 : 0;
	}
	/* A file's header repeats the command line, and a lockfile names the project's folders. */
	if (output->rule->kind == OUTPUT_FILE && !output->rule->derive) {
		autofree char *added = xasprintf(" --%s=%s", output->rule->option ?: "", copy);

		mirror_correct(mirror, output->word ? copy : added, output->word ?: "");
	} else if (output->rule->kind == OUTPUT_NEW_FOLDER && job->project.root) {
		autofree char *inside = mirror_way(copy, job->project.root);
		autofree char *outside = mirror_way(output->real, job->project.root);

		mirror_correct(mirror, inside, outside);
	}
	autofree char *record = record_of(job, output);

	if (record && mirror_rewrite(record, WORDS(output->real, copy), err) < 0)
		return -1;
	/* A file that exists may name folders of the project already. */
	if (output->rule->has_paths && job->project.root && access(output->real, F_OK) == 0 &&
	    !path_within(output->real, job->project.root) &&
	    mirror_link(mirror, job->project.root, err) < 0)
		return -1;
	return mirror_copy_in(mirror, output->real, err);
}

/* A hidden file, such as a .gitignore, may be the user's. */
static int list_archives(const struct mirror *mirror, const struct output *output,
			 struct strv *replaced, struct error *err)
{
	autoclear(strv) names = { 0 };

	if (tree_list(mirror->folder, output->real + 1, &names, err) < 0)
		return -1;
	strv_each(name, &names) {
		autofree char *path = path_join(output->real, name);

		if (mirror_has(mirror, path) != S_IFREG || !output_takes(output->rule, name) ||
		    file_is_dir(path))
			return error_exit(err, STATUS_REFUSED, "%s is not an archive", path);
		if (*name != '.' || !file_exists_in(output->real, name))
			strv_add(replaced, path);
	}
	return 0;
}

static bool has_neighbours(const struct mirror *mirror, const char *path)
{
	autofree char *parent = path_absolute(path, "..");
	autoclosedir DIR *stream = tree_open(mirror->folder, parent[1] ? parent + 1 : ".");

	return stream && tree_next(stream);
}

static int list(const struct mirror *mirror, const struct output *output, struct strv *replaced,
		struct strv *removed, struct error *err)
{
	bool is_file = output->rule->kind == OUTPUT_FILE;
	mode_t type = mirror_has(mirror, output->real);

	if (output->rule->kind == OUTPUT_ARCHIVES)
		return list_archives(mirror, output, replaced, err);
	if (type && type != (is_file ? S_IFREG : S_IFDIR))
		return error_exit(err, STATUS_REFUSED, "%s was not made as a %s", output->real,
				  is_file ? "file" : "folder");
	if (!type && is_file && !output->rule->derive && has_neighbours(mirror, output->real))
		return error_set(err, "it was not named %s; give a name without placeholders",
				 path_name(output->real));
	if (type && output->rule->has_paths && mirror_rebase(mirror, output->real, err) < 0)
		return -1;
	if (type)
		strv_add_new(replaced, output->real);
	else if (!is_file && file_is_dir(output->real))
		strv_add(removed, output->real);
	return 0;
}

int copies_deliver(const struct mirror *mirror, struct job *job, struct error *err)
{
	autoclear(strv) replaced = { 0 };
	autoclear(strv) removed = { 0 };

	array_each(output, job->outputs, job->output_count)
		if (output->way == WAY_COPIED && !output_is_input(output) &&
		    list(mirror, output, &replaced, &removed, err) < 0)
			return -1;
	if (swap_in(mirror, &replaced, &removed, err) < 0)
		return -1;
	/* Such a folder is for a later command, and the manager has told the user the wrong path.
	 */
	array_each(output, job->outputs, job->output_count)
		if (output->rule->record && strv_has(&replaced, output->real ?: ""))
			notice_add(&job->notices, NOTICE_WARNING, "output_moved", output->real,
				   NULL,
				   "the folder is now at %s; use that path in the next command",
				   output->real);
	return 0;
}

int copies_restore_records(const struct mirror *mirror, const struct job *job, struct error *err)
{
	array_each(output, job->outputs, job->output_count) {
		autofree char *record = output->way == WAY_COPIED ? record_of(job, output) : NULL;

		if (record && mirror_rewrite(record, WORDS(mirror->path, ""), err) < 0)
			return -1;
	}
	return 0;
}
