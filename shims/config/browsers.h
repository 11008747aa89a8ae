/*
 * The browsers that test tools download. Each project keeps its own, at one path inside and
 * outside, beside links to those that the user already has.
 */
#pragma once

#include "shims/config.h"

void browsers_plan(const struct job *job, struct sandbox_plan *sandbox);

/* Link the user's own browsers in, and drop what an earlier checkout downloaded. */
void browsers_prepare(const struct config_run *run);

/* Put back each link that was replaced, and note which of the folders now hold a download. */
void browsers_finish(const struct config_run *run);

/* Point each tool that has one at the project's folder. */
void browsers_direct(const struct job *job, struct strv *env);

/* Whether the variable @name names a folder of browsers. */
bool browsers_is_variable(const char *name);
