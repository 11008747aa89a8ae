// As much of Node as preload.cjs uses, so that checking it needs no package of types.
type Class = { prototype: object };

declare function require(name: 'node:assert'): { strict: object };
declare function require(name: 'node:dgram'): { Socket: Class };
declare function require(name: 'node:net'): { Socket: Class; Server: Class };
