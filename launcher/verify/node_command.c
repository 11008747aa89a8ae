#include "launcher/verify/node_command.h"

#include "launcher/verify/split.h"
#include "lib/base/buf.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/text.h"

enum flag_kind { FLAG_UNKNOWN, FLAG_RUNNER, FLAG_WIDENS, FLAG_PRELOADS, FLAG_HARMLESS, FLAG_CODE };

static const struct {
	const char *code;
	const char *cause;
} flag_refusals[] = {
	[FLAG_UNKNOWN] = { "REFUSED_UNKNOWN_FLAG", "is not known to leave the run sealed" },
	[FLAG_RUNNER] = { "REFUSED_UNSANDBOXED_RUNNER",
			  "starts other processes; run each file by itself (node:test works in one)" },
	[FLAG_WIDENS] = { "REFUSED_PERMISSION_FLAG", "would change what the run is permitted" },
	[FLAG_PRELOADS] = { "REFUSED_PRELOAD_FLAG",
			    "would load something before the script; load it from the script" },
};

/* The first match stands. Node gains flags faster than we release, so the rest are refused. */
static const struct flag {
	enum flag_kind kind;
	bool takes_value;
	const char *const *patterns;
} node_flags[] = {
	{ FLAG_CODE, true, WORDS("-e", "--eval", "-p", "--print", "-pe") },
	{ FLAG_HARMLESS, true,
	  WORDS("-C", "--conditions", "--disable-proto", "--disable-warning", "--input-type",
		"--max-old-space-size", "--max-semi-space-size", "--stack-size",
		"--stack-trace-limit", "--unhandled-rejections") },
	{ FLAG_HARMLESS, false,
	  WORDS("--disallow-code-generation-from-strings", "--enable-source-maps",
		"--experimental-detect-module", "--experimental-require-module",
		"--experimental-strip-types", "--experimental-transform-types",
		"--experimental-vm-modules", "--expose-gc", "--no-addons", "--no-deprecation",
		"--no-warnings", "--pending-deprecation", "--throw-deprecation",
		"--trace-deprecation", "--trace-exit", "--trace-uncaught", "--trace-warnings",
		"--use-strict") },
	{ FLAG_RUNNER, true,
	  WORDS("--run", "--test-concurrency", "--test-*-pattern", "--test-reporter*",
		"--test-timeout", "--watch-path") },
	{ FLAG_RUNNER, false, WORDS("-t", "--test", "--test-*", "--watch*") },
	{ FLAG_WIDENS, true, WORDS("--allow-fs-*") },
	{ FLAG_WIDENS, false,
	  WORDS("--allow-*", "*-permission*", "--inspect*", "--expose-internals") },
	{ FLAG_PRELOADS, true,
	  WORDS("-r", "--require", "--import", "*-loader", "--env-file*", "--snapshot-blob",
		"--experimental-config-file", "--openssl-config") },
	{ FLAG_PRELOADS, false, WORDS("--experimental-default-config-file") },
	{ FLAG_UNKNOWN, false, WORDS("*") },
};

/* One command's words, sorted. */
struct node_parser {
	struct strv assignments; /* NAME=VALUE words in front. */
	const char *const *program; /* From its name on. */
	struct strv flags;
	const char *const *operands;
	bool has_code;
	bool has_runner;
	enum flag_kind refused_kind;
	const char *refused_flag; /* The first, or NULL. */
};

static void node_parser_clear(struct node_parser *reading)
{
	strv_clear(&reading->assignments);
	strv_clear(&reading->flags);
}

static const struct flag *find_flag(char *name)
{
	const struct flag *flag = node_flags;

	for (char *c = name; *c; c++)
		if (*c == '_')
			*c = '-';
	while (!str_matches(name, flag->patterns) && flag->kind != FLAG_UNKNOWN)
		flag++;
	return flag;
}

/* A value is joined to its flag, so that Node cannot read it as another flag. */
static void read_flag(struct node_parser *reading)
{
	const char *word = *reading->operands++;
	autofree char *name = xstrndup(word, strcspn(word, "="));
	const struct flag *flag = find_flag(name);
	const char *value = word[strlen(name)] ? word + strlen(name) + 1 : NULL;

	if (flag->takes_value && !value && *reading->operands)
		value = *reading->operands++;
	reading->has_runner |= flag->kind == FLAG_RUNNER;
	if (flag->kind == FLAG_CODE && value && *value) {
		reading->has_code = true;
		if (strchr(name, 'p'))
			strv_add(&reading->flags, "--print");
		strv_addf(&reading->flags, "--eval=%s", value);
	} else if (flag->kind == FLAG_HARMLESS) {
		strv_addf(&reading->flags, "%s%s%s", str_eq(name, "-C") ? "--conditions" : name,
			  value ? "=" : "", value ? value : "");
	} else if (flag->kind != FLAG_CODE && !reading->refused_flag) {
		reading->refused_flag = word;
		reading->refused_kind = flag->kind;
	}
}

static bool names_node(const char *word)
{
	autofree char *name = word ? str_lower(xstrdup(path_name(word))) : NULL;

	return str_matches(name, WORDS("node", "nodejs", "node.exe", "node.cmd", "node[0-9]*"));
}

static bool is_assignment(const char *word)
{
	return word && strchr(word, '=') && strcspn(word, "=") < strcspn(word, "/ .-");
}

static void read_words(struct node_parser *reading, const char *const *words)
{
	while (is_assignment(*words))
		strv_add(&reading->assignments, *words++);
	reading->program = words;
	reading->operands = words + names_node(*words);
	while (names_node(*words) && str_starts(*reading->operands, "-")) {
		if (str_eq(*reading->operands, "--")) {
			reading->operands++;
			break;
		}
		if (str_eq(*reading->operands, "-"))
			reading->operands++;
		else
			read_flag(reading);
	}
}

static void add_form(struct strv *forms, const struct node_parser *reading, const char *prefix,
		     const char *const *operands)
{
	autoclear(strv) words = { 0 };
	autoclear(buf) form = { 0 };

	strv_each(assignment, &reading->assignments) {
		autofree char *value = text_quote(strchr(assignment, '=') + 1);

		if (str_matches(assignment, WORDS("NODE_ENV=*", "TZ=*", "CI=*", "LANG=*")))
			buf_addf(&form, "%.*s=%s ", (int)strcspn(assignment, "="), assignment,
				 value);
	}
	strv_add(&words, "node");
	strv_add_all(&words, strv_words(&reading->flags));
	strv_add_all(&words, *operands || reading->has_code ? operands : WORDS("FILE"));

	autofree char *text = text_command(strv_words(&words));

	strv_addf(forms, "%s%s %s", buf_str(&form), prefix, text);
}

static bool runs_on_node(const struct node_parser *reading)
{
	return names_node(*reading->program) ||
	       str_matches(*reading->program, WORDS("*.js", "*.[cm]js", "*.ts", "*.[cm]ts"));
}

/* Only what would run sealed is suggested: an agent may paste the suggestion unread. */
static char *direct_form(const struct split *split, const char *prefix)
{
	autoclear(strv) forms = { 0 };

	array_each(words, split->commands, split->count) {
		autoclear(node_parser) reading = { 0 };

		read_words(&reading, strv_words(words));
		if (!runs_on_node(&reading)) {
			autofree char *text = text_command(reading.program);

			if (split->count == 1 && *reading.program)
				strv_addf(&forms, "nvx run %s", text);
		} else if (reading.has_runner && *reading.operands) {
			for (const char *const *file = reading.operands; *file; file++)
				add_form(&forms, &reading, prefix, WORDS(*file));
		} else {
			add_form(&forms, &reading, prefix, reading.operands);
		}
	}
	return forms.len ? strv_join(&forms, " && ") : xasprintf("%s node FILE", prefix);
}

static void refuse(struct node_command *command, const char *code, const char *word,
		   const char *cause)
{
	command->refusal = code;
	command->cause = word ? xasprintf("\"%.80s\" %s", word, cause) : xstrdup(cause);
}

static void judge(struct node_command *command, const struct split *split,
		  const struct node_parser *reading, const struct command_context *context)
{
	const char *program = *reading->program;

	if (split->unbalanced)
		refuse(command, "REFUSED_UNBALANCED_QUOTE", NULL, "a quote is not closed");
	else if (split->symbol || reading->assignments.len)
		refuse(command, "REFUSED_SHELL_OPERATORS", split->symbol ? split->symbol : "=",
		       "needs a shell, and there is none; leave that part to your own");
	else if (!program || !*program)
		refuse(command, "REFUSED_EMPTY_COMMAND", NULL, "there is no command to run");
	else if (!names_node(program))
		refuse(command, "REFUSED_UNSANDBOXED_RUNTIME", program,
		       "is not node, the only runtime that can be sealed; `nvx run` contains any program");
	else if (!str_eq(program, "node") && !context->is_host_node(program, context->host))
		refuse(command, "REFUSED_SHADOW_RUNTIME", program,
		       "is not this machine's own node");
	else if (reading->refused_flag)
		refuse(command, flag_refusals[reading->refused_kind].code, reading->refused_flag,
		       flag_refusals[reading->refused_kind].cause);
	else if (!reading->has_code && !*reading->operands)
		refuse(command, "REFUSED_NO_SCRIPT", NULL,
		       "node with no script would pass unchecked");
}

void command_read(struct node_command *command, const char *const *words,
		  const struct command_context *context)
{
	autoclear(split) split = { 0 };
	autoclear(node_parser) reading = { 0 };

	if (words[0] && !words[1])
		split_line(&split, words[0]);
	else
		split_words(&split, words);
	read_words(&reading, strv_words(&split.commands[0]));
	judge(command, &split, &reading, context);
	if (command->refusal) {
		strv_add_all(&command->words, words);
		command->direct = direct_form(&split, context->prefix);
		return;
	}
	strv_add_all(&command->words, reading.program);
	strv_add_all(&command->flags, strv_words(&reading.flags));
	if (!reading.has_code)
		command->script = xstrdup(*reading.operands++);
	strv_add_all(&command->arguments, reading.operands);
}

void node_command_clear(struct node_command *command)
{
	strv_clear(&command->words);
	strv_clear(&command->flags);
	strv_clear(&command->arguments);
	free(command->script);
	free(command->cause);
	free(command->direct);
	*command = (struct node_command){ 0 };
}
