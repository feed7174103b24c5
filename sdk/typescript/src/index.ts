import { brand } from "./brand.ts";
import type { DefineTool } from "./types.ts";

// `toolgate init` wraps this file into toolgate.d.ts, so it must hold types alone and import nothing.
export type * from "./types.ts";

// It checks nothing, since throwing here would stop a whole file for one bad tool.
/** Defines a tool. Export the result, and `toolgate mcp --tools` serves it. */
export const defineTool: DefineTool = (definition) => ({ ...definition, [brand]: true });
