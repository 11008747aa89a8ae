#include "lib/gateway/inspect/prefetch_metadata.h"

#include "lib/base/mem.h"
#include "lib/ecosystems/protocol.h"
#include "lib/gateway/document.h"

#define LANES 4

static void go_on(void *context, struct document *document)
{
	struct ahead *ahead = context;

	(void)document;
	while (ahead->next < ahead->urls.len) {
		autoclear(url) url = { 0 };

		if (url_parse(&url, ahead->urls.items[ahead->next++], NULL) == 0 &&
		    document_revalidate(ahead->gateway, &url, ahead->accept, go_on, ahead))
			return;
	}
}

void prefetch_metadata_begin(struct ahead *ahead, struct gateway *gateway,
			     const struct registry *registry, const char *accept,
			     const struct strv *names)
{
	*ahead = (struct ahead){ gateway, .accept = xstrdup(accept) };
	strv_each(name, names)
		strv_take(&ahead->urls, listing_url(registry->ecosystem, registry->url, name));
	for (int lane = 0; lane < LANES; lane++)
		go_on(ahead, NULL);
}
