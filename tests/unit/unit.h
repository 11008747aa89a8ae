/* cmocka, with the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

/* Compare the allocated string @got, which is freed, with @want. Either may be NULL. */
#define assert_made(got, want)                                                                     \
	do {                                                                                       \
		char *got_ = (got);                                                                \
		const char *want_ = (want);                                                        \
                                                                                                   \
		assert_string_equal(got_ ? got_ : "(null)", want_ ? want_ : "(null)");             \
		free(got_);                                                                        \
	} while (0)
