/* The way of one command, from its words to its end. */
#pragma once

#include "launcher/plan.h"

/* Ends this process as the command ends. Returns only to say, with -1, that it could not run. */
int launch(const struct plan_request *request, struct error *err);
