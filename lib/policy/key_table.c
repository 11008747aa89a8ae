/* The rows of keys.h. docs/settings.md holds what `nvx policy keys` makes of them. */
#include "lib/policy/keys.h"
#include "lib/policy/values.h"

static const char *const booleans[] = { "false", "true", NULL };

#define FIELD(member) .offset = offsetof(struct policy, member)
#define SWITCH(member, names) .type = KEY_SWITCH, FIELD(member), .words = (names)
#define CHOICE(member, names) .type = KEY_CHOICE, FIELD(member), .words = (names)
#define NUMBER(member) .type = KEY_NUMBER, FIELD(member)
#define TEXT(member, speller) .type = KEY_TEXT, FIELD(member), .spell = (speller)
#define LIST(member, speller) .type = KEY_LIST, FIELD(member), .spell = (speller)
#define SCOPED(member)                                                                             \
	.scoped_name = #member, .package_offset = offsetof(struct package_grants, member)

const struct policy_key policy_keys[] = {
	{
		.name = "enforced",
		SWITCH(enforced, booleans),
		.scope = SCOPE_SYSTEM,
		.initial = "false",
		.help = "Make this file, with the defaults, a floor that nothing can loosen.",
	},
	{
		.name = "blocked_packages",
		LIST(blocked_packages, value_package),
		.example = "left-pad, @evil/*",
		.help = "Packages that are refused, however they arrive.",
	},
	{
		.name = "enforce_ignore_scripts",
		SWITCH(enforce_ignore_scripts, booleans),
		.loosening = LOOSENS_DOWN,
		.initial = "false",
		.help = "Install with the packages' install scripts turned off.",
	},
	{
		.name = "isolation.level",
		SWITCH(strict, WORDS("standard", "strict")),
		.loosening = LOOSENS_DOWN,
		.initial = "standard",
		.help = "With strict, the project's own scripts are contained too.",
	},
	{
		.name = "isolation.activation",
		SWITCH(opt_in, WORDS("always", "opt-in")),
		.loosening = LOOSENS_UP,
		.scope = SCOPE_USER,
		.initial = "always",
		.help = "With opt-in, only projects with a policy file or `nvx enable` are contained.",
	},
	{
		.name = "isolation.tier",
		CHOICE(tier, tier_names),
		.loosening = LOOSENS_UP,
		.scope = SCOPE_USER,
		.initial = "auto",
		.help = "The kind of sandbox. With auto, Landlock stands in where namespaces are denied.",
	},
	{
		.name = "isolation.local_tools",
		SWITCH(local_tools_direct, WORDS("contain", "direct")),
		.loosening = LOOSENS_UP,
		.initial = "contain",
		.help = "With direct, a runner starts a tool that the project has installed uncontained.",
	},
	{
		.name = "isolation.install_scripts",
		SWITCH(shared_scripts, WORDS("separate", "shared")),
		.loosening = LOOSENS_UP,
		.initial = "separate",
		.help = "With shared, dependencies' install scripts run in the manager's sandbox, and not each in its own.",
	},
	{
		.name = "isolation.private_caches",
		SWITCH(private_caches, booleans),
		.loosening = LOOSENS_DOWN,
		.initial = "false",
		.help = "Use the project's private cache even where a manager's variable or settings file names another.",
	},
	{
		.name = "isolation.network.mode",
		CHOICE(network, network_mode_names),
		.loosening = LOOSENS_NETWORK,
		.initial = "proxy",
		.help = "Reach nothing, this machine's loopback, registries and allowed hosts, or any host.",
	},
	{
		.name = "isolation.network.allow_hosts",
		LIST(allow_hosts, value_host),
		.loosening = LOOSENS_ANY,
		.example = "api.example.com, *.cdn.example.com:8443",
		.grant = "host",
		SCOPED(allow_hosts),
		.help = "Hosts that contained code may reach. No port means 443.",
	},
	{
		.name = "isolation.network.expose_ports",
		LIST(expose_ports, value_port_pair),
		.loosening = LOOSENS_ANY,
		.example = "3000, 5173:8080",
		.help = "Inner ports to publish on this machine's loopback, as IN or IN:HOST.",
	},
	{
		.name = "isolation.network.connect_ports",
		LIST(connect_ports, value_port),
		.loosening = LOOSENS_ANY,
		.example = "5432",
		.grant = "connect",
		SCOPED(connect_ports),
		.help = "Ports on this machine's loopback that contained code may reach.",
	},
	{
		.name = "isolation.filesystem.allow_read",
		LIST(allow_read, value_path),
		.loosening = LOOSENS_ANY,
		.example = "~/datasets",
		.grant = "read",
		SCOPED(allow_read),
		.help = "Files and folders that contained code may read.",
	},
	{
		.name = "isolation.filesystem.allow_write",
		LIST(allow_write, value_path),
		.loosening = LOOSENS_ANY,
		.example = "../shared-lib",
		.grant = "write",
		SCOPED(allow_write),
		.help = "Files and folders that contained code may read and change.",
	},
	{
		.name = "isolation.environment.allow",
		LIST(allow_env, value_variable),
		.loosening = LOOSENS_ANY,
		.example = "SENTRY_DSN",
		.grant = "env",
		SCOPED(allow_env),
		.help = "Variables that contained code gets, by name.",
	},
	{
		.name = "release_age.min_age_hours",
		NUMBER(min_age_hours),
		.loosening = LOOSENS_DOWN,
		.initial = "24",
		.help = "Hold back versions younger than this. 0 turns the check off.",
	},
	{
		.name = "release_age.trusted_packages",
		LIST(age_trusted, value_package_or_url),
		.loosening = LOOSENS_ANY,
		.example = "@my-org/*",
		.grant = "package",
		.help = "Packages, or whole registries by URL, that may be of any age.",
	},
	{
		.name = "typosquatting.enabled",
		SWITCH(typosquatting, booleans),
		.loosening = LOOSENS_DOWN,
		.initial = "true",
		.help = "Refuse names that look like a slip for a popular one.",
	},
	{
		.name = "typosquatting.trusted_packages",
		LIST(typo_trusted, value_package),
		.loosening = LOOSENS_ANY,
		.example = "my-helper",
		.grant = "package",
		.help = "Packages whose names are meant as written.",
	},
	{
		.name = "vulnerabilities.osv_url",
		TEXT(osv_url, value_url),
		.loosening = LOOSENS_ANY,
		.scope = SCOPE_USER,
		.initial = "https://api.osv.dev",
		.help = "The OSV service that is asked about malware and advisories.",
	},
	{
		.name = "vulnerabilities.timeout_seconds",
		NUMBER(osv_timeout),
		.loosening = LOOSENS_DOWN,
		.initial = "40",
		.help = "How long to wait for each answer from OSV.",
	},
	{
		.name = "vulnerabilities.private_packages",
		LIST(private_packages, value_package),
		.loosening = LOOSENS_ANY,
		.example = "@my-org/*, my-org-*",
		.help = "Your own packages, which OSV is not asked about unless a default registry serves them.",
	},
	{
		.name = "vulnerabilities.unchecked_urls",
		LIST(unchecked_urls, value_url),
		.loosening = LOOSENS_ANY,
		.example = "https://mirror.example.com/node",
		.help = "Folders on a registry's host whose files pass although they are no package.",
	},
	{
		.name = "vulnerabilities.min_severity",
		CHOICE(min_severity, severity_names),
		.loosening = LOOSENS_SEVERITY,
		.initial = "none",
		.help = "Refuse advisories from this severity up. Malware is always refused.",
	},
	{
		.name = "vulnerabilities.allowed_advisories",
		LIST(allowed_advisories, value_advisory),
		.loosening = LOOSENS_ANY,
		.example = "MAL-2026-1",
		.grant = "advisory",
		.help = "Advisories that refuse nothing, by exact id.",
	},
	{
		.name = "vulnerabilities.on_unavailable",
		SWITCH(refuse_unavailable, WORDS("warn", "refuse")),
		.loosening = LOOSENS_DOWN,
		.initial = "warn",
		.help = "What to do when OSV gives no answer.",
	},
	{
		.name = "cache.max_size_mb",
		NUMBER(cache_max_mb),
		.scope = SCOPE_USER,
		.initial = "10240",
		.help = "The total size, in MiB, down to which nvx's caches are swept.",
	},
	{ 0 },
};
