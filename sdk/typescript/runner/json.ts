// JSON that keeps every digit of an integer. Node 20 shows a reviver no source text, so a large integer
// crosses JSON.parse and JSON.stringify as a string behind a mark that no peer can guess.
import { randomUUID } from "node:crypto";

const mark = randomUUID();
const marked = new RegExp(`"${mark}(-?\\d+)"`, "g");

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Like JSON.parse, but an integer that a number cannot hold becomes a BigInt. */
export function parse(text: string): unknown {
  const rounded = JSON.parse(text);
  if (!/\d{16}/.test(text)) return rounded;

  let inString = false;
  const quoted = text.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString;
    const large = !inString && /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
    return large ? `"${mark}${token}"` : token;
  });
  return JSON.parse(quoted, (_, value) =>
    typeof value === "string" && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  );
}

/** Like JSON.stringify, but a BigInt becomes its digits, and nothing built in that has contents becomes {}. */
export function stringify(value: unknown): string {
  return (JSON.stringify(value, replace) ?? "null").replace(marked, "$1");
}

function replace(this: JsonObject, key: string, value: unknown): unknown {
  // Read from the holder, since libraries give BigInt a toJSON that makes it a string.
  if (typeof this[key] === "bigint") return `${mark}${this[key]}`;
  if (typeof value === "bigint") return `${mark}${value}`;
  // Half an emoji, as slice() leaves it, would make a strict reader refuse the whole message.
  if (typeof value === "string") return value.toWellFormed();
  if (!isObject(value) || value.constructor === Object) return value;
  if (value instanceof Map || value instanceof URLSearchParams || value instanceof Headers) {
    return Object.fromEntries(value);
  }
  if (value instanceof Set) return [...value];
  if (value instanceof RegExp) return String(value);
  // The stack would show the model this machine's paths.
  if (value instanceof Error) return { ...value, name: value.name, message: value.message, stack: undefined };
  if (value instanceof Promise) throw new TypeError(`"${key}" is a promise: await it`);
  return value;
}
