// What the mocks share: options, TLS, a token, the request log and faults on demand.
// $MOCK is the path, without its ending, of the mock's .log and .rules files.
'use strict';
const fs = require('node:fs');
const { parseArgs } = require('node:util');

const COMMON_OPTIONS = {
	host: { type: 'string', default: '127.0.0.1' }, // Listen there, and use it in URLs.
	port: { type: 'string', default: '0' },
	prefix: { type: 'string', default: '' }, // Serve under this path: "/repository/x".
	'files-path': { type: 'string' }, // Serve under this one too, and say that files are there.
	certificate: { type: 'string' }, // Speak TLS, with the key and certificate in this file.
	token: { type: 'string' }, // Demand it: as a bearer token, a password, or USER:PASSWORD.
	delay: { type: 'string', default: '0' }, // Milliseconds before each answer.
};

const ACTIONS = {
	status: (response, value) => send(response, Number(value), 'text/plain', `status ${value}\n`),
	redirect: (response, value) => response.writeHead(302, { location: value }).end(),
	file: (response, value) => send(response, 200, 'application/json', fs.readFileSync(value)),
	zeros: (response, value) => {
		response.writeHead(200, { 'content-length': value });
		fs.createReadStream('/dev/zero', { end: value - 1, highWaterMark: 1 << 20 }).pipe(response);
	},
	header: (response, value) =>
		send(response, 200, 'text/plain', 'with a header\n', { padding: 'x'.repeat(value) }),
	unchanging: (response, value) => response.req.headers['if-none-match']
		? response.writeHead(304).end()
		: send(response, 200, 'text/plain', fs.readFileSync(value), { etag: '"1"' }),
	stall: () => {},
	cut: (response) => {
		response.writeHead(200, { 'content-length': 1000 });
		response.write('{"cut":', () => response.destroy());
	},
	// Also "delay MILLISECONDS", and "pass", which undoes an earlier rule.
};

function send(response, status, type, body, headers = {}) {
	const length = Buffer.byteLength(body);
	response.writeHead(status, { 'content-type': type, 'content-length': length, ...headers });
	response.end(body);
}

// Send a body that the client may revalidate.
function sendTagged(request, response, type, body) {
	const etag = `"${digest('sha1', body, 'hex')}"`;
	if (request.headers['if-none-match'] === etag) response.writeHead(304, { etag }).end();
	else send(response, 200, type, body, { etag });
}

function digest(algorithm, bytes, encoding) {
	return require('node:crypto').createHash(algorithm).update(bytes).digest(encoding);
}

function filesUrl(options, url) {
	return options['files-path'] ? new URL(url).origin + options['files-path'] : url;
}

function readText(path, fallback) {
	return fs.existsSync(path) ? fs.readFileSync(path, 'utf8').trim() : fallback;
}

function findRule(url) {
	const rules = readText(`${process.env.MOCK}.rules`, '').split('\n').filter(Boolean);
	const rule = rules.map((line) => line.split('\t')).findLast(([path]) => RegExp(path).test(url));
	return { action: rule?.[1], value: rule?.[2] };
}

function authorized(header, token) {
	const [scheme, value = ''] = header.split(' ');
	if (scheme !== 'Basic') return value === token;
	const login = Buffer.from(value, 'base64').toString();
	return login === token || login.endsWith(`:${token}`);
}

// Call handle({ request, response, path, body, options, url }) for each request. The path is
// decoded, with no prefix or query; url is the server's own.
function serve(ownOptions, handle) {
	const options = parseArgs({ options: { ...COMMON_OPTIONS, ...ownOptions } }).values;
	const pem = options.certificate && fs.readFileSync(options.certificate);
	const scheme = pem ? 'https' : 'http';
	const server = require(`node:${scheme}`).createServer(pem ? { key: pem, cert: pem } : {});
	let url;

	function answer(request, response, body, { action, value }) {
		const path = decodeURIComponent(new URL(request.url, url).pathname);
		const prefix = [options['files-path'], options.prefix].find((each) => path.startsWith(`${each}/`));
		if (options.token && !authorized(request.headers.authorization ?? '', options.token))
			send(response, 401, 'text/plain', 'who?\n', { 'www-authenticate': 'Basic realm="mock"' });
		else if (ACTIONS[action]) ACTIONS[action](response, value?.replace('$PATH', request.url));
		else if (prefix === undefined) ACTIONS.status(response, 404);
		else handle({ request, response, path: path.slice(prefix.length), body, options, url });
	}

	server.keepAliveTimeout = 60_000;
	server.on('request', (request, response) => {
		const { method, headers } = request;
		const rule = findRule(request.url);
		const delay = Number(rule.action === 'delay' ? rule.value : options.delay);
		const chunks = [];
		const reply = () => answer(request, response, Buffer.concat(chunks), rule);

		fs.appendFileSync(`${process.env.MOCK}.log`,
			`${method} ${request.url} ${headers.authorization ?? '-'}\n`);
		request.on('data', (chunk) => chunks.push(chunk));
		request.on('end', () => (delay ? setTimeout(reply, delay) : reply()));
	});
	server.listen(Number(options.port), options.host === 'localhost' ? '127.0.0.1' : options.host, () => {
		url = new URL(`${scheme}://${options.host}:${server.address().port}`).origin + options.prefix;
		console.log(url);
	});
}

module.exports = { serve, filesUrl, send, sendTagged, digest, readText };
