/* Semantic versions, as npm's registry uses them. Pure. */
#pragma once

#include "lib/base/defs.h"

struct version {
	uint64_t number[3];
	const char *prerelease; /* Into the parsed text, after its "-"; "" for a release. */
};

/* Read all of "1.2.3[-PRERELEASE][+BUILD]". */
bool version_parse(struct version *version, const char *text);

/* Whether @text, which may be NULL, is one. */
bool version_valid(const char *text);

/* As strcmp(). The build does not count. */
int version_compare(const struct version *a, const struct version *b);

/* Whether both are releases, or prereleases under one label ("beta" in "2.0.0-beta.4"). */
bool version_same_channel(const struct version *a, const struct version *b);

/*
 * Whether @range admits @version, for the ranges that are a version, or the start of one, after
 * any of "=", "^", "~" and ">=", and for those joined by "||". Returns 1 or 0, or -1 for any
 * other range.
 */
int version_admitted(const struct version *version, const char *range);
