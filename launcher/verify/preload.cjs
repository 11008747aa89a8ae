// Loaded before the script of `nvx verify`. The kernel sandbox is the wall around the run; this
// file keeps the code under test from bending, by the usual means, the check in its own process.
'use strict';

/**
 * A frozen prototype would also refuse `object.toString = ...` on all that inherits from it,
 * which ordinary libraries do. So its methods become accessors that let an heir have its own.
 *
 * @param {object} prototype
 * @param {string[]} plain Stay data properties, because Node names a value's class by them.
 */
function freezePrototype(prototype, plain) {
	const { defineProperty } = Object;

	for (const name of Object.getOwnPropertyNames(prototype)) {
		/** @type {unknown} */
		const method = Object.getOwnPropertyDescriptor(prototype, name)?.value;

		if (typeof method !== 'function' || plain.includes(name)) continue;
		defineProperty(prototype, name, {
			// Without this mark, the much used get-intrinsic takes the getter for the method.
			get: Object.freeze(Object.assign(() => method, { originalValue: method })),
			/** @param {unknown} value */
			set(value) {
				defineProperty(this, name, {
					value,
					writable: true,
					enumerable: true,
					configurable: true,
				});
			},
		});
	}
	Object.freeze(prototype);
}

/**
 * @param {string} what
 * @returns {Error}
 */
function denial(what) {
	const error = new Error(`${what} is not available under nvx verify`);

	return Object.assign(error, { code: 'ERR_ACCESS_DENIED' });
}

/**
 * @param {object} prototype
 * @param {string[]} names
 */
function sever(prototype, names) {
	for (const name of names) {
		Object.defineProperty(prototype, name, {
			value() {
				throw denial(`A socket's ${name}()`);
			},
		});
	}
}

const net = require('node:net');

sever(net.Socket.prototype, ['connect']);
sever(net.Server.prototype, ['listen']);
sever(require('node:dgram').Socket.prototype, ['bind', 'connect', 'send']);

// It stays writable, so that a script can put a stand-in there.
Object.defineProperty(globalThis, 'fetch', {
	value: () => Promise.reject(denial('fetch()')),
	writable: true,
});

const assert = require('node:assert');

Object.freeze(assert);
Object.freeze(assert.strict);

freezePrototype(Array.prototype, ['constructor']);
freezePrototype(Function.prototype, ['constructor']);
freezePrototype(Object.prototype, []);
