/* For the files that define an ecosystem. */
#pragma once

#include "lib/ecosystems/ecosystem.h"
#include "lib/ecosystems/protocol.h"

#pragma GCC diagnostic error "-Woverride-init"

/* clang-format off */
#define COUNT_COMMAS(...) TWENTY_FIRST(__VA_ARGS__, \
	19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 0)
#define TWENTY_FIRST(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, count, ...) count
/* clang-format on */

/* Define @symbol by an initializer that must give each member once, with a comma after each. */
#define DEFINE_COMPLETE(type, symbol, ...)                                                         \
	_Static_assert(COUNT_COMMAS(__VA_ARGS__) == sizeof(type) / sizeof(void *),                 \
		       #symbol " must give every member");                                         \
	const type symbol = __VA_ARGS__

/* Make the text of @file the string @symbol. */
#define EMBED(symbol, file)                                                                        \
	extern const char symbol[];                                                                \
	__asm__(".pushsection .rodata." #symbol ",\"a\"\n" #symbol ":\n.incbin \"" file            \
		"\"\n.byte 0\n.popsection")

extern const struct ecosystem_row npm_ecosystem, pypi_ecosystem;
extern const struct protocol npm_protocol, pypi_protocol;
