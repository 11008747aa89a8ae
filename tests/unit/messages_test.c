/* What passes between a gateway and its supervisor is whole and permitted, or does not pass. */
#include "lib/gateway_api/messages.h"

#include <signal.h>
#include <sys/wait.h>

#include "lib/base/process.h"
#include "lib/base/str.h"
#include "tests/unit/unit.h"

enum { OUT_OF_MEMORY = EXIT_FAILURE, WHOLE, LACKING, NOT_REACHED };

static long countdown; /* The allocation that brings it to 0 fails. */

/* nvx's own allocator calls this one in place of the C library's. */
void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
	return --countdown ? realloc(ptr, nmemb * size) : NULL;
}

static void *may_fail(size_t size)
{
	return reallocarray(NULL, size, 1);
}

static bool accepts(enum message_direction direction, const char *text, bool has_fd)
{
	autoclear(message) message = { 0 };

	return message_decode(&message, direction, text, strlen(text), has_fd);
}

static void a_message_needs_its_direction_and_exactly_its_fields(void **state)
{
	const char *good = "{\"type\":\"learn\",\"host\":\"a:1\",\"depth\":3}";

	(void)state;
	assert_true(accepts(TO_SUPERVISOR, good, false));
	assert_false(accepts(TO_GATEWAY, good, false));
	assert_false(accepts(TO_SUPERVISOR, good, true));
	assert_true(accepts(TO_GATEWAY, "{\"type\":\"socket\"}", true));
	for (const char *const *bad =
		     WORDS("{\"type\":\"learn\",\"host\":\"a:1\"}",
			   "{\"type\":\"learn\",\"host\":\"a:1\",\"depth\":4}",
			   "{\"type\":\"learn\",\"host\":\"a:1\",\"depth\":-1}",
			   "{\"type\":\"learn\",\"host\":1,\"depth\":3}",
			   "{\"type\":\"end\",\"text\":\"\"}", "{\"type\":\"end\",\"other\":1}",
			   "{\"type\":\"other\"}", "[]", "{");
	     *bad; bad++)
		assert_false(accepts(TO_SUPERVISOR, *bad, false));
}

static int status_of_sending(const struct message *message)
{
	pid_t child = process_fork(NULL, NULL);

	if (child == 0)
		_exit(signal(SIGABRT, SIG_DFL) == SIG_ERR ||
		      !message_encode(message, TO_SUPERVISOR, false));
	return process_wait(child);
}

static void a_sender_is_held_to_the_same_table(void **state)
{
	(void)state;
	assert_int_equal(status_of_sending(&(struct message){ MESSAGE_OPEN, .host = "a:1" }), 0);
	assert_int_equal(
		WTERMSIG(status_of_sending(&(struct message){ MESSAGE_OPEN, .number = 1 })),
		SIGABRT);
	assert_int_equal(
		WTERMSIG(status_of_sending(&(struct message){ MESSAGE_OPENED, .host = "a:1" })),
		SIGABRT);
}

/* Each of these sends something, reads it as the other end would, and prints what arrived. */
static char *pass_spec(void)
{
	autoclear(gateway_spec) spec = { NETWORK_PROXY, ECOSYSTEM_NPM, .checks.min_age_hours = 24 };
	autoclear(gateway_spec) arrived = { 0 };

	strv_add(&spec.checks.blocked, "evil");
	gateway_spec_registry(&spec, ECOSYSTEM_NPM, "https://a.test/", "@a", false);
	gateway_spec_credential(&spec, "https://a.test/", "Bearer a");

	autojson cJSON *sent = gateway_spec_encode(&spec);
	autofree char *text = cJSON_PrintUnformatted(sent);
	autojson cJSON *json = text ? json_parse(text, strlen(text), NULL) : NULL;

	gateway_spec_decode(&arrived, json);

	autojson cJSON *again = json ? gateway_spec_encode(&arrived) : NULL;

	return cJSON_PrintUnformatted(again);
}

static char *pass_message(void)
{
	const struct message sent = { MESSAGE_NOTICE, .event = "a", .text = "b", .fix = "c",
				      .urgent = 1 };
	autofree char *text = message_encode(&sent, TO_SUPERVISOR, false);
	autoclear(message) arrived = { 0 };

	return message_decode(&arrived, TO_SUPERVISOR, text, strlen(text), false)
		       ? message_encode(&arrived, TO_SUPERVISOR, false)
		       : NULL;
}

/* Fail each allocation of @pass in turn, and return how many gave @outcome. */
static long count_outcomes(char *(*pass)(void), cJSON_Hooks *hooks, int outcome, long *tried)
{
	autofree char *whole = pass();
	long count = 0;

	for (*tried = 0;; ++*tried) {
		pid_t child = process_fork(&(struct process){ PROCESS_FDS(PROCESS_FD_NULL) }, NULL);

		if (child == 0) {
			if (hooks)
				cJSON_InitHooks(hooks);
			countdown = *tried + 1;
			const char *got = pass();

			_exit(countdown > 0		   ? NOT_REACHED
			      : !got || str_eq(got, whole) ? WHOLE
							   : LACKING);
		}
		int status = WEXITSTATUS(process_wait(child));

		if (status == NOT_REACHED)
			return count;
		count += status == outcome;
	}
}

static void each_failed_allocation_ends_the_process(void **state)
{
	long tried, exits;

	(void)state;
	exits = count_outcomes(pass_spec, NULL, OUT_OF_MEMORY, &tried);
	assert_int_equal(exits, tried);
	assert_true(tried > 100);
	exits = count_outcomes(pass_message, NULL, OUT_OF_MEMORY, &tried);
	assert_int_equal(exits, tried);
	assert_true(tried > 30);

	/* Control: with an allocator that only fails, a spec arrives that lacks something. */
	assert_true(count_outcomes(pass_spec, &(cJSON_Hooks){ may_fail, free }, LACKING, &tried) >
		    0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_message_needs_its_direction_and_exactly_its_fields),
		cmocka_unit_test(a_sender_is_held_to_the_same_table),
		cmocka_unit_test(each_failed_allocation_ends_the_process),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
