#include "lib/gateway_api/messages.h"

#include <errno.h>

#include "lib/base/fdpass.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"

/* "fd" stands for the descriptor, which the kernel drops if the receiver has too many. */
static const struct message_rule {
	const char *name;
	enum message_direction direction;
	const char *const *required;
	const char *const *optional;
} rules[] = {
	[MESSAGE_SOCKET] = { "socket", TO_GATEWAY, NULL, WORDS("scope", "host", "fd") },
	[MESSAGE_OPENED] = { "opened", TO_GATEWAY, WORDS("host"), WORDS("scope", "fd") },
	[MESSAGE_LEARNED] = { "learned", TO_GATEWAY, WORDS("defaults", "built_in", "login_reuse"),
			      NULL },
	[MESSAGE_ALLOW] = { "allow", TO_GATEWAY, WORDS("scope", "host"), NULL },
	[MESSAGE_CLOSE] = { "close", TO_GATEWAY, WORDS("scope"), NULL },
	[MESSAGE_NOTICE] = { "notice", TO_SUPERVISOR, WORDS("level", "event", "text"),
			     WORDS("scope", "subject", "fix", "host", "urgent") },
	[MESSAGE_SUMMARY] = { "summary", TO_SUPERVISOR, WORDS("kind", "text"), WORDS("cause") },
	[MESSAGE_REFUSED] = { "refused", TO_SUPERVISOR, NULL, NULL },
	[MESSAGE_OVERDUE] = { "overdue", TO_SUPERVISOR, NULL, NULL },
	[MESSAGE_OSV_SLOW] = { "osv_slow", TO_SUPERVISOR, NULL, NULL },
	[MESSAGE_OPEN] = { "open", TO_SUPERVISOR, WORDS("host", "number"), WORDS("scope") },
	[MESSAGE_LEARN] = { "learn", TO_SUPERVISOR, WORDS("host", "depth"), NULL },
	[MESSAGE_SENTINEL] = { "sentinel", TO_SUPERVISOR, WORDS("text"), NULL },
	[MESSAGE_ANSWERS] = { "answers", TO_SUPERVISOR, WORDS("text"), NULL },
	[MESSAGE_ANSWERED] = { "answered", TO_SUPERVISOR, NULL, WORDS("cause") },
	[MESSAGE_END] = { "end", TO_SUPERVISOR, NULL, NULL },
};

_Static_assert(ARRAY_LEN(rules) == MESSAGE_COUNT, "each message must have a rule");

/* clang-format off */
#define FIELD(name, form, max) { #name, offsetof(struct message, name), form, max }
/* clang-format on */

static const struct message_field {
	const char *name;
	size_t offset;
	enum { TEXT, NUMBER, LIST } form;
	unsigned max;
} fields[] = {
	FIELD(host, TEXT, 0),
	FIELD(text, TEXT, 0),
	FIELD(cause, TEXT, 0),
	FIELD(event, TEXT, 0),
	FIELD(subject, TEXT, 0),
	FIELD(fix, TEXT, 0),
	FIELD(level, NUMBER, NOTICE_VERBOSE),
	FIELD(kind, NUMBER, SUMMARY_KIND_COUNT - 1),
	FIELD(depth, NUMBER, LEARN_ALL),
	FIELD(number, NUMBER, UINT16_MAX),
	FIELD(scope, NUMBER, INT32_MAX),
	FIELD(urgent, NUMBER, 1),
	FIELD(defaults, LIST, 0),
	FIELD(built_in, LIST, 0),
	FIELD(login_reuse, LIST, 0),
};

static bool admits(const struct message_rule *rule, const char *name, bool present)
{
	return str_in(name, rule->required) ? present : !present || str_in(name, rule->optional);
}

static bool has_form(const cJSON *value, const struct message_field *field)
{
	const cJSON *item;

	if (field->form == TEXT)
		return cJSON_IsString(value);
	if (field->form == NUMBER)
		return cJSON_IsNumber(value) && value->valuedouble >= 0 &&
		       value->valuedouble <= field->max;
	cJSON_ArrayForEach(item, value)
		if (!cJSON_IsString(item))
			return false;
	return cJSON_IsArray(value);
}

static bool is_permitted(const cJSON *json, const struct message_rule *rule,
			 enum message_direction direction, bool has_fd)
{
	int members = 1; /* Its type. */

	array_each(field, fields, ARRAY_LEN(fields)) {
		const cJSON *value = json_get(json, field->name);

		if (!admits(rule, field->name, value) || (value && !has_form(value, field)))
			return false;
		members += value != NULL;
	}
	return rule->direction == direction && admits(rule, "fd", has_fd) &&
	       members == cJSON_GetArraySize(json);
}

char *message_encode(const struct message *message, enum message_direction direction, bool has_fd)
{
	const struct message_rule *rule = &rules[message->type];
	autojson cJSON *json = cJSON_CreateObject();

	cJSON_AddStringToObject(json, "type", rule->name);
	array_each(field, fields, ARRAY_LEN(fields)) {
		const void *value = (const char *)message + field->offset;
		bool required = str_in(field->name, rule->required);

		if (field->form == TEXT && *(const char *const *)value)
			cJSON_AddStringToObject(json, field->name, *(const char *const *)value);
		else if (field->form == NUMBER && (required || *(const unsigned *)value))
			cJSON_AddNumberToObject(json, field->name, *(const unsigned *)value);
		else if (field->form == LIST && (required || ((const struct strv *)value)->len))
			json_add_strings(json, field->name, value);
	}
	if (!is_permitted(json, rule, direction, has_fd))
		abort();
	return cJSON_PrintUnformatted(json);
}

bool message_decode(struct message *message, enum message_direction direction, const char *text,
		    size_t len, bool has_fd)
{
	autojson cJSON *json = json_parse(text, len, NULL);
	enum message_type type = 0;

	while (type < MESSAGE_COUNT && !str_eq(rules[type].name, json_string(json, "type")))
		type++;
	if (type == MESSAGE_COUNT || !is_permitted(json, &rules[type], direction, has_fd))
		return false;
	*message = (struct message){ .type = type };
	array_each(field, fields, ARRAY_LEN(fields)) {
		void *value = (char *)message + field->offset;

		if (field->form == TEXT)
			*(const char **)value = json_string(json, field->name);
		else if (field->form == NUMBER)
			*(unsigned *)value = (unsigned)json_number(json, field->name, 0);
		else
			json_strings(json, field->name, value);
	}
	message->received = take_ptr(&json);
	return true;
}

bool message_receive(struct message *message, enum message_direction direction, int socket, int *fd)
{
	autofree char *text = xreallocarray(NULL, MESSAGE_MAX, 1);
	autoclose int passed = -1;
	ssize_t len = fdpass_receive(socket, text, MESSAGE_MAX, &passed);

	/* A peer that left with messages unread shows as one error, ahead of what it had sent. */
	if (len < 0 && errno == ECONNRESET)
		len = fdpass_receive(socket, text, MESSAGE_MAX, &passed);
	if (len <= 0 || !message_decode(message, direction, text, (size_t)len, passed >= 0))
		return false;
	if (fd)
		*fd = take_fd(&passed);
	return true;
}

void message_clear(struct message *message)
{
	array_each(field, fields, ARRAY_LEN(fields))
		if (field->form == LIST)
			strv_clear((void *)((char *)message + field->offset));
	cJSON_Delete(message->received);
	*message = (struct message){ 0 };
}
