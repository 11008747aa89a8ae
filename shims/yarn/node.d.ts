// As much of Node as yarn-scripts.cjs uses, so that checking it needs no package of types.
declare const __dirname: string;
declare const process: { pid: number; env: Record<string, string | undefined> };

declare module 'child_process' {
	class ChildProcess {
		spawn(options: { envPairs?: string[] }): number;
	}
}
declare module 'fs' {
	function existsSync(path: string): boolean;
	function renameSync(from: string, to: string): void;
	function symlinkSync(target: string, path: string): void;
	function writeFileSync(path: string, text: string, options: { mode: number }): void;
}
declare module 'path' {
	function join(...parts: string[]): string;
}
