#include "shims/scripts/known_needs.h"

#include "lib/base/str.h"

static const struct known_need needs[] = {
	{ WORDS("@prisma/client"), .reads = WORDS("prisma", "schema.prisma"),
	  .writes = WORDS("../../.prisma"),
	  .reason = "it generates the client from the project's schema" },
	{ WORDS("puppeteer"), .browsers = "PUPPETEER_CACHE_DIR",
	  .reason = "it downloads its browser" },
	{ WORDS("cypress"), .browsers = "CYPRESS_CACHE_FOLDER",
	  .reason = "it downloads its application" },
	{ WORDS("playwright", "playwright-chromium", "playwright-firefox", "playwright-webkit",
		"@playwright/browser-chromium", "@playwright/browser-firefox",
		"@playwright/browser-webkit"),
	  .browsers = "PLAYWRIGHT_BROWSERS_PATH", .reason = "it downloads its browser" },
};

const struct known_need *known_need_find(const char *name)
{
	array_each(need, needs, ARRAY_LEN(needs))
		if (str_in(name, need->names))
			return need;
	return NULL;
}
