#include "shims/scripts/known_needs.h"

#include "lib/base/str.h"

#define HOOKS ".git/hooks"
#define HOOKS_REASON "it sets up git's hooks, for which it also reads the repository"

/* docs/script-needs.md lists these, and `make packages` tries them. */
static const struct known_need needs[] = {
	{ WORDS("@prisma/client"), .reads = WORDS("prisma", "schema.prisma"),
	  .writes = WORDS("../../.prisma"), .neighbours = WORDS("prisma", "@prisma/engines"),
	  .sets = WORDS("CHECKPOINT_DISABLE=1"),
	  .spares = WORDS("*/node_modules/.cache", "*/node_modules/.cache/jiti"),
	  .reason =
		  "it generates the client from the project's schema, with an engine that it downloads" },
	{ WORDS("puppeteer"),
	  .reads = WORDS(".puppeteerrc", ".puppeteerrc.cjs", ".puppeteerrc.js", ".puppeteerrc.json",
			 "puppeteer.config.cjs", "puppeteer.config.js"),
	  .browsers = "PUPPETEER_CACHE_DIR",
	  .reason = "it downloads the browsers that the project's settings name" },
	{ WORDS("cypress"), .browsers = "CYPRESS_CACHE_FOLDER",
	  .reason = "it downloads its application" },
	{ WORDS("playwright", "playwright-chromium", "playwright-firefox", "playwright-webkit",
		"@playwright/browser-chromium", "@playwright/browser-firefox",
		"@playwright/browser-webkit"),
	  .browsers = "PLAYWRIGHT_BROWSERS_PATH", .reason = "it downloads its browser" },
	{ WORDS("@nestjs/core"), .sets = WORDS("OPENCOLLECTIVE_HIDE=1"),
	  .reason = "it fetches figures for a banner that asks for donations" },
	{ WORDS("@scarf/scarf"), .sets = WORDS("SCARF_ANALYTICS=false"),
	  .reason = "it reports each install" },
	{ WORDS("husky", "yorkie"), .reads = WORDS(".git"), .asks = WORDS(HOOKS), .asks_if = HOOKS,
	  .asks_unless = WORDS("CI=?*", "HUSKY_SKIP_INSTALL=?*"), .reason = HOOKS_REASON },
	{ WORDS("pre-commit"), .reads = WORDS(".git"), .asks = WORDS(HOOKS), .asks_if = HOOKS,
	  .reason = HOOKS_REASON },
	{ WORDS("simple-git-hooks"),
	  .reads = WORDS(".git", ".simple-git-hooks.cjs", ".simple-git-hooks.js",
			 ".simple-git-hooks.mjs", ".simple-git-hooks.json", "simple-git-hooks.cjs",
			 "simple-git-hooks.js", "simple-git-hooks.mjs", "simple-git-hooks.json"),
	  .asks = WORDS(HOOKS), .asks_if = HOOKS,
	  .asks_unless = WORDS("SKIP_INSTALL_SIMPLE_GIT_HOOKS=1"), .reason = HOOKS_REASON },
	{ WORDS("lefthook"),
	  .reads = WORDS(".git", "lefthook.yml", "lefthook.yaml", "lefthook.toml", "lefthook.json",
			 ".lefthook.yml", ".lefthook.yaml", ".lefthook.toml", ".lefthook.json",
			 "lefthook-local.yml"),
	  .asks = WORDS(HOOKS, ".git/info"), .asks_if = HOOKS,
	  .asks_unless = WORDS("CI=?*", "LEFTHOOK=0"), .reason = HOOKS_REASON },
	{ WORDS("@sveltejs/kit"),
	  .reads = WORDS("svelte.config.js", "tsconfig.json", "jsconfig.json", "src", "static"),
	  .asks = WORDS(".svelte-kit"), .asks_if = "svelte.config.js",
	  .reason = "it generates types, for which it also reads src and static" },
};

const struct known_addon known_addon = {
	.sign = "binding.gyp",
	.helper = "node-addon-api",
	.build_folders = WORDS("build", "build/Release/obj.target"),
	.spare_names = WORDS("node-addon-api", "node-addon-api@*"),
};

const struct known_need *known_need_find(const char *name)
{
	array_each(need, needs, ARRAY_LEN(needs))
		if (str_in(name, need->names))
			return need;
	return NULL;
}
