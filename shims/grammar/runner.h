/* The commands that fetch a package and run it: npx, dlx, bunx, create. */
#pragma once

#include "shims/grammar/parser.h"

/*
 * Decide on a runner, and read its flags and its program. The cmdline gets a tool only if each
 * flag names the package (@package_flag) or is one of the word list @harmless.
 */
void runner_read_as(struct parser *parser, const char *harmless, const char *package_flag,
		    size_t (*read_name)(const char *spec));

/* The same, for a runner that reads them as npx does. */
void runner_read(struct parser *parser, const char *harmless);

/* Decide on "create NAME", whose package is create-NAME. */
void runner_read_initializer(struct parser *parser);

/* Add the values of the option @name to the cmdline's packages. */
void runner_add_packages(struct cmdline *cmdline, const char *name);

/* The length of NAME in a registry's "NAME[@VERSION]"; 0 for an alias, URL, path or git spec. */
size_t runner_npm_name(const char *spec);

/* The same for a Python requirement. */
size_t runner_pypi_name(const char *spec);
