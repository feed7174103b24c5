import { check, Flaw, type Path, problem } from "./check.ts";
import { isObject, type JsonObject } from "./json.ts";
import { expandFields, isTypeName } from "./short.ts";

/** A tool's parameters, whichever way they were written. */
export interface Input {
  schema: JsonObject;
  /** Returns what `run` should get, or what is wrong with the arguments. */
  read(args: JsonObject): Promise<{ value: unknown; problems: string[] }>;
}

/** The parts of Standard Schema and Standard JSON Schema that we use. */
interface Standard {
  vendor: string;
  jsonSchema?: { input(options: { target: string }): JsonObject };
  validate(value: unknown): Validated | Promise<Validated>;
}

interface Validated {
  value?: unknown;
  issues?: { message: string; path?: (PropertyKey | { key: PropertyKey })[] }[];
}

/** Reads the `input` of a definition, or throws what is wrong with it. */
export function inputOf(input: unknown): Input {
  const standard: Standard | undefined = Object(input)["~standard"];
  if (standard) return fromStandard(standard);
  if (!isObject(input)) throw new Flaw("input must be the short form, a JSON Schema or a Standard Schema");
  if (input.type === "object") return fromJsonSchema(input);
  const { schema, complete } = expandFields(input, ["input"]);
  return checked(schema, complete);
}

function checked(schema: JsonObject, complete: (args: unknown) => unknown): Input {
  return {
    schema,
    async read(args) {
      const value = complete(args);
      return { value, problems: [...check(schema, value, [])] };
    },
  };
}

function fromJsonSchema(schema: JsonObject): Input {
  const { properties = {}, required = [] } = schema;
  const advice = 'An input with type: "object" is read as a JSON Schema';
  if (!isObject(properties)) throw new Flaw(`input.properties must be an object. ${advice}`);
  if (!Array.isArray(required)) throw new Flaw(`input.required must be a list of names. ${advice}`);
  for (const [name, property] of Object.entries(properties)) {
    if (!isObject(property) && typeof property !== "boolean") {
      throw new Flaw(`input.properties.${name} must be a schema, such as { type: "string" }. ${advice}`);
    }
  }
  for (const [key, value] of Object.entries(schema)) {
    // The short form, with a parameter named "type", would pass for a schema that accepts anything.
    if (!["type", "title", "description"].includes(key) && isTypeName(value)) {
      throw new Flaw(
        `input.${key} is not a keyword. ${advice}; in the short form, write type: { type: "object" }`,
      );
    }
  }
  return checked(schema, (args) => args);
}

function fromStandard(standard: Standard): Input {
  const advice =
    "Use the short form, a JSON Schema, or a library with Standard JSON Schema, such as Zod 4.2 or newer";
  if (!standard.jsonSchema)
    throw new Flaw(`this ${standard.vendor} schema cannot give a JSON Schema. ${advice}`);
  let schema: JsonObject;
  try {
    schema = standard.jsonSchema.input({ target: "draft-2020-12" });
  } catch (error) {
    throw new Flaw(`this ${standard.vendor} schema cannot give a JSON Schema`, { cause: error });
  }
  if ((schema.type ?? "object") !== "object") throw new Flaw("input must describe an object");
  return {
    schema: { ...schema, type: "object" },
    async read(args) {
      const { value, issues = [] } = await standard.validate(args);
      const problems = issues.map(({ message, path = [] }) => {
        const keys: Path = path.map((step) => String(typeof step === "object" ? step.key : step));
        return problem(keys, message);
      });
      return { value, problems };
    },
  };
}
