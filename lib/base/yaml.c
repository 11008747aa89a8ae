#include "lib/base/yaml.h"

#include <yaml.h>

#include "lib/base/str.h"

struct yaml_reader {
	yaml_parser_t parser;
	yaml_event_t event; /* The one being looked at. */
	cJSON *anchors;
	size_t aliased;
	struct error *err;
};

static int read_node(struct yaml_reader *reader, int depth, cJSON **node);

static int fail(const struct yaml_reader *reader, const char *why)
{
	return error_set(reader->err, "line %zu: %s", reader->event.start_mark.line + 1, why);
}

static int advance(struct yaml_reader *reader)
{
	const yaml_parser_t *parser = &reader->parser;

	yaml_event_delete(&reader->event);
	if (yaml_parser_parse(&reader->parser, &reader->event))
		return 0;

	/* A bad byte has no mark of its own. */
	yaml_mark_t mark = parser->error == YAML_READER_ERROR ? parser->mark : parser->problem_mark;

	return error_set(reader->err, "line %zu: %s", mark.line + 1,
			 parser->problem ? parser->problem : "out of memory");
}

/* Count a copy of @node against the limits, so that a small file cannot expand without end. */
static bool affordable(struct yaml_reader *reader, const cJSON *node, int depth)
{
	const cJSON *child;

	reader->aliased += sizeof(*node) + (node->string ? strlen(node->string) : 0) +
			   (node->valuestring ? strlen(node->valuestring) : 0);
	cJSON_ArrayForEach(child, node)
		if (!affordable(reader, child, depth + 1))
			return false;
	return depth <= YAML_MAX_DEPTH && reader->aliased <= YAML_MAX_ALIASED;
}

static int copy_node(struct yaml_reader *reader, const cJSON *node, int depth, cJSON **copy)
{
	if (!affordable(reader, node, depth))
		return fail(reader, "aliases expand past 16 MiB or 64 levels");
	*copy = cJSON_Duplicate(node, true);
	return 0;
}

static int remember(struct yaml_reader *reader, const char *anchor, const cJSON *node)
{
	cJSON *copy = NULL;

	if (cJSON_GetArraySize(reader->anchors) == YAML_MAX_ANCHORS)
		return fail(reader, "over 1024 anchors");
	if (copy_node(reader, node, 0, &copy) < 0)
		return -1;
	cJSON_AddItemToObject(reader->anchors, anchor, copy);
	return 0;
}

/* Move the members of @from to the front of @into, where a member of its own outranks them. */
static void merge(cJSON *into, cJSON *from)
{
	cJSON *item;

	if (cJSON_IsArray(from)) {
		cJSON_ArrayForEach(item, from)
			merge(into, item);
		return;
	}
	while (from->child)
		cJSON_InsertItemInArray(into, 0,
					cJSON_DetachItemViaPointer(from, from->child->prev));
}

static int read_pair(struct yaml_reader *reader, int depth, cJSON *into)
{
	autojson cJSON *key = NULL;
	autojson cJSON *value = NULL;

	if (read_node(reader, depth, &key) < 0)
		return -1;
	if (!cJSON_IsString(key))
		return fail(reader, "a key must be a string");
	if (advance(reader) < 0 || read_node(reader, depth, &value) < 0)
		return -1;
	if (str_eq(key->valuestring, "<<"))
		merge(into, value);
	else
		cJSON_AddItemToObject(into, key->valuestring, take_ptr(&value));
	return 0;
}

static int read_members(struct yaml_reader *reader, int depth, cJSON *into, yaml_event_type_t end)
{
	for (;;) {
		autojson cJSON *item = NULL;

		if (advance(reader) < 0)
			return -1;
		if (reader->event.type == end)
			return 0;
		if (cJSON_IsObject(into) ? read_pair(reader, depth + 1, into)
					 : read_node(reader, depth + 1, &item))
			return -1;
		if (item)
			cJSON_AddItemToArray(into, take_ptr(&item));
	}
}

/* The node that starts at the current event. The caller releases it, also after a failure. */
static int read_node(struct yaml_reader *reader, int depth, cJSON **node)
{
	yaml_event_t *event = &reader->event;
	autofree yaml_char_t *anchor = NULL;
	const cJSON *target;
	int result = 0;

	if (depth > YAML_MAX_DEPTH)
		return fail(reader, "nested over 64 deep");
	switch (event->type) {
	case YAML_ALIAS_EVENT:
		target = json_get(reader->anchors, (char *)event->data.alias.anchor);
		return target ? copy_node(reader, target, depth, node)
			      : fail(reader, "an alias has no anchor");
	case YAML_SCALAR_EVENT:
		if (strlen((char *)event->data.scalar.value) != event->data.scalar.length)
			return fail(reader, "a string holds a NUL");
		anchor = take_ptr(&event->data.scalar.anchor);
		*node = cJSON_CreateString((char *)event->data.scalar.value);
		(*node)->valueint = event->data.scalar.plain_implicit;
		break;
	case YAML_SEQUENCE_START_EVENT:
		anchor = take_ptr(&event->data.sequence_start.anchor);
		*node = cJSON_CreateArray();
		result = read_members(reader, depth, *node, YAML_SEQUENCE_END_EVENT);
		break;
	case YAML_MAPPING_START_EVENT:
		anchor = take_ptr(&event->data.mapping_start.anchor);
		*node = cJSON_CreateObject();
		result = read_members(reader, depth, *node, YAML_MAPPING_END_EVENT);
		break;
	default:
		return fail(reader, "expected a value");
	}
	return result == 0 && anchor ? remember(reader, (char *)anchor, *node) : result;
}

static int read_stream(struct yaml_reader *reader, cJSON *documents, bool single)
{
	while (reader->event.type != YAML_STREAM_END_EVENT) {
		autojson cJSON *document = NULL;

		if (advance(reader) < 0)
			return -1;
		if (reader->event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		if (advance(reader) < 0 || read_node(reader, 0, &document) < 0)
			return -1;
		if (str_eq(cJSON_GetStringValue(document), ""))
			continue;
		if (single && documents->child)
			return fail(reader, "a second document");
		cJSON_AddItemToArray(documents, take_ptr(&document));
	}
	return 0;
}

static cJSON *parse(const char *text, size_t len, bool single, struct error *err)
{
	autojson cJSON *documents = cJSON_CreateArray();
	autojson cJSON *anchors = cJSON_CreateObject();
	struct yaml_reader reader = { .anchors = anchors, .err = err };

	if (!yaml_parser_initialize(&reader.parser)) {
		fail(&reader, "out of memory");
		return NULL;
	}
	yaml_parser_set_input_string(&reader.parser, (const unsigned char *)(len ? text : ""), len);

	int result = read_stream(&reader, documents, single);

	yaml_event_delete(&reader.event);
	yaml_parser_delete(&reader.parser);
	return result < 0 ? NULL : take_ptr(&documents);
}

cJSON *yaml_parse(const char *text, size_t len, struct error *err)
{
	autojson cJSON *documents = parse(text, len, true, err);

	if (!documents)
		return NULL;
	return documents->child ? cJSON_DetachItemFromArray(documents, 0) : cJSON_CreateObject();
}

cJSON *yaml_parse_all(const char *text, size_t len, struct error *err)
{
	return parse(text, len, false, err);
}
