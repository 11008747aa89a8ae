// OSV's query API, over the records that the `advisory` helper writes, one JSON object a line.
// Each package that is asked about is added to the file $MOCK.asked.
'use strict';
const fs = require('node:fs');
const { serve, send, readText } = require('./server');

const OPTIONS = {
	paged: { type: 'boolean' }, // A first page holds nothing but a token.
	endless: { type: 'boolean' }, // Every page has a token.
	busy: { type: 'string', default: '0' }, // Answer every request so many times with 429 first.
};
const BATCH_MAX = 1000;
const tries = new Map();

function answerQuery({ package: { name, ecosystem }, version, page_token }, records, options) {
	const key = `${ecosystem} ${name} ${version}`;
	const vulns = records.filter((record) => record.about === key)
		.map(({ id, modified }) => ({ id, modified }));

	if (options.paged && !page_token) return { next_page_token: 'more' };
	if (options.endless) return { vulns, next_page_token: 'more' };
	return vulns.length ? { vulns } : {};
}

serve(OPTIONS, ({ response, path, body, options }) => {
	const json = (status, value) => send(response, status, 'application/json', JSON.stringify(value));
	const records = readText(`${process.env.MOCK}.records`, '').split('\n').filter(Boolean)
		.map((line) => JSON.parse(line));

	tries.set(path + body, (tries.get(path + body) ?? 0) + 1);
	if (tries.get(path + body) <= options.busy)
		return send(response, 429, 'application/json', '{}', { 'retry-after': '0' });
	if (path !== '/v1/querybatch') {
		const record = records.find(({ id }) => path === `/v1/vulns/${id}`);

		return json(record ? 200 : 404, record ?? {});
	}
	const { queries } = JSON.parse(body);

	if (queries.length > BATCH_MAX) return json(400, { message: 'Too many queries.' });
	fs.appendFileSync(`${process.env.MOCK}.asked`,
		queries.map((query) => `${query.package.name} ${query.version}\n`).join(''));
	return json(200, { results: queries.map((query) => answerQuery(query, records, options)) });
});
