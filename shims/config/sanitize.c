#include "shims/config/sanitize.h"

#include <ctype.h>

#include "lib/base/dirs.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/secret.h"
#include "lib/base/str.h"
#include "shims/config/value.h"

#define KEY_MAX 2048 /* No rule is about a longer one. */

struct sieve {
	struct config_reader *reading;
	struct config_origin *origin;
	size_t values;
};

/* A value, or one of a list, and where it stands. */
struct config_entry {
	cJSON *value;
	const cJSON *table;
	const cJSON *outer; /* The table that holds that one, or NULL. */
	const char *name; /* Its key as written, after the source's prefix. */
	const char *key; /* The keys that lead to it, as rules spell them. */
};

bool role_is_login(enum key_role role)
{
	return role >= CONFIG_TOKEN && role <= CONFIG_PASSWORD_BASE64;
}

bool role_is_way_out(enum key_role role)
{
	return role >= CONFIG_PROXY && role <= CONFIG_CA_TEXT;
}

static char *spell_key(const char *above, const char *name)
{
	struct buf key = { 0 };

	buf_addf(&key, *above ? "%s/" : "%s", above);
	for (const char *at = name; *at && key.len < KEY_MAX; at++)
		if (!strchr("-_", *at))
			buf_add_char(&key, (char)(*at == '/' ? '|' : tolower((unsigned char)*at)));
	return buf_take(&key);
}

/* In a setting, "key" and "auth" count by themselves, as they do at the end of a name. */
static bool is_secret_key(const char *key)
{
	autofree char *name = xasprintf("_%s", key);

	return secret_is_name(name) || secret_has_login(key);
}

/* Below the top, keys are often the names of packages, such as "jsonwebtoken". */
static bool looks_secret(const struct config_entry *entry)
{
	const char *last = strrchr(entry->key, '/');

	return last ? key_fits(last + 1, "password token *authtoken *:auth *:password")
		    : is_secret_key(entry->name);
}

static struct key_rule find_rule(const struct config_source *source,
				 const struct config_entry *entry)
{
	for (const struct key_rule *rule = source->rules; rule->keys; rule++)
		if (key_fits(entry->key, rule->keys))
			return *rule;
	if (!source->manifest && source->kind != SOURCE_FLAGS && looks_secret(entry))
		return (struct key_rule){ .role = CONFIG_UNSUPPORTED };
	return (struct key_rule){ .role = CONFIG_PLAIN };
}

static const char *key_of(const cJSON *table)
{
	return table && table->string ? table->string : "?";
}

/* For pnpm, "@" alone is the default registry. */
static const char *scope_of(const char *written)
{
	return str_eq(written, "@") ? "" : written;
}

static char *find_owner(enum key_owner owner, const struct config_entry *entry)
{
	const char *name = entry->name;
	const char *first = strchr(name, '_'), *last = strrchr(name, '_');

	switch (owner) {
	case OWNER_KEY:
		return xstrdup(name);
	case OWNER_KEY_PREFIX:
		return xstrndup(name, (size_t)((strrchr(name, ':') ?: name) - name));
	case OWNER_KEY_MIDDLE:
		return first < last ? xstrndup(first + 1, (size_t)(last - first - 1))
				    : xstrdup("?");
	case OWNER_PARENT:
		return xstrdup(key_of(entry->table));
	case OWNER_SIBLING:
		return xstrdup(json_string(entry->table, "name")
				       ?: json_string(entry->table, "service")
				       ?: "");
	case OWNER_ALIAS:
	case OWNER_ALIAS_IN_URL:
		return xstrdup(ALIAS_OWNER);
	case OWNER_SCOPE_IN_URL:
		return xstrdup(scope_of(entry->value->valuestring));
	case OWNER_URL_AND_SCOPE:
		return xasprintf("%s%s%s", key_of(entry->outer),
				 *scope_of(key_of(entry->table)) ? ":" : "",
				 scope_of(key_of(entry->table)));
	default:
		return xstrdup("");
	}
}

static void note(struct sieve *sieve, const struct config_entry *entry, enum key_role role,
		 const char *owner, const char *value)
{
	struct config_reader *reading = sieve->reading;

	if (++sieve->values <= CONFIG_VALUES_MAX)
		*array_push(reading->findings, reading->finding_count) =
			(struct config_finding){ sieve->origin, role, xstrdup(entry->key),
						 xstrdup(owner), xstrdup(value) };
}

static void note_list(struct sieve *sieve, const struct config_entry *entry, enum key_role role)
{
	autoclear(strv) words = { 0 };

	strv_split(&words, entry->value->valuestring, " ,\n");
	strv_each(word, &words) {
		size_t len = strcspn(word, "=:/");
		autofree char *name = xstrndup(word, word[len] == '=' ? len : 0);

		note(sieve, entry, role, name, word + (word[len] == '=' ? len + 1 : 0));
	}
}

/* Whether @text is itself a secret, rather than the name of a variable that holds one. */
static bool is_written_out(const struct config_origin *origin, const char *text)
{
	autoclear(strv) names = { 0 };

	return text && value_variables(text, origin->source->format, &names);
}

static bool uses_secret(const struct config_origin *origin, const char *text)
{
	autoclear(strv) names = { 0 };

	value_variables(text, origin->source->format, &names);
	strv_each(name, &names)
		if (is_secret_key(name))
			return true;
	return false;
}

static void show_file(const struct sieve *sieve, const char *value)
{
	struct sandbox_plan *sandbox = sieve->reading->sandbox;
	autofree char *path = path_expand(dirs_home(), sieve->origin->dir, value);
	const struct mount *around = sandbox_plan_find(sandbox, path);

	if (str_matches(path, WORDS("*.js", "*.cjs", "*.mjs")) &&
	    (!around || around->kind == MOUNT_SCRATCH))
		sandbox_plan_expose(sandbox, MOUNT_READ, path, ROLE_SETTINGS);
}

static bool is_in_project(const struct sieve *sieve, const char *value)
{
	const struct job *job = sieve->reading->job;
	autofree char *path = path_expand(dirs_home(), job->cwd, value);

	return path_within(path, sieve->reading->root);
}

/* What the sandbox gets for a value, or NULL. A project's variables are the tool's to replace. */
static char *admit(const struct sieve *sieve, enum key_role role, const char *value)
{
	const struct config_origin *origin = sieve->origin;
	bool users = origin->author != AUTHOR_PROJECT;
	autofree char *text = value_expand(value, users ? origin->source->format : NULL, NULL);

	if (role_is_way_out(role) || role == CONFIG_UNSUPPORTED)
		return NULL;
	if (role == CONFIG_PLAIN && origin->source->kind == SOURCE_FLAGS)
		return xstrdup(value);
	if (role_is_login(role))
		return xstrdup(*text ? PLACEHOLDER : "");
	if (users &&
	    (role == CONFIG_DROPPED || (role == CONFIG_PLACE && !is_in_project(sieve, text)) ||
	     (role != CONFIG_REGISTRY && uses_secret(origin, value))))
		return NULL;
	if (role == CONFIG_FILE && origin->author == AUTHOR_USER)
		show_file(sieve, text);
	return value_without_userinfo(text);
}

static bool sift_value(struct sieve *sieve, const struct config_entry *entry)
{
	struct config_origin *origin = sieve->origin;
	const char *value = entry->value->valuestring;
	struct key_rule rule = find_rule(origin->source, entry);
	autofree char *owner = find_owner(rule.owner, entry);
	autofree char *userinfo = value_userinfo(value);
	bool secret = role_is_login(rule.role) || rule.role == CONFIG_UNSUPPORTED;

	if (rule.owner == OWNER_VALUE)
		note_list(sieve, entry, rule.role);
	else if (rule.owner == OWNER_ALIAS_IN_URL || rule.owner == OWNER_SCOPE_IN_URL)
		note(sieve, entry, rule.role, owner, key_of(entry->table));
	else
		note(sieve, entry, rule.role, owner, value);
	if (rule.owner == OWNER_URL_AND_SCOPE)
		note(sieve, entry, CONFIG_REGISTRY, scope_of(key_of(entry->table)),
		     key_of(entry->outer));
	/* A manifest cannot be covered, and a user's name alone is not worth a warning. */
	const char *password = origin->source->manifest && userinfo ? strchr(userinfo, ':') : NULL;

	origin->holds_secret |= is_written_out(origin, secret ? value : password ?: userinfo);
	origin->names_way_out |= role_is_way_out(rule.role);

	autofree char *admitted = admit(sieve, rule.role, value);

	return admitted && cJSON_SetValuestring(entry->value, admitted);
}

static bool sift_entry(struct sieve *sieve, const struct config_entry *entry);

/* The user's variables are withheld inside, so those in a key are replaced here. */
static void expand_key(const struct config_origin *origin, cJSON *item)
{
	if (origin->author != AUTHOR_USER || !strchr(item->string, '$') ||
	    uses_secret(origin, item->string))
		return;
	autofree char *expanded = value_expand(item->string, origin->source->format, NULL);

	free(item->string);
	item->string = value_without_userinfo(expanded);
}

static void sift_table(struct sieve *sieve, cJSON *table, const cJSON *outer, const char *above)
{
	const char *prefix = *above ? NULL : sieve->origin->source->prefix;
	size_t skipped = prefix ? strlen(prefix) : 0;

	for (cJSON *item = table->child, *next; item && sieve->values <= CONFIG_VALUES_MAX;
	     item = next) {
		const char *name = item->string + strnlen(item->string, skipped);
		autofree char *key = spell_key(above, name);
		bool stands = json_get(table, item->string) == item;
		size_t count = sieve->reading->finding_count;

		next = item->next;
		sieve->values += !stands;
		/* One that a later one overrides is sifted only to see whether it is a secret. */
		if (!sift_entry(sieve, &(struct config_entry){ item, table, outer, name, key }) ||
		    !stands)
			cJSON_Delete(cJSON_DetachItemViaPointer(table, item));
		else
			expand_key(sieve->origin, item);
		for (size_t i = count; !stands && i < sieve->reading->finding_count; i++) {
			sieve->reading->findings[i].role = CONFIG_DROPPED;
			*sieve->reading->findings[i].key = '\0';
		}
	}
}

static bool is_of_interest(const struct sieve *sieve, const char *key, bool table)
{
	bool (*fits)(const char *, const char *) = table ? key_leads_to : key_fits;

	for (const struct key_rule *rule = sieve->origin->source->rules; rule->keys; rule++)
		if (fits(key, rule->keys))
			return true;
	return fits(key, sieve->reading->wanted ?: "");
}

/* In a variable, pnpm takes a table as JSON. False when the value is no such table. */
static bool sift_json(struct sieve *sieve, const struct config_entry *entry)
{
	const char *text = entry->value->valuestring;

	if (sieve->origin->source->kind != SOURCE_VARIABLES || !strchr(text, '{') ||
	    !is_of_interest(sieve, entry->key, true))
		return false;
	autojson cJSON *table = json_parse(text, strlen(text), NULL);

	if (!cJSON_IsObject(table))
		return false;
	sift_table(sieve, table, NULL, entry->key);

	autofree char *sifted = cJSON_PrintUnformatted(table);

	return cJSON_SetValuestring(entry->value, sifted);
}

/* False when nothing of it goes inside. */
static bool sift_entry(struct sieve *sieve, const struct config_entry *entry)
{
	cJSON *value = entry->value;

	if (cJSON_IsString(value))
		return sift_json(sieve, entry) || sift_value(sieve, entry);
	if (cJSON_IsObject(value)) {
		sift_table(sieve, value, entry->table, entry->key);
		return true;
	}
	for (cJSON *item = value->child, *next; item; item = next) {
		next = item->next;
		if (!sift_entry(sieve, &(struct config_entry){ item, entry->table, entry->outer,
							       entry->name, entry->key }))
			cJSON_Delete(cJSON_DetachItemViaPointer(value, item));
	}
	return true;
}

static size_t count_values(const cJSON *tree)
{
	size_t count = 0;

	for (const cJSON *item = tree->child; item; item = item->next)
		count += 1 + count_values(item);
	return count;
}

/* Take out of a manifest's @tree, which may be large, all that no rule is about. */
static void prune(const struct sieve *sieve, cJSON *tree, const char *above)
{
	for (cJSON *item = tree->child, *next; item; item = next) {
		autofree char *key = item->string ? spell_key(above, item->string) : xstrdup(above);
		bool kept = cJSON_IsArray(item) || is_of_interest(sieve, key, cJSON_IsObject(item));

		next = item->next;
		if (kept)
			prune(sieve, item, key);
		if (!kept || (cJSON_IsArray(item) && !item->child))
			cJSON_Delete(cJSON_DetachItemViaPointer(tree, item));
	}
}

int sift(struct config_reader *reading, struct config_origin *origin, cJSON *tree,
	 struct error *err)
{
	struct sieve sieve = { reading, origin, 0 };

	if (!cJSON_IsObject(tree))
		return error_set(err, "it does not hold keys and values");
	if (origin->source->manifest)
		prune(&sieve, tree, "");

	bool fits = count_values(tree) <= CONFIG_VALUES_MAX;

	if (fits)
		sift_table(&sieve, tree, NULL, "");
	if (!fits || sieve.values > CONFIG_VALUES_MAX)
		return error_set(err, "more than %d settings", CONFIG_VALUES_MAX);
	return 0;
}
