/* Asking OSV, in batches and in the background. What it says is kept for every project. */
#pragma once

#include "lib/checks/answers.h"
#include "lib/checks/package.h"
#include "lib/gateway/gateway.h"

/* @progress is called, from the loop, whenever questions may have been answered. */
struct osv *osv_new(struct gateway *gateway, void (*progress)(void *context), void *context);

/* Ask about @package, which must outlive the client, unless it is private or has an answer. */
void osv_ask(struct osv *osv, const struct package *package);

/* Whether an answer about @package, or about any package, is still on its way. */
bool osv_pending(const struct osv *osv, const struct package *package);
bool osv_busy(const struct osv *osv);

/* As osv_pending(), for one who will wait. The supervisor is told if that takes long. */
bool osv_await(struct osv *osv, const struct package *package);

struct answers *osv_answers(struct osv *osv);

/* All that is known of the packages that were asked about, as answers_parse() reads it. */
const struct buf *osv_learned(struct osv *osv);

/* Why the last question that failed did, or NULL. */
const char *osv_trouble(const struct osv *osv);
