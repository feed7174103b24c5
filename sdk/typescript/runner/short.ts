// The short form of a tool's parameters, expanded to JSON Schema.
import { check, Flaw, type Path, problem } from "./check.ts";
import { isObject, type JsonObject, parse, stringify } from "./json.ts";

interface Expanded {
  schema: JsonObject;
  /** Puts in defaults and BigInts, and drops a null given for an optional parameter. It refuses nothing. */
  complete(value: unknown): unknown;
}

interface Parameter extends Expanded {
  optional: boolean;
}

const typeName = /^(string|number|integer|bigint|boolean|object|array)(\[\])?(\?)?$/;

const isString = (value: unknown) => typeof value === "string";
const isCount = (value: unknown) => Number.isInteger(value) && (value as number) >= 0;

/** What may stand beside `type`, and the values that each key takes. */
const keywords: Record<string, (value: unknown) => boolean> = {
  title: isString,
  description: isString,
  optional: (value) => typeof value === "boolean",
  default: () => true,
  enum: (value) => Array.isArray(value) && value.length > 0,
  properties: isObject,
  items: () => true,
  minimum: Number.isFinite,
  maximum: Number.isFinite,
  minLength: isCount,
  maxLength: isCount,
  minItems: isCount,
  maxItems: isCount,
  pattern: (value) => typeof value === "string" && Boolean(new RegExp(value, "u")),
  format: isString,
};

export function isTypeName(value: unknown): boolean {
  return typeof value === "string" && typeName.test(value);
}

/** Expands parameters given by name, or throws what is wrong with one. */
export function expandFields(fields: JsonObject, path: Path): Expanded {
  const parameters = Object.entries(fields).map(([name, field]) => ({
    name,
    ...expand(field, [...path, name]),
  }));
  const required = parameters.filter(({ optional }) => !optional).map(({ name }) => name);
  return {
    schema: {
      type: "object",
      properties: Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
      ...(required.length > 0 && { required }),
      // Some clients invent an argument for a tool that has none.
      ...(parameters.length > 0 && { additionalProperties: false }),
    },
    complete(value) {
      if (!isObject(value)) return value;
      const given = new Map(Object.entries(value));
      for (const { name, optional, schema, complete } of parameters) {
        if (optional && given.get(name) === null) given.delete(name);
        if (!given.has(name) && schema.default !== undefined)
          given.set(name, parse(stringify(schema.default)));
        if (given.has(name)) given.set(name, complete(given.get(name)));
      }
      return Object.fromEntries(given);
    },
  };
}

function expand(field: unknown, path: Path): Parameter {
  if (typeof field === "string") return expandDescribed({ type: field }, path);
  if (!isObject(field))
    throw mistake(path, 'must be a type such as "string", or an object such as { type: "string" }');
  if ("~standard" in field)
    throw mistake(path, "is a library's schema. Make the whole input one, as z.object does");
  if (typeof field.type === "string") return expandDescribed(field, path);
  return { ...expandFields(field, path), optional: false };
}

function expandDescribed({ type, ...rest }: JsonObject, path: Path): Parameter {
  const [, base, list, question] = typeName.exec(String(type)) ?? [];
  if (!base) {
    const types =
      "string, number, integer, bigint, boolean, object or array, with [] for a list and ? if optional";
    throw mistake(path, `has the unknown type "${type}". Use ${types}`);
  }
  for (const [key, value] of Object.entries(rest)) {
    if (!Object.hasOwn(keywords, key)) {
      const advice = 'For an object with a field named "type", write { type: "object", properties: { ... } }';
      throw mistake(path, `has the unknown key "${key}". ${advice}`);
    }
    if (value !== undefined && !keywords[key]?.(value))
      throw mistake([...path, key], `cannot be ${stringify(value)}`);
  }
  // In "string[]", these speak of the list and all other keys of its items.
  const { optional, title, description, default: fallback, minItems, maxItems, ...ofItem } = rest;
  const item = expandType(base, ofItem, path);
  const { schema: bare, complete } = list ? listOf(item) : item;
  const schema = { ...bare, title, description, default: fallback, minItems, maxItems };
  if (fallback !== undefined) {
    for (const unfit of check(schema, complete(fallback), [...path, "default"])) throw new Flaw(unfit);
  }
  return { schema, complete, optional: Boolean(question || optional) || fallback !== undefined };
}

function expandType(base: string, { properties, items, ...limits }: JsonObject, path: Path): Expanded {
  if (properties !== undefined && base !== "object")
    throw mistake(path, 'has properties, so its type must be "object"');
  if (items !== undefined && base !== "array") throw mistake(path, 'has items, so its type must be "array"');

  let expanded: Expanded = { schema: { type: base }, complete: (value) => value };
  if (isObject(properties)) expanded = expandFields(properties, path);
  if (base === "array") {
    // Some providers refuse an array that has no `items`.
    expanded = listOf(items === undefined ? { ...expanded, schema: {} } : expand(items, [...path, "items"]));
  }
  if (base === "bigint") {
    const complete = (value: unknown) => (Number.isSafeInteger(value) ? BigInt(value as number) : value);
    expanded = { schema: { type: "integer" }, complete };
  }
  for (const choice of (limits.enum ?? []) as unknown[]) {
    for (const unfit of check(expanded.schema, choice, [...path, "enum"])) throw new Flaw(unfit);
  }
  return { schema: { ...expanded.schema, ...limits }, complete: expanded.complete };
}

function listOf(item: Expanded): Expanded {
  return {
    schema: { type: "array", items: item.schema },
    complete: (value) => (Array.isArray(value) ? value.map(item.complete) : value),
  };
}

function mistake(path: Path, what: string): Flaw {
  return new Flaw(problem(path, what));
}
