// Compiled into the user's bundle. The bundle lies in a temporary folder, and this leads it back to theirs.
import { createRequire } from "node:module";
import { basename, dirname, isAbsolute } from "node:path";
import { pathToFileURL } from "node:url";

/** The exports of the packages loaded so far, by the path of their entry file. */
export const packages = new Map<string, object>();

/** Loads an installed package where it lies. All that a CommonJS package exports can be imported by name. */
export async function loadPackage(path: string): Promise<void> {
  const namespace = await import(pathToFileURL(path).href);
  const commonjs = typeof namespace.default === "string" ? {} : Object(namespace.default);
  const exports = { __esModule: true };
  // CommonJS that was compiled from ES modules has its own default, which wins.
  for (const source of commonjs.__esModule ? [commonjs, namespace] : [namespace, commonjs]) {
    for (const name of Object.getOwnPropertyNames(source)) {
      if (Object.hasOwn(exports, name)) continue;
      const enumerable = Object.prototype.propertyIsEnumerable.call(source, name);
      Object.defineProperty(exports, name, { enumerable, get: () => source[name] });
    }
  }
  packages.set(path, exports);
}

/** Returns the import.meta that a file would have if it ran where it lies, with Bun's names too. */
export function __toolgateImportMeta(filename: string): object {
  const url = pathToFileURL(filename).href;
  const require = createRequire(filename);
  const resolve = (specifier: string) => {
    if (specifier.startsWith(".")) return new URL(specifier, url).href;
    const found = require.resolve(specifier);
    return isAbsolute(found) ? pathToFileURL(found).href : found;
  };
  const dir = dirname(filename);
  const bun = { dir, path: filename, file: basename(filename), env: process.env, require };
  return { url, filename, dirname: dir, main: false, resolve, ...bun };
}
