/*
 * What OSV has said about packages, and the file that keeps it for every project. The file only
 * grows by whole lines, a later line stands, and a line that was cut short does not count.
 */
#pragma once

#include <time.h>

#include "lib/base/buf.h"
#include "lib/checks/advisory.h"
#include "lib/checks/rules.h"
#include "lib/checks/table.h"

#define ANSWER_LIFETIME 3600 /* Seconds. */

struct answer {
	char *key; /* The package's. */
	time_t asked;
	struct strv ids;
};

/* The zero value is empty. */
struct answers {
	struct table packages; /* struct answer */
	struct table advisories; /* struct advisory */
};

/* Whether what was learned at @asked can still be relied on. */
bool answer_fresh(time_t asked);

/* The answer for the package with @key, however old, or NULL. */
const struct answer *answers_find(const struct answers *answers, const char *key);

/* The advisory @id, made as one whose record has not been read if need be. */
struct advisory *answers_advisory(struct answers *answers, const char *id);

/* Whether the package with @key has a fresh answer, and the record of each id in it. */
bool answers_complete(const struct answers *answers, const char *key);

/* Append the line for an answer, or for an advisory whose record has been read, to @lines. */
void answers_format(struct buf *lines, const char *key, time_t asked, const struct strv *ids);
void answers_format_advisory(struct buf *lines, const struct advisory *advisory);

/* Take in @lines. None is believed to be later than @latest. */
void answers_parse(struct answers *answers, const char *lines, time_t latest);

/* Take in, or add to, the file for the service of @rules. It is a cache: a failure loses time. */
void answers_load(struct answers *answers, const struct check_rules *rules);
void answers_store(const struct buf *lines, const struct check_rules *rules);

void answers_clear(struct answers *answers);
