/* Becoming the real tool. */
#pragma once

#include "lib/base/error.h"

/*
 * Replace this process with @program. Returns -1 if it cannot be executed, or if it is a wrapper
 * that keeps leading back to nvx. @root is the project, or NULL.
 */
int exec_program(const char *program, const char *const *argv, const char *root, struct error *err);
