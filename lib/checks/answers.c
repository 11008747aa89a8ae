#include "lib/checks/answers.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"

#define FORMAT "1"
#define LINE_END " ;"
#define FILE_MAX (256 << 20)
#define COMPACT_FROM (1 << 20)

bool answer_fresh(time_t asked)
{
	time_t now = time(NULL);

	return asked <= now && now - asked < ANSWER_LIFETIME;
}

const struct answer *answers_find(const struct answers *answers, const char *key)
{
	return table_find(&answers->packages, key);
}

struct advisory *answers_advisory(struct answers *answers, const char *id)
{
	struct advisory *advisory = table_get(&answers->advisories, id, sizeof(*advisory));

	advisory->malware |= advisory_id_malware(id);
	return advisory;
}

bool answers_complete(const struct answers *answers, const char *key)
{
	const struct answer *answer = answers_find(answers, key);

	if (!answer || !answer_fresh(answer->asked))
		return false;
	strv_each(id, &answer->ids) {
		const struct advisory *advisory = table_find(&answers->advisories, id);

		if (!advisory->modified)
			return false;
	}
	return true;
}

void answers_format(struct buf *lines, const char *key, time_t asked, const struct strv *ids)
{
	buf_addf(lines, "%jd %s", (intmax_t)asked, key);
	strv_each(id, ids)
		buf_addf(lines, " %s", id);
	buf_add_str(lines, LINE_END "\n");
}

void answers_format_advisory(struct buf *lines, const struct advisory *advisory)
{
	autojson cJSON *record = advisory_encode(advisory);
	autofree char *line = json_line(record);

	buf_add_str(lines, line);
}

static void parse_advisory(struct answers *answers, const char *line)
{
	autojson cJSON *record = json_parse(line, strlen(line), NULL);
	const char *id = json_string(record, "id");

	if (advisory_id_valid(id))
		advisory_read(answers_advisory(answers, id), record,
			      json_string(record, "modified"));
}

/* "TIME ECOSYSTEM NAME VERSION [ID]...", with its end taken off. */
static void parse_answer(struct answers *answers, char *line, time_t latest)
{
	uint64_t stated;

	if (!str_to_uint(strsep(&line, " "), INT64_MAX, &stated) || !line)
		return;

	char *ids = line;

	for (int field = 0; ids && field < 3; field++)
		ids = *ids ? strchr(ids + 1, ' ') : NULL;
	if (ids)
		*ids++ = '\0';

	time_t asked = (time_t)stated < latest ? (time_t)stated : latest;

	/* An old "clean" says nothing, but an old advisory holds for as long as OSV is down. */
	if (!ids && !answer_fresh(asked) && !answers_find(answers, line))
		return;

	struct answer *answer = table_get(&answers->packages, line, sizeof(*answer));

	answer->asked = asked;
	strv_clear(&answer->ids);
	for (const char *id; (id = strsep(&ids, " "));)
		if (advisory_id_valid(id))
			strv_add(&answer->ids, answers_advisory(answers, id)->id);
}

void answers_parse(struct answers *answers, const char *lines, time_t latest)
{
	autofree char *copy = xstrdup(lines);

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		if (*line == '{') {
			parse_advisory(answers, line);
		} else if (str_ends(line, LINE_END)) {
			line[strlen(line) - strlen(LINE_END)] = '\0';
			parse_answer(answers, line, latest);
		}
	}
}

static char *file_path(const struct check_rules *rules)
{
	if (!rules->verdict_dir || !rules->osv_url)
		return NULL;
	return xasprintf("%s/osv" FORMAT "-%016" PRIx64, rules->verdict_dir,
			 str_hash(rules->osv_url));
}

/* Write the file anew once half of it is of no more use. A line added meanwhile is asked again. */
static void compact(const struct answers *answers, const char *path, size_t size)
{
	autoclear(buf) lines = { 0 };

	table_each(struct advisory, advisory, &answers->advisories)
		if (advisory->modified)
			answers_format_advisory(&lines, advisory);
	table_each(struct answer, answer, &answers->packages)
		answers_format(&lines, answer->key, answer->asked, &answer->ids);
	if (lines.len < size / 2 && file_replace(AT_FDCWD, path, lines.data, lines.len, 0600, NULL))
		unlink(path);
}

void answers_load(struct answers *answers, const struct check_rules *rules)
{
	autofree char *path = file_path(rules);
	autoclear(buf) lines = { 0 };
	struct stat st;

	if (!path || file_read(AT_FDCWD, path, FILE_MAX, &lines, NULL) < 0 || stat(path, &st) < 0)
		return;
	answers_parse(answers, buf_str(&lines), st.st_mtime);
	if (lines.len > COMPACT_FROM)
		compact(answers, path, lines.len);
}

void answers_store(const struct buf *lines, const struct check_rules *rules)
{
	autofree char *path = file_path(rules);
	autofree char *text = xasprintf("\n%s", buf_str(lines));
	autoclose int fd = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;

	/* A full disk: better no file than one that lacks what overrules its older lines. */
	if (fd >= 0 && file_write_all(fd, text, lines->len + 1) < 0)
		unlink(path);
}

static void release(void *record)
{
	strv_clear(&((struct answer *)record)->ids);
}

void answers_clear(struct answers *answers)
{
	table_release(&answers->packages, release);
	table_release(&answers->advisories, advisory_release);
}
