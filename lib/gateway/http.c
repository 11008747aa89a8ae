#include "lib/gateway/http.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/base/url.h"

#define DECODINGS_MAX 4
#define TOKEN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!#$%&'*+-.^_`|~"

static const char *const hop_fields[] = {
	"connection",	      "content-length",	  "expect", "host",    "keep-alive",
	"proxy-authenticate", "proxy-connection", "te",	    "trailer", "proxy-authorization",
	"transfer-encoding",  "upgrade",	  NULL,
};

static int refuse(struct error *err, int status, const char *why)
{
	error_set(err, "%s", why);
	err->code = status;
	return -1;
}

static bool has_control(const char *text, size_t len)
{
	for (size_t i = 0; i < len; i++)
		if (((unsigned char)text[i] < ' ' && text[i] != '\t') || text[i] == 0x7f)
			return true;
	return false;
}

bool http_field_add(struct strv *fields, const char *line, size_t len)
{
	autofree char *copy = xstrndup(line, len);
	size_t name_len = strspn(copy, TOKEN);

	if (has_control(line, len) || !name_len || copy[name_len] != ':')
		return false;
	copy[name_len] = '\0';
	strv_addf(fields, "%s: %s", str_lower(copy), str_trim(copy + name_len + 1));
	return true;
}

static const char *value_of(const char *field, const char *name)
{
	return str_after(str_after(field, name), ": ");
}

const char *http_field(const struct strv *fields, const char *name)
{
	strv_each(field, fields)
		if (value_of(field, name))
			return value_of(field, name);
	return NULL;
}

static bool is_one_of(const char *field, const char *const *names)
{
	for (; *names; names++)
		if (value_of(field, *names))
			return true;
	return false;
}

void http_fields_copy(struct strv *to, const struct strv *from, const char *const *names)
{
	strv_each(field, from)
		if (names ? is_one_of(field, names) : !is_one_of(field, hop_fields))
			strv_add(to, field);
}

static int read_start(struct http_request *request, char *line, struct error *err)
{
	const char *method = strsep(&line, " "), *target = strsep(&line, " ");

	if (!*method || method[strspn(method, TOKEN)] || !target || !*target ||
	    !str_in(line, WORDS("HTTP/1.1", "HTTP/1.0")))
		return refuse(err, 400, "this is not an HTTP/1.1 request");
	request->method = xstrdup(method);
	request->target = xstrdup(target);
	request->old = str_eq(line, "HTTP/1.0");
	request->part = HTTP_FIELDS;
	return 0;
}

static int expect_data(struct http_request *request, uint64_t len, struct error *err)
{
	if (len > HTTP_BODY_MAX - request->body.len)
		return refuse(err, 413, "a request's body is at most 16 MiB");
	request->missing = len;
	request->part = len ? HTTP_DATA : request->chunked ? HTTP_TRAILER : HTTP_END;
	return 0;
}

static int end_head(struct http_request *request, struct error *err)
{
	const char *length = http_field(&request->fields, "content-length");
	const char *coding = http_field(&request->fields, "transfer-encoding");
	const char *connection = http_field(&request->fields, "connection");
	autoclear(strv) framing = { 0 };
	uint64_t len = 0;

	http_fields_copy(&framing, &request->fields, WORDS("content-length", "transfer-encoding"));
	if (framing.len > 1 || (coding && !str_eq_nocase(coding, "chunked")) ||
	    (length && !str_to_uint(length, UINT64_MAX, &len)))
		return refuse(err, 400, "the length of the request's body is unclear");
	request->closes = request->old || (connection && strcasestr(connection, "close"));
	request->chunked = coding;
	request->part = HTTP_CHUNK;
	return coding ? 0 : expect_data(request, len, err);
}

static int read_chunk_size(struct http_request *request, const char *line, struct error *err)
{
	size_t digits = strspn(line, "0123456789abcdefABCDEF");

	if (!digits || (line[digits] && line[digits] != ';'))
		return refuse(err, 400, "a chunk of the request's body has no size");
	request->head_bytes = 0;
	return expect_data(request, strtoull(line, NULL, 16), err);
}

static int read_line(struct http_request *request, char *line, size_t len, struct error *err)
{
	if (has_control(line, len))
		return refuse(err, 400, "the request holds a control character");
	switch (request->part) {
	case HTTP_START:
		return len ? read_start(request, line, err) : 0;
	case HTTP_FIELDS:
		if (!len)
			return end_head(request, err);
		if (request->fields.len == HTTP_FIELDS_MAX)
			return refuse(err, 431, "a request has at most 200 headers");
		return http_field_add(&request->fields, line, len)
			       ? 0
			       : refuse(err, 400, "a header of the request is malformed");
	case HTTP_CHUNK:
		return read_chunk_size(request, line, err);
	case HTTP_GAP:
		request->part = HTTP_CHUNK;
		return len ? refuse(err, 400, "a chunk of the request's body is too long") : 0;
	default:
		request->part = len ? HTTP_TRAILER : HTTP_END;
		return 0;
	}
}

static bool read_data(struct http_request *request, struct evbuffer *input)
{
	size_t len = evbuffer_get_contiguous_space(input);

	if (len > request->missing)
		len = request->missing;
	if (!len)
		return false;
	buf_add(&request->body, evbuffer_pullup(input, (ssize_t)len), len);
	evbuffer_drain(input, len);
	request->missing -= len;
	if (!request->missing)
		request->part = request->chunked ? HTTP_GAP : HTTP_END;
	return true;
}

int http_request_read(struct http_request *request, struct evbuffer *input, struct error *err)
{
	while (request->part != HTTP_END) {
		if (request->part == HTTP_DATA) {
			if (!read_data(request, input))
				return 0;
			continue;
		}
		size_t len, before = evbuffer_get_length(input);
		autofree char *line = evbuffer_readln(input, &len, EVBUFFER_EOL_CRLF);

		request->head_bytes += before - evbuffer_get_length(input);
		if (request->head_bytes + (line ? 0 : before) >= HTTP_HEAD_MAX)
			return refuse(err, 431, "a request's headers are at most 64 KiB");
		if (!line)
			return 0;
		if (read_line(request, line, len, err) < 0)
			return -1;
	}
	return 1;
}

void http_request_clear(struct http_request *request)
{
	free(request->method);
	free(request->target);
	strv_clear(&request->fields);
	buf_clear(&request->body);
	*request = (struct http_request){ 0 };
}

/* Some servers read "..;x" as "..". */
static bool has_dot_segment(const char *path)
{
	for (const char *at = strstr(path, "/."); at; at = strstr(at + 1, "/."))
		if (strchr("/;?#", at[at[2] == '.' ? 3 : 2]))
			return true;
	return false;
}

bool http_path_is_plain(const char *path)
{
	autofree char *text = xstrndup(path, strcspn(path, "?"));

	for (int i = 0; i < DECODINGS_MAX; i++) {
		if (has_dot_segment(text) || strpbrk(text, "\\\t") ||
		    has_control(text, strlen(text)))
			return false;
		if (!strchr(text, '%'))
			return true;
		char *decoded = url_decode(text);

		free(text);
		if (!(text = decoded))
			return false;
	}
	return false;
}
