/* What nvx keeps of one OSV record. Pure. */
#pragma once

#include "lib/base/enums.h"
#include "lib/base/json.h"

struct advisory {
	char *id;
	char *modified; /* As the batch answer gave it; NULL until the record has been read. */
	char *summary; /* Untrusted, and cut short; or NULL. */
	struct strv aliases;
	enum severity severity; /* SEVERITY_NONE: unrated. */
	bool malware;
	bool withdrawn;
};

/* Whether @id is safe in a URL, a line and a shell command. */
bool advisory_id_valid(const char *id);

/* Whether @id alone says that its record is about malware. */
bool advisory_id_malware(const char *id);

/* Fill in all but the id from OSV's @record, or from what advisory_encode() made of one. */
void advisory_read(struct advisory *advisory, const cJSON *record, const char *modified);

/* The smallest OSV record that reads as @advisory. */
cJSON *advisory_encode(const struct advisory *advisory);

/* Free all but the id. */
void advisory_release(void *record);
