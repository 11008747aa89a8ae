/* Tools' default registries. None is written into nvx: each is learned from its tool, once. */
#pragma once

#include "launcher/plan.h"

/* Give @plan's gateway the defaults of its ecosystem, and say whether this tool's is yet to come.
 */
MUST_CHECK int defaults_recall(struct plan *plan, struct error *err);

/*
 * In a child process, ask @plan's tool for a package in an empty sandbox that dials nothing, and
 * remember which registry it turns to. Returns a pipe that ends when that is done, after the
 * cause of any failure; the caller waits for *@child. @authority and @certificate are the gateway's
 * CA.
 */
MUST_CHECK int defaults_learn(const struct plan *plan, int authority, const char *certificate,
			      pid_t *child, struct error *err);
