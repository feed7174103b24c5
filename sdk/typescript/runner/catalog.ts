import { brand } from "../src/brand.ts";
import type { Tool } from "../src/types.ts";
import { Flaw } from "./check.ts";
import { type Input, inputOf } from "./input.ts";
import { isObject, type JsonObject, stringify } from "./json.ts";
import { type Log, messageOf } from "./log.ts";

export interface ServedTool {
  definition: Tool;
  input: Input;
  /** Its entry in tools/list. */
  listing: JsonObject;
}

/** The key of _meta with which a gateway asks for withheld tools, and under which it finds each one's reason. */
export const withheldKey = "dev.toolgate/withheld";

export interface Catalog {
  served: Map<string, ServedTool>;
  /** The entries in a gateway's tools/list of the tools that are badly defined. */
  withheld: JsonObject[];
}

/** A reason why a module cannot be served at all. */
export class CatalogError extends Error {}

/** Finds the tools among a module's exports. A badly defined one is withheld, and the log says why. */
export function collect(module: JsonObject, log: Log): Catalog {
  const exported = exportedTools(module);
  if (exported.size === 0) {
    throw new CatalogError("the file exports no tools. Add one: export const myTool = defineTool({ ... })");
  }
  const served = new Map<string, ServedTool>();
  const withheld = new Map<string, JsonObject>();
  const placeOf = new Map<string, string>();
  for (const [definition, place] of exported) {
    let tool: ServedTool;
    try {
      tool = prepare(definition);
    } catch (error) {
      const { name } = Object(definition);
      const named = typeof name === "string" && name.trim() !== "";
      const cause = error instanceof Flaw && error.cause ? `: ${messageOf(error.cause)}` : "";
      log.note(`tool ${named ? `"${name}" ` : ""}(${place}) is withheld: ${messageOf(error)}${cause}`);
      const shown = named ? name : place;
      withheld.set(shown, withheldListing(shown, error));
      continue;
    }
    const { name } = tool.definition;
    if (placeOf.has(name)) {
      // Rights go by name, so serving either one could run the wrong code under the other's grant.
      throw new CatalogError(`two tools are named "${name}": ${placeOf.get(name)} and ${place}. Rename one.`);
    }
    placeOf.set(name, place);
    served.set(name, tool);
  }
  for (const name of served.keys()) withheld.delete(name);
  return { served, withheld: [...withheld.values()] };
}

/** What a library or the user's code threw may hold code or paths, so it stays in the log. */
function withheldListing(name: string, error: unknown): JsonObject {
  const reason =
    error instanceof Flaw ? error.message : "its definition is not valid; see the connector's log";
  return { name, inputSchema: { type: "object" }, _meta: { [withheldKey]: reason } };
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
  if (!isTool(definition)) throw new Flaw("it was not made by defineTool");
  const { name, title, description, input: given, readOnly = false, run, ...others } = definition;
  // A misspelt `input` would otherwise give a tool whose arguments nobody checks.
  const [unknown] = Object.keys(others);
  if (unknown) {
    throw new Flaw(`"${unknown}" is not one of name, title, description, input, readOnly and run`);
  }
  if (typeof name !== "string" || !name.trim()) throw new Flaw("it needs a name");
  if (typeof description !== "string")
    throw new Flaw("it needs a description, to tell the model what it does");
  if (title !== undefined && typeof title !== "string") throw new Flaw("title must be a string");
  if (typeof readOnly !== "boolean") throw new Flaw("readOnly must be true or false");
  if (typeof run !== "function") throw new Flaw("it needs a run function");

  const input = inputOf(given === undefined ? {} : given);
  const annotations = { title, readOnlyHint: readOnly };
  const listing = { name, title, description, inputSchema: input.schema, annotations };
  stringify(listing); // a circular schema fails here, and not in everyone's list
  return { definition, input, listing };
}
