// Checks a value against the JSON Schema keywords that the short form produces. Other keywords pass here;
// the gateway checks them all.
import { isObject, type JsonObject, stringify } from "./json.ts";

export type Path = readonly (string | number)[];

/** What is wrong with a definition, in our own words, so that it may leave this machine. */
export class Flaw extends Error {}

export function problem(path: Path, what: string): string {
  return path.length > 0 ? `${path.join(".")}: ${what}` : what;
}

/** Yields all that is wrong with a value. */
export function* check(schema: unknown, value: unknown, path: Path): Generator<string> {
  if (!isObject(schema)) return;
  const types = [schema.type ?? []].flat();
  if (types.length > 0 && !types.some((type) => hasType(value, type))) {
    yield problem(path, `must be ${types.join(" or ")}, not ${typeOf(value)}`);
    return;
  }
  // Choices that are objects or lists are left to the gateway.
  if (Array.isArray(schema.enum) && !isObject(value) && !Array.isArray(value)) {
    const choices = schema.enum.map(stringify);
    if (!choices.includes(stringify(value))) yield problem(path, `must be one of ${choices.join(", ")}`);
  }
  if (typeof value === "number" || typeof value === "bigint") {
    yield* checkRange(value, schema.minimum, schema.maximum, "", path);
  } else if (typeof value === "string") {
    yield* checkString(schema, value, path);
  } else if (Array.isArray(value)) {
    yield* checkRange(value.length, schema.minItems, schema.maxItems, " items long", path);
    if (schema.prefixItems) return;
    for (const [index, item] of value.entries()) yield* check(schema.items, item, [...path, index]);
  } else if (isObject(value)) {
    yield* checkObject(schema, value, path);
  }
}

function* checkString(
  { minLength, maxLength, pattern }: JsonObject,
  value: string,
  path: Path,
): Generator<string> {
  if (minLength !== undefined || maxLength !== undefined) {
    yield* checkRange([...value].length, minLength, maxLength, " characters long", path);
  }
  if (typeof pattern === "string" && !new RegExp(pattern, "u").test(value)) {
    yield problem(path, `must match ${pattern}`);
  }
}

function* checkObject(schema: JsonObject, value: JsonObject, path: Path): Generator<string> {
  const properties = isObject(schema.properties) ? schema.properties : {};
  for (const name of Array.isArray(schema.required) ? schema.required : []) {
    if (!Object.hasOwn(value, name)) yield problem([...path, name], "is required");
  }
  for (const [name, member] of Object.entries(value)) {
    if (Object.hasOwn(properties, name)) {
      yield* check(properties[name], member, [...path, name]);
    } else if (schema.additionalProperties === false && !schema.patternProperties) {
      yield problem([...path, name], `is not one of the parameters (${Object.keys(properties).join(", ")})`);
    }
  }
}

function* checkRange(
  size: number | bigint,
  min: unknown,
  max: unknown,
  unit: string,
  path: Path,
): Generator<string> {
  if (typeof min === "number" && size < min) yield problem(path, `must be at least ${min}${unit}`);
  if (typeof max === "number" && size > max) yield problem(path, `must be at most ${max}${unit}`);
}

function typeOf(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return typeof value === "bigint" || Number.isInteger(value) ? "integer" : typeof value;
}

function hasType(value: unknown, type: unknown): boolean {
  const actual = typeOf(value);
  return actual === type || (actual === "integer" && type === "number");
}
