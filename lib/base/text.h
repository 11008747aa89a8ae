/* Text from users and packages, made safe to show. The caller frees each "char *" result. */
#pragma once

#include "lib/base/buf.h"

/* Read the UTF-8 character at @text, and return its length; 0 for bytes that are not one. */
size_t text_decode(const char *text, uint32_t *character);

/* The length of the printable UTF-8 character at @text, or 0: a control, bidi mark or bad byte. */
size_t text_printable(const char *text);

/* @text with each byte that is not printable written as \xNN. */
char *text_escape(const char *text);

/* @word as a POSIX shell reads it back, quoted only where it must be. */
char *text_quote(const char *word);

/* The NULL-terminated @words as one shell command. */
char *text_command(const char *const *words);

/* "812 B", "3.4 MiB". */
char *text_size(uint64_t bytes);

/*
 * Make a file as editors save it plain, in place: no byte order mark, UTF-16 as UTF-8, and
 * "\n" for each "\r\n" or "\r". False when it then holds a NUL and so is not text.
 */
bool text_normalize(struct buf *text);
