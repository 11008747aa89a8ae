/* The text of one setting: its variables, and the login in its URL. The caller frees each result.
 */
#pragma once

#include "shims/config/formats.h"

/* What stands for a secret inside. It reads as a token, and as "nvx:withheld" in base64. */
#define PLACEHOLDER "bnZ4OndpdGhoZWxk"

/*
 * @text with its variables replaced as @format does it. "${NAME?}", "${NAME-x}" and "${NAME:-x}"
 * have a fallback. One that is unset and has none stays as written, and is added to @unset, if
 * given.
 */
char *value_expand(const char *text, const struct config_format *format, struct strv *unset);

/* Add the names of the variables in @text to @names, and say whether it holds anything else. */
bool value_variables(const char *text, const struct config_format *format, struct strv *names);

/* What stands before the "@" of the first URL in @text, or NULL. */
char *value_userinfo(const char *text);

/* @text with none of that in any of its URLs. */
char *value_without_userinfo(const char *text);

char *value_base64(const char *text);

/* NULL when @text is not base64. */
char *value_unbase64(const char *text);
