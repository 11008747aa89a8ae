#include "lib/gateway/inspect/osv.h"

#include "lib/base/clock.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/checks/judge.h"
#include "lib/gateway/document.h"

#define BATCH_MAX 1000 /* OSV's own limit. */
#define BATCHES_AT_ONCE 6
#define RECORDS_AT_ONCE 32
#define GATHER_MS 10 /* How long a question waits for others to share its request. */
#define REST_MS                                                                                    \
	60000 /* How long OSV is left alone after it failed, so that nobody waits twice.           \
	       */

struct question {
	char *key;
	const struct package *package;
	bool open;
	struct strv ids; /* From the pages so far. */
	char *page_token;
};

/* An advisory whose record is being fetched. */
struct record {
	char *id;
	char *modified;
	bool open;
	int64_t deadline;
	struct osv *osv;
};

struct batch {
	struct osv *osv;
	struct question *questions[BATCH_MAX];
	size_t count;
	int64_t deadline; /* For all of its pages. */
	bool retried;
};

/* Things that wait their turn. */
struct queue {
	void **items;
	size_t len;
	size_t next;
	size_t requests; /* Under way. */
};

struct osv {
	struct gateway *gateway;
	const struct check_rules *rules;
	void (*progress)(void *context);
	void *context;
	struct answers answers;
	struct buf learned;
	struct table questions;
	struct table records;
	struct queue to_ask;
	struct queue to_fetch;
	struct event *timer;
	char *trouble;
	int64_t resting_until;
};

static void send_batch(struct batch *batch);
static void pump(struct osv *osv);

static bool resting(const struct osv *osv)
{
	return clock_ms() < osv->resting_until;
}

static void note_trouble(struct osv *osv, const struct document *document, int64_t deadline)
{
	free(osv->trouble);
	if (document->status == 200)
		osv->trouble = xstrdup("OSV's answer was garbled");
	else if (document->status)
		osv->trouble = xasprintf("OSV answered with status %d", document->status);
	else if (clock_ms() + GATHER_MS >= deadline)
		osv->trouble =
			xasprintf("OSV gave no answer in %u s", osv->rules->osv_wait_ms / 1000);
	else
		osv->trouble = xasprintf("cannot reach OSV (%s)", document->error);
}

static void learn(struct osv *osv, const struct buf *lines)
{
	if (!lines->len)
		return;
	answers_parse(&osv->answers, lines->data, time(NULL));
	answers_store(lines, osv->rules);
	buf_add(&osv->learned, lines->data, lines->len);
}

static bool request(struct osv *osv, const char *path, const char *json, int64_t deadline,
		    document_done *done, void *context)
{
	const char *base = osv->rules->osv_url;
	autofree char *text = xasprintf("%s%s%s", base, str_ends(base, "/") ? "" : "/", path);
	autoclear(url) url = { 0 };
	int64_t left = deadline - clock_ms();

	if (left <= 0 || url_parse(&url, text, NULL) < 0)
		return false;
	document_query(osv->gateway, &url, json, (int)left, done, context);
	return true;
}

static cJSON *reply_json(const struct document *document)
{
	return document->status == 200
		       ? json_parse(buf_str(&document->body), document->body.len, NULL)
		       : NULL;
}

static void record_done(void *context, struct document *document)
{
	struct record *record = context;
	struct osv *osv = record->osv;
	autojson cJSON *json = reply_json(document);
	autoclear(buf) lines = { 0 };

	if (json_string(json, "id")) {
		struct advisory advisory = { .id = record->id };

		advisory_read(&advisory, json, record->modified);
		answers_format_advisory(&lines, &advisory);
		advisory_release(&advisory);
		learn(osv, &lines);
	} else {
		note_trouble(osv, document, record->deadline);
		if (!document->status)
			osv->resting_until = clock_ms() + REST_MS;
	}
	record->open = false;
	osv->to_fetch.requests--;
	pump(osv);
}

/* A batch gives only ids. Whether one is malware, withdrawn or severe is in its record. */
static void want_record(struct osv *osv, const char *id, const char *modified)
{
	const struct advisory *known = answers_advisory(&osv->answers, id);
	struct record *record = table_get(&osv->records, id, sizeof(*record));

	if (record->open || (modified && str_eq(known->modified, modified)))
		return;
	free(record->modified);
	record->modified = xstrdup(modified);
	record->open = true;
	record->deadline = clock_ms() + osv->rules->osv_wait_ms;
	record->osv = osv;
	*array_push(osv->to_fetch.items, osv->to_fetch.len) = record;
}

/* Anything but one well-formed result for each question must not pass for "clean". */
static bool results_valid(const cJSON *results, size_t count)
{
	const cJSON *result, *vuln;

	if (!cJSON_IsArray(results) || (size_t)cJSON_GetArraySize(results) != count)
		return false;
	cJSON_ArrayForEach(result, results) {
		const cJSON *vulns = json_get(result, "vulns");

		if (!cJSON_IsObject(result) ||
		    (vulns && !cJSON_IsArray(vulns) && !cJSON_IsNull(vulns)))
			return false;
		cJSON_ArrayForEach(vuln, vulns)
			if (!advisory_id_valid(json_string(vuln, "id")))
				return false;
	}
	return true;
}

/* Leaves in @batch the questions that have another page. */
static void take_results(struct batch *batch, const cJSON *results)
{
	autoclear(buf) lines = { 0 };
	struct question **next = batch->questions;
	const cJSON *result, *vuln;

	batch->count = 0;
	cJSON_ArrayForEach(result, results) {
		struct question *question = *next++;
		const char *token = json_string(result, "next_page_token");

		cJSON_ArrayForEach(vuln, json_get(result, "vulns")) {
			strv_add(&question->ids, json_string(vuln, "id"));
			want_record(batch->osv, json_string(vuln, "id"),
				    json_string(vuln, "modified"));
		}
		free(take_ptr(&question->page_token));
		if (token && *token) {
			question->page_token = xstrdup(token);
			batch->questions[batch->count++] = question;
		} else {
			answers_format(&lines, question->key, time(NULL), &question->ids);
			question->open = false;
		}
	}
	learn(batch->osv, &lines);
}

/* What the pages so far have shown still counts, as an answer that is too old to be whole. */
static void end_batch(struct batch *batch)
{
	struct osv *osv = batch->osv;
	autoclear(buf) lines = { 0 };

	array_each(question, batch->questions, batch->count) {
		(*question)->open = false;
		if ((*question)->ids.len)
			answers_format(&lines, (*question)->key, 0, &(*question)->ids);
	}
	learn(osv, &lines);
	if (batch->count && !resting(osv))
		osv->resting_until = clock_ms() + REST_MS;
	osv->to_ask.requests--;
	free(batch);
}

static void batch_done(void *context, struct document *document)
{
	struct batch *batch = context;
	struct osv *osv = batch->osv;
	autojson cJSON *json = reply_json(document);
	const cJSON *results = json_get(json, "results");
	bool valid = results_valid(results, batch->count);

	if (valid)
		take_results(batch, results);
	else
		note_trouble(osv, document, batch->deadline);
	if (!batch->count || (!valid && batch->retried)) {
		end_batch(batch);
	} else {
		batch->retried |= !valid;
		send_batch(batch);
	}
	pump(osv);
}

static void send_batch(struct batch *batch)
{
	struct osv *osv = batch->osv;
	autojson cJSON *json = cJSON_CreateObject();
	cJSON *queries = cJSON_AddArrayToObject(json, "queries");

	array_each(question, batch->questions, batch->count) {
		const struct package *package = (*question)->package;
		cJSON *query = json_push_object(queries);
		cJSON *about = cJSON_AddObjectToObject(query, "package");

		cJSON_AddStringToObject(about, "name", package->name);
		cJSON_AddStringToObject(about, "ecosystem", ecosystem_names[package->ecosystem]);
		cJSON_AddStringToObject(query, "version", package->version);
		if ((*question)->page_token)
			cJSON_AddStringToObject(query, "page_token", (*question)->page_token);
	}

	autofree char *text = cJSON_PrintUnformatted(json);

	if (resting(osv) ||
	    !request(osv, "v1/querybatch", text, batch->deadline, batch_done, batch))
		end_batch(batch);
}

/* Start what there is room for, and tell the owner. */
static void pump(struct osv *osv)
{
	struct queue *asks = &osv->to_ask, *fetches = &osv->to_fetch;

	while (asks->next < asks->len && asks->requests < BATCHES_AT_ONCE) {
		struct batch *batch = xcalloc(1, sizeof(*batch));

		batch->osv = osv;
		batch->deadline = clock_ms() + osv->rules->osv_wait_ms;
		while (asks->next < asks->len && batch->count < BATCH_MAX)
			batch->questions[batch->count++] = asks->items[asks->next++];
		asks->requests++;
		send_batch(batch);
	}
	while (fetches->next < fetches->len && fetches->requests < RECORDS_AT_ONCE) {
		struct record *record = fetches->items[fetches->next++];
		autofree char *path = xasprintf("v1/vulns/%s", record->id);

		record->open = request(osv, path, NULL, record->deadline, record_done, record);
		fetches->requests += record->open;
	}
	osv->progress(osv->context);
}

static void on_timer(evutil_socket_t fd, short what, void *context)
{
	(void)fd;
	(void)what;
	pump(context);
}

static void schedule(struct osv *osv, int ms)
{
	if (!evtimer_pending(osv->timer, NULL))
		evtimer_add(osv->timer, &(struct timeval){ .tv_usec = ms * 1000 });
}

struct osv *osv_new(struct gateway *gateway, void (*progress)(void *context), void *context)
{
	struct osv *osv = xcalloc(1, sizeof(*osv));

	osv->gateway = gateway;
	osv->rules = &gateway->spec.checks;
	osv->progress = progress;
	osv->context = context;
	osv->timer = evtimer_new(gateway->base, on_timer, osv);
	osv->trouble = xstrdup(osv->rules->osv_url ? osv->rules->osv_trouble : "no OSV is set");
	if (osv->trouble)
		osv->resting_until = osv->rules->osv_url ? clock_ms() + REST_MS : INT64_MAX;
	answers_load(&osv->answers, osv->rules);
	schedule(osv, 0);
	return osv;
}

void osv_ask(struct osv *osv, const struct package *package)
{
	if (resting(osv) || judge_private(osv->rules, package) ||
	    answers_complete(&osv->answers, package->key) || osv_pending(osv, package))
		return;

	struct question *question = table_get(&osv->questions, package->key, sizeof(*question));

	question->package = package;
	question->open = true;
	strv_clear(&question->ids);
	free(take_ptr(&question->page_token));
	*array_push(osv->to_ask.items, osv->to_ask.len) = question;
	schedule(osv, GATHER_MS);
}

bool osv_pending(const struct osv *osv, const struct package *package)
{
	const struct question *question = table_find(&osv->questions, package->key);

	if (!question || question->open)
		return question != NULL;
	strv_each(id, &question->ids)
		if (((const struct record *)table_find(&osv->records, id))->open)
			return true;
	return false;
}

bool osv_busy(const struct osv *osv)
{
	return osv->to_ask.next < osv->to_ask.len || osv->to_ask.requests || osv->to_fetch.requests;
}

const struct answers *osv_answers(const struct osv *osv)
{
	return &osv->answers;
}

const struct buf *osv_learned(const struct osv *osv)
{
	return &osv->learned;
}

const char *osv_trouble(const struct osv *osv)
{
	return osv->trouble;
}
