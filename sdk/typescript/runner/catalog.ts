import { brand } from "../src/brand.ts";
import type { Tool } from "../src/types.ts";
import { type Input, inputOf } from "./input.ts";
import { isObject, type JsonObject, stringify } from "./json.ts";
import { type Log, messageOf } from "./log.ts";

export interface ServedTool {
  definition: Tool;
  input: Input;
  /** Its entry in tools/list. */
  listing: JsonObject;
}

export type Catalog = Map<string, ServedTool>;

/** A reason why a module cannot be served at all. */
export class CatalogError extends Error {}

/** Finds the tools among a module's exports. A badly defined one is left out, and the log says why. */
export function collect(module: JsonObject, log: Log): Catalog {
  const exported = exportedTools(module);
  if (exported.size === 0) {
    throw new CatalogError("the file exports no tools. Add one: export const myTool = defineTool({ ... })");
  }
  const catalog: Catalog = new Map();
  const placeOf = new Map<string, string>();
  for (const [definition, place] of exported) {
    let tool: ServedTool;
    try {
      tool = prepare(definition);
    } catch (error) {
      const { name } = Object(definition);
      log.note(
        `tool ${typeof name === "string" ? `"${name}" ` : ""}(${place}) is withheld: ${messageOf(error)}`,
      );
      continue;
    }
    const { name } = tool.definition;
    if (placeOf.has(name)) {
      // Rights go by name, so serving either one could run the wrong code under the other's grant.
      throw new CatalogError(`two tools are named "${name}": ${placeOf.get(name)} and ${place}. Rename one.`);
    }
    placeOf.set(name, place);
    catalog.set(name, tool);
  }
  if (catalog.size === 0) throw new CatalogError("every tool is withheld. Mend at least one.");
  return catalog;
}

/** Returns each tool once, with where it was first exported. */
function exportedTools(module: JsonObject): Map<unknown, string> {
  const found = new Map<unknown, string>();
  const add = (value: unknown, place: string) => found.set(value, found.get(value) ?? place);
  for (const [name, value] of Object.entries(module)) {
    if (isTool(value)) add(value, `export ${name}`);
  }
  if (Array.isArray(module.default)) {
    for (const [index, value] of module.default.entries()) add(value, `export default[${index}]`);
  }
  return found;
}

function isTool(value: unknown): value is Tool {
  return isObject(value) && brand in value;
}

function prepare(definition: unknown): ServedTool {
  if (!isTool(definition)) throw new Error("it was not made by defineTool");
  const { name, title, description, input: given, readOnly = false, run, ...others } = definition;
  // A misspelt `input` would otherwise give a tool whose arguments nobody checks.
  const [unknown] = Object.keys(others);
  if (unknown) {
    throw new Error(`"${unknown}" is not one of name, title, description, input, readOnly and run`);
  }
  if (typeof name !== "string" || !name.trim()) throw new Error("it needs a name");
  if (typeof description !== "string")
    throw new Error("it needs a description, to tell the model what it does");
  if (title !== undefined && typeof title !== "string") throw new Error("title must be a string");
  if (typeof readOnly !== "boolean") throw new Error("readOnly must be true or false");
  if (typeof run !== "function") throw new Error("it needs a run function");

  const input = inputOf(given === undefined ? {} : given);
  const annotations = { title, readOnlyHint: readOnly };
  const listing = { name, title, description, inputSchema: input.schema, annotations };
  stringify(listing); // a circular schema fails here, and not in everyone's list
  return { definition, input, listing };
}
