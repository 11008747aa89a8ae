// A company's proxy. It demands the login that is its argument, and alone knows where names
// under ".corp.test" lead: to this machine's loopback.
'use strict';
const fs = require('node:fs');
const http = require('node:http');
const net = require('node:net');

const login = `Basic ${Buffer.from(process.argv[2]).toString('base64')}`;

function admit(request) {
	const known = request.headers['proxy-authorization'] === login;

	fs.appendFileSync(`${process.env.MOCK}.log`,
		`${request.method} ${request.url} ${known ? 'known' : '-'}\n`);
	return known;
}

const server = http.createServer((request, response) => {
	if (!admit(request)) return response.writeHead(407).end();
	const { port, pathname, search } = new URL(request.url);
	const { method, headers } = request;

	return request.pipe(http.request({ host: '127.0.0.1', port, path: pathname + search, method, headers },
		(reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers))));
});

server.on('connect', (request, client) => {
	client.on('error', () => {});
	if (!admit(request)) return client.end('HTTP/1.1 407 Login\r\ncontent-length: 0\r\n\r\n');
	const onward = net.connect(request.url.split(':')[1], '127.0.0.1', () => {
		client.write('HTTP/1.1 200 OK\r\n\r\n');
		client.pipe(onward).pipe(client);
	});

	return onward.on('error', () => client.destroy());
});
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
