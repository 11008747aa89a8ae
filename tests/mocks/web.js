// Any other host: it answers every request, so that its log shows what reached it.
'use strict';
const { serve, send } = require('./server');

serve({}, ({ response, path }) => send(response, 200, 'text/plain', `hello from ${path}\n`));
