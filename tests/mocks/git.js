// A forge that serves one repository, under any name, by git's smart HTTP protocol.
'use strict';
const { execFileSync } = require('node:child_process');
const { gunzipSync } = require('node:zlib');
const { serve, send } = require('./server');

serve({ repository: { type: 'string' } }, ({ request, response, body, options }) => {
	const protocol = request.headers['git-protocol'] ?? '';
	const upload = (flags, input) => execFileSync('git',
		['upload-pack', '--stateless-rpc', ...flags, options.repository],
		{ input, env: { ...process.env, GIT_PROTOCOL: protocol } });

	if (request.method === 'POST')
		return send(response, 200, 'application/x-git-upload-pack-result',
			upload([], request.headers['content-encoding'] ? gunzipSync(body) : body));
	return send(response, 200, 'application/x-git-upload-pack-advertisement',
		`001e# service=git-upload-pack\n0000${upload(['--advertise-refs'])}`);
});
