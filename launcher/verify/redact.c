#include "launcher/verify/redact.h"

#include <ctype.h>
#include <string.h>

/* Lines of base64, also as JSON and Node's inspector print them. */
#define PEM "+/= \t\r\n\\'"

/* A token is its prefix and then at least @least letters, digits or @marks. */
static const struct shape {
	const char *prefix;
	const char *marks;
	size_t least;
	bool word_start; /* The prefix is also the end of ordinary words. */
} shapes[] = {
	{ "npm_", "", 36, false },
	{ "pypi-AgE", "-_", 40, false },
	{ "ghp_", "", 30, false },
	{ "gho_", "", 30, false },
	{ "ghu_", "", 30, false },
	{ "ghs_", "", 30, false },
	{ "ghr_", "", 30, false },
	{ "github_pat_", "_", 22, false },
	{ "glpat-", "-_", 20, false },
	{ "AKIA", "", 16, false },
	{ "ASIA", "", 16, true },
	{ "AIza", "-_", 35, false },
	{ "xoxa-", "-", 10, false },
	{ "xoxb-", "-", 10, false },
	{ "xoxp-", "-", 10, false },
	{ "xapp-", "-", 20, true },
	{ "sk_live_", "", 16, false },
	{ "rk_live_", "", 16, false },
	{ "sk-ant-", "-_", 20, false },
	{ "sk-proj-", "-_", 20, false },
	{ "sk-", "-_", 32, true },
	{ "hf_", "", 30, false },
	{ "eyJhbGci", "-_.", 24, false }, /* JSON Web Tokens, by their first member. */
	{ "eyJ0eXAi", "-_.", 24, false },
	{ "eyJraWQi", "-_.", 24, false },
	{ "-----BEGIN PRIVATE KEY-----", PEM, 32, false },
	{ "-----BEGIN RSA PRIVATE KEY-----", PEM, 32, false },
	{ "-----BEGIN EC PRIVATE KEY-----", PEM, 32, false },
	{ "-----BEGIN DSA PRIVATE KEY-----", PEM, 32, false },
	{ "-----BEGIN ENCRYPTED PRIVATE KEY-----", PEM, 32, false },
	{ "-----BEGIN PGP PRIVATE KEY BLOCK-----", PEM, 32, false },
	{ "-----BEGIN OPENSSH PRIVATE KEY-----", PEM, 32, false },
};

enum match { MATCH_NO, MATCH_UNDECIDED, MATCH_YES };

static bool continues(char c, const char *marks)
{
	return isalnum((unsigned char)c) || (c && strchr(marks, c));
}

static enum match match_text(const char *wanted, const char *at, size_t left)
{
	size_t i = 0;

	while (wanted[i] && i < left && wanted[i] == at[i])
		i++;
	if (!wanted[i])
		return MATCH_YES;
	return i == left ? MATCH_UNDECIDED : MATCH_NO;
}

static enum match match_shape(const struct shape *shape, const char *at, size_t left)
{
	enum match match = match_text(shape->prefix, at, left);

	if (match != MATCH_YES)
		return match;
	for (size_t start = strlen(shape->prefix), i = start; i < start + shape->least; i++) {
		if (i == left)
			return MATCH_UNDECIDED;
		if (!continues(at[i], shape->marks))
			return MATCH_NO;
	}
	return MATCH_YES;
}

static void cover(struct redactor *redactor, size_t len)
{
	if (len > redactor->covered)
		redactor->covered = len;
}

/* Cover what starts at @at. False when only more bytes can tell; it may then be asked again. */
static bool decide(struct redactor *redactor, const char *at, size_t left, bool end)
{
	strv_each(secret, redactor->secrets) {
		enum match match = match_text(secret, at, left);

		if (match == MATCH_UNDECIDED && !end)
			return false;
		if (match == MATCH_YES)
			cover(redactor, strlen(secret));
	}
	array_each(shape, shapes, ARRAY_LEN(shapes)) {
		if (shape->word_start && isalnum((unsigned char)redactor->last))
			continue;

		enum match match = match_shape(shape, at, left);

		if (match == MATCH_UNDECIDED && !end)
			return false;
		if (match == MATCH_YES) {
			cover(redactor, strlen(shape->prefix) + shape->least);
			/* What only looks like a token inside another must not end that one early.
			 */
			if (!redactor->tail || strlen(shape->marks) > strlen(redactor->tail))
				redactor->tail = shape->marks;
			break;
		}
	}
	return true;
}

static void pass(struct redactor *redactor, char c, struct buf *out)
{
	if (!redactor->covered && redactor->tail && !continues(c, redactor->tail))
		redactor->tail = NULL;

	bool hide = redactor->covered || redactor->tail;

	if (!hide)
		buf_add_char(out, c);
	else if (!redactor->hiding)
		buf_add_str(out, REDACTED);
	redactor->covered -= redactor->covered > 0;
	redactor->hiding = hide;
	redactor->last = c;
}

void redactor_feed(struct redactor *redactor, const char *bytes, size_t len, bool end,
		   struct buf *out)
{
	autoclear(buf) text = redactor->held;
	size_t at = 0;

	strv_each(secret, redactor->secrets)
		redactor->starts[(unsigned char)*secret] = true;
	array_each(shape, shapes, ARRAY_LEN(shapes))
		redactor->starts[(unsigned char)*shape->prefix] = true;

	buf_add(&text, bytes, len);
	while (at < text.len && (!redactor->starts[(unsigned char)text.data[at]] ||
				 decide(redactor, text.data + at, text.len - at, end)))
		pass(redactor, text.data[at++], out);
	redactor->held = (struct buf){ 0 };
	buf_add(&redactor->held, buf_str(&text) + at, text.len - at);
}

void redactor_clear(struct redactor *redactor)
{
	buf_clear(&redactor->held);
}
