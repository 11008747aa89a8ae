// An npm registry with the real packages of one lockfile, from the npm cache that `fetch` filled.
'use strict';
const fs = require('node:fs');
const { serve, send } = require('../mocks/server');

const OPTIONS = { lockfile: { type: 'string' }, cache: { type: 'string' } };
const LONG_AGO = '2020-01-01T00:00:00.000Z';

function releases(lockfile, name, url) {
	return Object.entries(JSON.parse(fs.readFileSync(lockfile)).packages)
		.filter(([folder, entry]) => folder && (entry.name ?? folder.split('node_modules/').pop()) === name)
		.map(([, { resolved, integrity, optional, peer, ...entry }]) => ({
			...entry,
			name,
			dist: { integrity, tarball: `${url}/${name}/-/${name.split('/').pop()}-${entry.version}.tgz` },
		}));
}

function archive(cache, integrity) {
	const [algorithm, digest] = integrity.split('-');
	const path = Buffer.from(digest, 'base64').toString('hex').replace(/(..)(..)/, '$1/$2/');

	return `${cache}/_cacache/content-v2/${algorithm}/${path}`;
}

serve(OPTIONS, ({ response, path, options, url }) => {
	const [name, file] = path.slice(1).split('/-/');
	const all = releases(options.lockfile, name, url);
	const asked = all.find(({ dist }) => dist.tarball === url + path);
	const byVersion = (value) => Object.fromEntries(all.map((each) => [each.version, value ?? each]));

	if (asked && fs.existsSync(archive(options.cache, asked.dist.integrity)))
		return fs.createReadStream(archive(options.cache, asked.dist.integrity)).pipe(response);
	if (file || !all.length) return send(response, 404, 'application/json', '{}');
	return send(response, 200, 'application/json', JSON.stringify({
		name, 'dist-tags': { latest: all[0].version }, versions: byVersion(), time: byVersion(LONG_AGO),
	}));
});
