#include "lib/checks/advisory.h"

#include <ctype.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/checks/cvss.h"

#define ID_MAX 128
#define SUMMARY_MAX 160
#define MALICIOUS_CODE "CWE-506"

bool advisory_id_valid(const char *id)
{
	size_t len = 0;

	while (id &&
	       (isalnum((unsigned char)id[len]) || (len && id[len] && strchr("-_.:", id[len]))))
		len++;
	return len && len <= ID_MAX && !id[len];
}

bool advisory_id_malware(const char *id)
{
	return str_starts(id, "MAL-");
}

/* The worst of the vectors in the "severity" array of @holder. */
static enum severity scored_severity(const cJSON *holder, enum severity worst)
{
	const cJSON *entry;

	cJSON_ArrayForEach(entry, json_get(holder, "severity")) {
		enum severity severity = cvss_severity(json_string(entry, "score"));

		if (severity > worst)
			worst = severity;
	}
	return worst;
}

static enum severity read_severity(const cJSON *record)
{
	const char *stated = json_string(json_get(record, "database_specific"), "severity");
	enum severity worst = scored_severity(record, SEVERITY_NONE);
	const cJSON *affected;

	if (str_eq_nocase(stated, "medium"))
		return SEVERITY_MODERATE;
	for (int level = SEVERITY_LOW; level <= SEVERITY_CRITICAL; level++)
		if (str_eq_nocase(stated, severity_names[level]))
			return level;
	cJSON_ArrayForEach(affected, json_get(record, "affected"))
		worst = scored_severity(affected, worst);
	return worst;
}

/* Malware also comes under GHSA and PYSEC ids, which say so in one of these ways. */
static bool is_malware(const struct advisory *advisory, const cJSON *record)
{
	autoclear(strv) weaknesses = { 0 };

	json_strings(json_get(record, "database_specific"), "cwe_ids", &weaknesses);
	strv_each(alias, &advisory->aliases)
		if (advisory_id_malware(alias))
			return true;
	return advisory_id_malware(advisory->id) || strv_has(&weaknesses, MALICIOUS_CODE) ||
	       str_matches(advisory->summary, WORDS("Malicious code in *",
						    "Malicious [Pp]ackage in *", "Malware in *"));
}

/* The first line, cut between characters. */
static char *shorten(const char *text)
{
	size_t len = strcspn(text, "\n");

	if (len <= SUMMARY_MAX)
		return xstrndup(text, len);
	for (len = SUMMARY_MAX - 3; len && (text[len] & 0xc0) == 0x80;)
		len--;
	return xasprintf("%.*s...", (int)len, text);
}

void advisory_read(struct advisory *advisory, const cJSON *record, const char *modified)
{
	const char *summary = json_string(record, "summary");
	const char *withdrawn = json_string(record, "withdrawn");

	if (!summary)
		summary = json_string(record, "details");
	advisory_release(advisory);
	advisory->modified = xstrdup(modified ? modified : "");
	advisory->summary = summary ? shorten(summary) : NULL;
	json_strings(record, "aliases", &advisory->aliases);
	advisory->severity = read_severity(record);
	advisory->malware = is_malware(advisory, record);
	advisory->withdrawn = withdrawn && *withdrawn;
}

cJSON *advisory_encode(const struct advisory *advisory)
{
	cJSON *record = cJSON_CreateObject();
	cJSON *specific = cJSON_AddObjectToObject(record, "database_specific");

	cJSON_AddStringToObject(record, "id", advisory->id);
	cJSON_AddStringToObject(record, "modified", advisory->modified);
	if (advisory->summary)
		cJSON_AddStringToObject(record, "summary", advisory->summary);
	if (advisory->withdrawn)
		cJSON_AddStringToObject(record, "withdrawn", "yes");
	json_add_strings(record, "aliases", &advisory->aliases);
	cJSON_AddStringToObject(specific, "severity", severity_names[advisory->severity]);
	if (advisory->malware)
		cJSON_AddItemToObject(specific, "cwe_ids",
				      cJSON_CreateStringArray(WORDS(MALICIOUS_CODE), 1));
	return record;
}

void advisory_release(void *record)
{
	struct advisory *advisory = record;

	free(take_ptr(&advisory->modified));
	free(take_ptr(&advisory->summary));
	strv_clear(&advisory->aliases);
}
