// As much of Node as preload.cjs uses, so that checking it needs no package of types.
type Class = { prototype: object };

declare module 'node:assert' {
	const strict: object;
}
declare module 'node:dgram' {
	const Socket: Class;
}
declare module 'node:net' {
	const Socket: Class;
	const Server: Class;
}
