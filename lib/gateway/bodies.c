#include "lib/gateway/bodies.h"

#define ZLIB_CONST
#include <zlib.h>

#include "lib/base/json.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"

#define HEX "0123456789abcdef"
#define GZIP_WINDOW (MAX_WBITS + 16)
#define WORD_MAX 1024 /* A name, a version, a range, a URL or a list of digests. */
#define GIT_OPTIONS_MAX 8192 /* All of a fetch that is no object id. */
#define GIT_LENGTH_DIGITS 4

static const char *const git_options[] = {
	"command=ls-refs", "command=fetch",
	"agent=*",	   "object-format=*",
	"session-id=*",	   "peel",
	"symrefs",	   "unborn",
	"ref-prefix *",	   "want *",
	"want-ref *",	   "done",
	"thin-pack",	   "no-progress",
	"include-tag",	   "ofs-delta",
	"deepen*",	   "filter *",
	"sideband-all",	   "packfile-uris *",
	"wait-for-done",   NULL,
};

static bool is_object_line(const char *line)
{
	const char *id = str_after(line, "want ")   ?: str_after(line, "have ")
						    ?: str_after(line, "shallow ");
	size_t len = id ? strspn(id, HEX) : 0;

	return (len == 40 || len == 64) && !id[len];
}

/* Each packet starts with its length in hex. Those below 4 are separators. */
static bool is_git_fetch(const struct buf *body)
{
	size_t options = 0;

	for (size_t at = 0; at < body->len;) {
		autofree char *digits = xstrndup(body->data + at, GIT_LENGTH_DIGITS);
		size_t len = strtoul(digits, NULL, 16);

		if (strspn(digits, HEX) != GIT_LENGTH_DIGITS || len > body->len - at)
			return false;
		at += GIT_LENGTH_DIGITS;
		if (len <= GIT_LENGTH_DIGITS)
			continue;
		len -= GIT_LENGTH_DIGITS;
		autofree char *line =
			xstrndup(body->data + at, len - (body->data[at + len - 1] == '\n'));

		at += len;
		if (!is_object_line(line) &&
		    ((options += len) > GIT_OPTIONS_MAX || !str_matches(line, git_options)))
			return false;
	}
	return true;
}

static bool has_only_words(const cJSON *value)
{
	const cJSON *member;

	if ((value->string && strlen(value->string) > WORD_MAX) ||
	    (cJSON_IsString(value) && strlen(value->valuestring) > WORD_MAX))
		return false;
	cJSON_ArrayForEach(member, value)
		if (!has_only_words(member))
			return false;
	return true;
}

static bool lists_versions(const cJSON *audit)
{
	const cJSON *versions, *version;

	cJSON_ArrayForEach(versions, audit) {
		if (!cJSON_IsArray(versions))
			return false;
		cJSON_ArrayForEach(version, versions)
			if (!cJSON_IsString(version))
				return false;
	}
	return true;
}

static bool is_query(enum body_kind kind, const struct buf *body)
{
	autojson cJSON *query = json_parse(buf_str(body), body->len, NULL);

	if (!cJSON_IsObject(query) || !has_only_words(query))
		return false;
	if (kind == BODY_OSV_BATCH)
		return cJSON_IsArray(json_get(query, "queries")) && !query->child->next;
	return kind == BODY_VERSIONS ? lists_versions(query)
				     : cJSON_IsObject(json_get(query, "dependencies"));
}

/* Stops once @out is past the limit. False if @body is not one whole gzip stream. */
static bool inflate_body(const struct buf *body, struct buf *out)
{
	z_stream stream = { .next_in = (const Bytef *)body->data, .avail_in = (uInt)body->len };
	int result = inflateInit2(&stream, GZIP_WINDOW);
	Bytef block[1 << 14];

	while (result == Z_OK && out->len <= BODY_MAX) {
		stream.next_out = block;
		stream.avail_out = sizeof(block);
		result = inflate(&stream, Z_NO_FLUSH);
		buf_add(out, block, sizeof(block) - stream.avail_out);
	}
	inflateEnd(&stream);
	return result == Z_STREAM_END && !stream.avail_in;
}

const char *bodies_check(enum body_kind kind, const struct buf *body, const char *encoding)
{
	autoclear(buf) inflated = { 0 };
	bool whole = !encoding || (str_eq(encoding, "gzip") && inflate_body(body, &inflated));
	const struct buf *text = encoding ? &inflated : body;

	if (body->len > BODY_MAX || text->len > BODY_MAX)
		return "its body is over 4 MiB";
	if (!whole || kind == BODY_NONE || memchr(buf_str(text), '\0', text->len))
		return "its body cannot be read";
	if (kind == BODY_GIT_FETCH)
		return is_git_fetch(text) ? NULL : "its body is not what git sends to fetch";
	return is_query(kind, text) ? NULL : "its body is no list of packages to audit";
}
