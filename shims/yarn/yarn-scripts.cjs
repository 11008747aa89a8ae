// Loaded into a Yarn that runs outside the sandbox. Yarn puts a folder with a `yarn` of its own
// first on each script's PATH. This makes that one a link to nvx's shim, and keeps itself out of
// the script's variables.
'use strict';

const { ChildProcess } = require('child_process');
const fs = require('fs');
const path = require('path');

const shims = path.join(__dirname, 'shims');
const ownOption = / ?--require "(?:[^"\\]|\\.)*\/yarn-scripts\.cjs"/g;
const spawn = ChildProcess.prototype.spawn;

/**
 * @param {string} file
 * @param {(draft: string) => void} make
 */
function replace(file, make) {
	const draft = `${file}.${process.pid}`;

	if (!fs.existsSync(file)) return;
	make(draft);
	fs.renameSync(draft, file);
}

/** @param {string} folder */
function redirect(folder) {
	for (const name of ['yarn', 'yarnpkg'])
		replace(path.join(folder, name), (draft) => fs.symlinkSync(path.join(shims, name), draft));
	replace(path.join(folder, 'run'), (draft) =>
		fs.writeFileSync(draft, '#!/bin/sh\nexec "${0%/*}/yarn" run "$@"\n', { mode: 0o755 }));
}

/**
 * @param {string} pair
 * @returns {string[]}
 */
function forScript(pair) {
	if (/^(NVX_WAS_NODE_OPTIONS|YARN_IGNORE_PATH)=/.test(pair)) return [];
	const kept = pair.startsWith('NODE_OPTIONS=') ? pair.replace(ownOption, '') : pair;

	return kept === 'NODE_OPTIONS=' ? [] : [kept];
}

ChildProcess.prototype.spawn = function (options) {
	const search = (options.envPairs || []).find((pair) => pair.startsWith('PATH=')) || '';
	const inherited = (process.env.PATH || '').split(':');
	const folders = search.slice('PATH='.length).split(':').filter((folder) =>
		/\/(yarn--[\d.-]+|xfs-[\da-f]+)$/.test(folder) && !inherited.includes(folder));

	folders.forEach(redirect);
	if (folders.length) options.envPairs = (options.envPairs || []).flatMap(forScript);
	return spawn.call(this, options);
};
