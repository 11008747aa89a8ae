/* Whether a place outside the project may be handed to contained code. */
#pragma once

#include "launcher/plan.h"
#include "shims/outputs.h"

/* Why something new at the absolute @real would run by itself, or NULL. Static. */
const char *place_hazard(const struct job *job, const char *real);

/* Whether @real has a hidden name on its way that is not known to hold only data. */
bool place_is_hidden(const struct job *job, const char *real);

/* Whether a grant to write covers @real, which need not exist. */
bool place_is_granted(const struct job *job, const char *real);

/* Add the places that earlier runs with this job's cache were handed. */
void place_list_handed(const struct job *job, struct strv *places);

/* Note in the job's open @slot that it was handed @real. */
void place_note_handed(const struct job *job, int slot, const char *real);

/*
 * @path with every link followed, dangling ones too. *@planted becomes the first of them that
 * contained code may have made. The caller frees both.
 */
char *place_resolve(const struct job *job, const char *path, char **planted);
