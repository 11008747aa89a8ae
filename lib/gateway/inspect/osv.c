#include "lib/gateway/inspect/osv.h"

#include "lib/base/clock.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/checks/judge.h"
#include "lib/gateway/inspect/osv_request.h"

/* OSV takes 1,000, but is slower the more it gets, and a download waits for all of its batch. */
#define BATCH_MAX 100
#define BATCHES_AT_ONCE 32
#define RECORDS_AT_ONCE 32
#define PAGES_MAX 64
#define GATHER_MS 10 /* How long a question waits for others to share its request. */
#define SLOW_SECONDS 2
#define REST_MS 300000 /* After a costly failure. */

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
	struct osv *osv;
};

struct batch {
	struct osv *osv;
	struct question *questions[BATCH_MAX];
	size_t count;
	unsigned pages;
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
	struct event *slow; /* Runs from when somebody waits until nothing is under way. */
	char *trouble;
	int64_t resting_until;
};

static void send_batch(struct batch *batch);
static void pump(struct osv *osv);

static bool resting(const struct osv *osv)
{
	return clock_ms() < osv->resting_until;
}

static void note_trouble(struct osv *osv, const char *trouble, int64_t took_ms)
{
	free(osv->trouble);
	osv->trouble = xstrdup(trouble);
	if (check_rules_costly(osv->rules, took_ms))
		osv->resting_until = clock_ms() + REST_MS;
}

static void learn(struct osv *osv, const struct buf *lines)
{
	if (!lines->len)
		return;
	answers_parse(&osv->answers, lines->data, time(NULL));
	answers_store(lines, osv->rules);
}

static bool is_record(void *context, const cJSON *json)
{
	(void)context;
	return json_string(json, "id") != NULL;
}

static void record_done(void *context, const struct osv_reply *reply)
{
	struct record *record = context;
	struct osv *osv = record->osv;
	autoclear(buf) lines = { 0 };

	if (reply->json) {
		struct advisory advisory = { .id = record->id };

		advisory_read(&advisory, reply->json, record->modified);
		answers_format_advisory(&lines, &advisory);
		advisory_release(&advisory);
		learn(osv, &lines);
	} else {
		note_trouble(osv, reply->trouble, reply->took_ms);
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
	record->osv = osv;
	*array_push(osv->to_fetch.items, osv->to_fetch.len) = record;
}

/* Anything but one well-formed result for each question must not pass for "clean". */
static bool is_batch_answer(void *context, const cJSON *json)
{
	const struct batch *batch = context;
	const cJSON *results = json_get(json, "results"), *result, *vuln;

	if (!cJSON_IsArray(results) || (size_t)cJSON_GetArraySize(results) != batch->count)
		return false;
	cJSON_ArrayForEach(result, results) {
		const cJSON *vulns = json_get(result, "vulns");
		const cJSON *token = json_get(result, "next_page_token");

		if (!cJSON_IsObject(result) ||
		    (vulns && !cJSON_IsArray(vulns) && !cJSON_IsNull(vulns)) ||
		    (token && !cJSON_IsString(token) && !cJSON_IsNull(token)))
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
		const struct answer *old = answers_find(&osv->answers, (*question)->key);
		autoclear(strv) ids = { 0 };

		(*question)->open = false;
		if (!(*question)->ids.len)
			continue;
		strv_add_all(&ids, old ? strv_words(&old->ids) : NULL);
		strv_each(id, &(*question)->ids)
			strv_add_new(&ids, id);
		answers_format(&lines, (*question)->key, 0, &ids);
	}
	learn(osv, &lines);
	osv->to_ask.requests--;
	free(batch);
}

static void batch_done(void *context, const struct osv_reply *reply)
{
	struct batch *batch = context;
	struct osv *osv = batch->osv;

	if (reply->json)
		take_results(batch, json_get(reply->json, "results"));
	else
		note_trouble(osv, reply->trouble, reply->took_ms);
	if (batch->count && ++batch->pages == PAGES_MAX)
		note_trouble(osv, "OSV's answer had no last page", REST_MS);
	if (batch->count && reply->json)
		send_batch(batch);
	else
		end_batch(batch);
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
		cJSON_AddStringToObject(about, "ecosystem",
					ecosystem_row(package->ecosystem)->name);
		cJSON_AddStringToObject(query, "version", package->version);
		if ((*question)->page_token)
			cJSON_AddStringToObject(query, "page_token", (*question)->page_token);
	}

	autofree char *text = cJSON_PrintUnformatted(json);

	if (resting(osv))
		end_batch(batch);
	else
		osv_request(osv->gateway, "v1/querybatch", text, is_batch_answer, batch_done,
			    batch);
}

/* Start what there is room for, and tell the owner. */
static void pump(struct osv *osv)
{
	struct queue *asks = &osv->to_ask, *fetches = &osv->to_fetch;

	while (asks->next < asks->len && asks->requests < BATCHES_AT_ONCE) {
		struct batch *batch = xcalloc(1, sizeof(*batch));

		batch->osv = osv;
		while (asks->next < asks->len && batch->count < BATCH_MAX)
			batch->questions[batch->count++] = asks->items[asks->next++];
		asks->requests++;
		send_batch(batch);
	}
	while (fetches->next < fetches->len && fetches->requests < RECORDS_AT_ONCE) {
		struct record *record = fetches->items[fetches->next++];
		autofree char *path = xasprintf("v1/vulns/%s", record->id);

		record->open = !resting(osv);
		fetches->requests += record->open;
		if (record->open)
			osv_request(osv->gateway, path, NULL, is_record, record_done, record);
	}
	if (!osv_busy(osv))
		evtimer_del(osv->slow);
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

static void on_slow(evutil_socket_t fd, short what, void *context)
{
	(void)fd;
	(void)what;
	gateway_tell(context, &(struct message){ .type = MESSAGE_OSV_SLOW });
}

static void time_wait(struct osv *osv)
{
	if (!evtimer_pending(osv->slow, NULL))
		evtimer_add(osv->slow, &(struct timeval){ .tv_sec = SLOW_SECONDS });
}

struct osv *osv_new(struct gateway *gateway, void (*progress)(void *context), void *context)
{
	struct osv *osv = xcalloc(1, sizeof(*osv));

	osv->gateway = gateway;
	osv->rules = &gateway->spec.checks;
	osv->progress = progress;
	osv->context = context;
	osv->timer = evtimer_new(gateway->base, on_timer, osv);
	osv->slow = evtimer_new(gateway->base, on_slow, gateway);
	osv->trouble = xstrdup(osv->rules->osv_url ? osv->rules->osv_trouble : "no OSV is set");
	if (!osv->rules->osv_url ||
	    (osv->rules->osv_rests && gateway->spec.network < NETWORK_PROXY))
		osv->resting_until = INT64_MAX;
	else if (osv->rules->osv_rests)
		osv->resting_until = clock_ms() + REST_MS;
	answers_load(&osv->answers, osv->rules);
	schedule(osv, 0);
	if (osv->rules->questions)
		time_wait(osv);
	return osv;
}

void osv_ask(struct osv *osv, const struct package *package)
{
	if (judge_private(osv->rules, package) || !answers_due(&osv->answers, package->key) ||
	    resting(osv) || osv_pending(osv, package))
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

bool osv_await(struct osv *osv, const struct package *package)
{
	bool pending = osv_pending(osv, package);

	if (pending)
		time_wait(osv);
	return pending;
}

bool osv_busy(const struct osv *osv)
{
	return osv->to_ask.next < osv->to_ask.len || osv->to_ask.requests || osv->to_fetch.requests;
}

struct answers *osv_answers(struct osv *osv)
{
	return &osv->answers;
}

const struct buf *osv_learned(struct osv *osv)
{
	buf_clear(&osv->learned);
	answers_format_all(&osv->learned, &osv->answers);
	return &osv->learned;
}

const char *osv_trouble(const struct osv *osv)
{
	return osv->trouble;
}
