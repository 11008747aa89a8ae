/*
 * A contained run is a list of stages, in phases. All stages plan, and the finished plan is
 * checked. Then they prepare and start in the same order, and finish in reverse.
 */
#pragma once

#include "launcher/stage.h"

enum phase {
	PHASE_ADMIT, /* What must hold before anything is made for the command. */
	PHASE_SHOW, /* What the command gets: programs, variables and folders. */
	PHASE_PROTECT, /* What is taken out of that again. It must see all that is shown. */
	PHASE_CHECK, /* What packages are judged by. */
	PHASE_CONNECT, /* The way out, for the registries and checks above. */
	PHASE_REPORT, /* What the user is told of the finished plan. */
};

/* A list of these ends with a NULL stage. */
struct stage_row {
	enum phase phase;
	const char *name;
	const struct stage *stage;
	const struct stage *needs[4]; /* Those whose part of the plan it reads. */
};

#define STAGE(phase, name, ...)                                                                    \
	{                                                                                          \
		phase, #name, &name##_stage,                                                       \
		{                                                                                  \
			__VA_ARGS__                                                                \
		}                                                                                  \
	}

/* For every command but `nvx verify`. */
extern const struct stage_row contained_stages[];

/* Have @stages plan, and check the result. Fails if one stands before something that it needs. */
MUST_CHECK int phases_plan(struct plan *plan, const struct stage_row *stages, struct error *err);

/*
 * Take @plan through the other steps of the same @stages, with @stdio as in struct sandbox_options,
 * and record it. Returns its wait status, or -1. The notices stay in the job, to be printed.
 */
MUST_CHECK int phases_run(struct plan *plan, const struct stage_row *stages, const int *stdio,
			  struct error *err);
