#include "shims/config/sanitize.h"

#include <ctype.h>

#include "lib/base/dirs.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/secret.h"
#include "lib/base/str.h"
#include "shims/config/value.h"

#define KEY_MAX 2048 /* No rule is about a longer one. */

struct sanitizer {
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

static void note(struct sanitizer *sanitizer, const struct config_entry *entry, enum key_role role,
		 const char *owner, const char *value)
{
	struct config_reader *reading = sanitizer->reading;

	if (++sanitizer->values <= CONFIG_VALUES_MAX)
		*array_push(reading->findings, reading->finding_count) =
			(struct config_finding){ sanitizer->origin, role, xstrdup(entry->key),
						 xstrdup(owner), xstrdup(value) };
}

static void note_list(struct sanitizer *sanitizer, const struct config_entry *entry,
		      enum key_role role)
{
	autoclear(strv) words = { 0 };

	strv_split(&words, entry->value->valuestring, " ,\n");
	strv_each(word, &words) {
		size_t len = strcspn(word, "=:/");
		autofree char *name = xstrndup(word, word[len] == '=' ? len : 0);

		note(sanitizer, entry, role, name, word + (word[len] == '=' ? len + 1 : 0));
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

static void show_file(const struct sanitizer *sanitizer, const char *value)
{
	struct sandbox_plan *sandbox = sanitizer->reading->sandbox;
	autofree char *path = path_expand(dirs_home(), sanitizer->origin->dir, value);
	const struct mount *around = sandbox_plan_find(sandbox, path);

	if (str_matches(path, WORDS("*.js", "*.cjs", "*.mjs")) &&
	    (!around || around->kind == MOUNT_SCRATCH))
		sandbox_plan_expose(sandbox, MOUNT_READ, path, ROLE_SETTINGS);
}

static bool is_in_project(const struct sanitizer *sanitizer, const char *value)
{
	const struct job *job = sanitizer->reading->job;
	autofree char *path = path_expand(dirs_home(), job->cwd, value);

	return path_within(path, sanitizer->reading->root);
}

/* What the sandbox gets for a value, or NULL. A project's variables are the tool's to replace. */
static char *admit(const struct sanitizer *sanitizer, enum key_role role, const char *value)
{
	const struct config_origin *origin = sanitizer->origin;
	bool users = origin->author != AUTHOR_PROJECT;
	autofree char *text = value_expand(value, users ? origin->source->format : NULL, NULL);

	if (role_is_way_out(role) || role == CONFIG_UNSUPPORTED)
		return NULL;
	if (role == CONFIG_PLAIN && origin->source->kind == SOURCE_FLAGS)
		return xstrdup(value);
	if (role_is_login(role))
		return xstrdup(*text ? PLACEHOLDER : "");
	if (users &&
	    (role == CONFIG_DROPPED || (role == CONFIG_PLACE && !is_in_project(sanitizer, text)) ||
	     (role != CONFIG_REGISTRY && uses_secret(origin, value))))
		return NULL;
	if (role == CONFIG_FILE && origin->author == AUTHOR_USER)
		show_file(sanitizer, text);
	return value_without_userinfo(text);
}

static bool sanitize_value(struct sanitizer *sanitizer, const struct config_entry *entry)
{
	struct config_origin *origin = sanitizer->origin;
	const char *value = entry->value->valuestring;
	struct key_rule rule = find_rule(origin->source, entry);
	autofree char *owner = find_owner(rule.owner, entry);
	autofree char *userinfo = value_userinfo(value);
	bool secret = role_is_login(rule.role) || rule.role == CONFIG_UNSUPPORTED;

	if (rule.owner == OWNER_VALUE)
		note_list(sanitizer, entry, rule.role);
	else if (rule.owner == OWNER_ALIAS_IN_URL || rule.owner == OWNER_SCOPE_IN_URL)
		note(sanitizer, entry, rule.role, owner, key_of(entry->table));
	else
		note(sanitizer, entry, rule.role, owner, value);
	if (rule.owner == OWNER_URL_AND_SCOPE)
		note(sanitizer, entry, CONFIG_REGISTRY, scope_of(key_of(entry->table)),
		     key_of(entry->outer));
	/* A manifest cannot be covered, and a user's name alone is not worth a warning. */
	const char *password = origin->source->manifest && userinfo ? strchr(userinfo, ':') : NULL;

	origin->holds_secret |= is_written_out(origin, secret ? value : password ?: userinfo);
	origin->names_way_out |= role_is_way_out(rule.role);

	autofree char *admitted = admit(sanitizer, rule.role, value);

	return admitted && cJSON_SetValuestring(entry->value, admitted);
}

static bool sanitize_entry(struct sanitizer *sanitizer, const struct config_entry *entry);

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

static void sanitize_table(struct sanitizer *sanitizer, cJSON *table, const cJSON *outer,
			   const char *above)
{
	const char *prefix = *above ? NULL : sanitizer->origin->source->prefix;
	size_t skipped = prefix ? strlen(prefix) : 0;

	for (cJSON *item = table->child, *next; item && sanitizer->values <= CONFIG_VALUES_MAX;
	     item = next) {
		const char *name = item->string + strnlen(item->string, skipped);
		autofree char *key = spell_key(above, name);
		bool stands = json_get(table, item->string) == item;
		size_t count = sanitizer->reading->finding_count;

		next = item->next;
		sanitizer->values += !stands;
		/* One that a later one overrides is read only to see whether it is a secret. */
		if (!sanitize_entry(sanitizer,
				    &(struct config_entry){ item, table, outer, name, key }) ||
		    !stands)
			cJSON_Delete(cJSON_DetachItemViaPointer(table, item));
		else
			expand_key(sanitizer->origin, item);
		for (size_t i = count; !stands && i < sanitizer->reading->finding_count; i++) {
			sanitizer->reading->findings[i].role = CONFIG_DROPPED;
			*sanitizer->reading->findings[i].key = '\0';
		}
	}
}

static bool is_of_interest(const struct sanitizer *sanitizer, const char *key, bool table)
{
	bool (*fits)(const char *, const char *) = table ? key_leads_to : key_fits;

	for (const struct key_rule *rule = sanitizer->origin->source->rules; rule->keys; rule++)
		if (fits(key, rule->keys))
			return true;
	return fits(key, sanitizer->reading->wanted ?: "");
}

/* In a variable, pnpm takes a table as JSON. False when the value is no such table. */
static bool sanitize_json(struct sanitizer *sanitizer, const struct config_entry *entry)
{
	const char *text = entry->value->valuestring;

	if (sanitizer->origin->source->kind != SOURCE_VARIABLES || !strchr(text, '{') ||
	    !is_of_interest(sanitizer, entry->key, true))
		return false;
	autojson cJSON *table = json_parse(text, strlen(text), NULL);

	if (!cJSON_IsObject(table))
		return false;
	sanitize_table(sanitizer, table, NULL, entry->key);

	autofree char *sanitized = cJSON_PrintUnformatted(table);

	return cJSON_SetValuestring(entry->value, sanitized);
}

/* False when nothing of it goes inside. */
static bool sanitize_entry(struct sanitizer *sanitizer, const struct config_entry *entry)
{
	cJSON *value = entry->value;

	if (cJSON_IsString(value))
		return sanitize_json(sanitizer, entry) || sanitize_value(sanitizer, entry);
	if (cJSON_IsObject(value)) {
		sanitize_table(sanitizer, value, entry->table, entry->key);
		return true;
	}
	for (cJSON *item = value->child, *next; item; item = next) {
		next = item->next;
		if (!sanitize_entry(sanitizer,
				    &(struct config_entry){ item, entry->table, entry->outer,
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
static void prune(const struct sanitizer *sanitizer, cJSON *tree, const char *above)
{
	for (cJSON *item = tree->child, *next; item; item = next) {
		autofree char *key = item->string ? spell_key(above, item->string) : xstrdup(above);
		bool kept =
			cJSON_IsArray(item) || is_of_interest(sanitizer, key, cJSON_IsObject(item));

		next = item->next;
		if (kept)
			prune(sanitizer, item, key);
		if (!kept || (cJSON_IsArray(item) && !item->child))
			cJSON_Delete(cJSON_DetachItemViaPointer(tree, item));
	}
}

int sanitize_settings(struct config_reader *reading, struct config_origin *origin, cJSON *tree,
		      struct error *err)
{
	struct sanitizer sanitizer = { reading, origin, 0 };

	if (!cJSON_IsObject(tree))
		return error_set(err, "it does not hold keys and values");
	if (origin->source->manifest)
		prune(&sanitizer, tree, "");

	bool fits = count_values(tree) <= CONFIG_VALUES_MAX;

	if (fits)
		sanitize_table(&sanitizer, tree, NULL, "");
	if (!fits || sanitizer.values > CONFIG_VALUES_MAX)
		return error_set(err, "more than %d settings", CONFIG_VALUES_MAX);
	return 0;
}
