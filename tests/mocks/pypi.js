// A Python simple index, as JSON or HTML, over the folders that make_python_package writes.
'use strict';
const fs = require('node:fs');
const { readEntries, tarGz, zip } = require('./archive');
const { serve, filesUrl, send, sendTagged, digest, readText } = require('./server');

const OPTIONS = {
	packages: { type: 'string', default: process.env.PACKAGES },
	'files-url': { type: 'string' }, // The index points there for files.
	'no-times': { type: 'boolean' },
	html: { type: 'boolean' }, // As an index that knows no JSON.
};
const JSON_TYPE = 'application/vnd.pypi.simple.v1+json';
const LONG_AGO = '2020-01-01T00:00:00.000000Z';
const PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n';

const entry = (name, data) => ({ name, data: Buffer.from(data) });

// The one file of a release: a wheel, or a source archive whose build hands that wheel over.
function distribution(dir, name, version) {
	const stem = `${name.replaceAll('-', '_')}-${version}`;
	const entries = readEntries(`${dir}/${version}/package`);
	const record = `${stem}.dist-info/RECORD`;
	const names = [...entries.map((file) => file.name), record];
	const wheel = zip([...entries, entry(record, names.map((file) => `${file},,\n`).join(''))]);
	const wheelName = `${stem}-py3-none-any.whl`;
	const build = readText(`${dir}/${version}/build.py`);

	if (build === undefined) return entry(wheelName, wheel);
	return entry(`${stem}.tar.gz`, tarGz([
		entry(`${stem}/pyproject.toml`, PYPROJECT),
		entry(`${stem}/${wheelName}`, wheel),
		entry(`${stem}/backend.py`, `import shutil\ndef build_wheel(out, *args, **options):\n` +
			`    ${build}\n    shutil.copy("${wheelName}", out)\n    return "${wheelName}"\n`),
	]));
}

function describeFile(dir, name, version, options, url) {
	const { name: filename, data } = distribution(dir, name, version);
	return {
		filename,
		url: `${options['files-url'] ?? filesUrl(options, url)}/files/${name}/${version}/${filename}`,
		hashes: { sha256: digest('sha256', data, 'hex') },
		size: data.length,
		'upload-time': options['no-times'] ? undefined : readText(`${dir}/${version}/published`, LONG_AGO),
	};
}

serve(OPTIONS, ({ request, response, path, options, url }) => {
	const [, area, project = '', version] = path.split('/');
	const name = project.toLowerCase().replace(/[-_.]+/g, '-');
	const dir = `${options.packages}/pypi/${name}`;

	if (request.method !== 'GET' && request.method !== 'HEAD')
		return send(response, 200, 'text/plain', 'OK\n');
	if (!name || !fs.existsSync(area === 'files' ? `${dir}/${version}` : dir))
		return send(response, 404, 'text/plain', 'Not found\n');
	if (area === 'files')
		return sendTagged(request, response, 'application/octet-stream',
			distribution(dir, name, version).data);

	const versions = fs.readdirSync(dir);
	const files = versions.map((each) => describeFile(dir, name, each, options, url));
	if (!options.html && request.headers.accept?.includes(JSON_TYPE))
		return sendTagged(request, response, JSON_TYPE,
			JSON.stringify({ meta: { 'api-version': '1.1' }, name, versions, files }));
	const links = files.map((file) =>
		`<a href="${file.url}#sha256=${file.hashes.sha256}">${file.filename}</a><br>\n`);
	return sendTagged(request, response, 'text/html',
		`<!DOCTYPE html>\n<html><body>\n${links.join('')}</body></html>\n`);
});
