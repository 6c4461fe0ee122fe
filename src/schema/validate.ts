import type { Static, TSchema } from '@sinclair/typebox';
import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { type Problem, ProblemError } from '../problem/problem.js';
import { redactUrls } from '../problem/redact.js';
import { nearest, suggest } from '../problem/suggest.js';
import { isRecord } from '../record/object.js';
import { locate, type Origin, type Path } from '../yaml/origin.js';
import type { YamlDocument } from '../yaml/read.js';

const MOST_PROBLEMS = 10;

// The schemas are our own, so checking and optimising them would only slow every start.
const ajv = new Ajv({
  allErrors: true,
  verbose: true,
  strict: false,
  meta: false,
  validateSchema: false,
  code: { optimize: false },
});
const validators = new WeakMap<TSchema, ValidateFunction>();

/** The document's value as the schema's type. Otherwise throws a `ProblemError` that places each fault. */
export function validate<T extends TSchema>(schema: T, { value, origin, duplicateKey }: YamlDocument): Static<T> {
  if (duplicateKey) {
    const message = `The key "${duplicateKey.key}" is given twice. Keep one.`;
    throw new ProblemError({ code: 'duplicate-key', message, position: duplicateKey.position });
  }
  const check = validators.get(schema) ?? ajv.compile(schema);
  validators.set(schema, check);
  if (check(value)) return value;
  const errors = check.errors?.slice(0, MOST_PROBLEMS * 10) ?? [];
  const worthTelling = errors.filter((error) => !isEcho(error, errors)).slice(0, MOST_PROBLEMS);
  throw new ProblemError(...worthTelling.map((error) => toProblem(error, origin)));
}

/** Throws where two items of a list have the same key. `path` leads to the list. */
export function requireUnique(keys: readonly string[], what: string, origin: Origin, ...path: Path): void {
  const seen = new Map<string, number>();
  keys.forEach((key, index) => {
    const first = seen.get(key);
    if (first !== undefined) {
      const message = `The ${what} "${key}" is already listed on line ${locate(origin, ...path, first).line}. Keep one.`;
      throw new ProblemError({ code: 'duplicate-entry', message, position: locate(origin, ...path, index) });
    }
    seen.set(key, index);
  });
}

// A misspelt field is also a missing one, and ajv sums up some keywords after their details.
function isEcho(error: ErrorObject, all: ErrorObject[]): boolean {
  if (error.keyword === 'propertyNames' || error.keyword === 'if') return true;
  return (
    error.keyword === 'required' &&
    all.some(
      (other) =>
        other.keyword === 'additionalProperties' &&
        other.instancePath === error.instancePath &&
        nearest(String(other.params.additionalProperty), [String(error.params.missingProperty)]) !== undefined,
    )
  );
}

function toProblem(error: ErrorObject, origin: Origin): Problem {
  const path = error.instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const field =
    path
      .map((step) => (/^\d+$/.test(step) ? `[${step}]` : `.${step}`))
      .join('')
      .replace(/^\./, '') || 'The document';
  const key = (error.params.additionalProperty as string | undefined) ?? error.propertyName;
  return {
    code: error.keyword === 'additionalProperties' ? 'unknown-field' : 'invalid-field',
    message: describe(error, field),
    position: locate(origin, ...path, ...(key === undefined ? [] : [key])),
  };
}

function describe({ keyword, params, data, parentSchema, message }: ErrorObject, field: string): string {
  const hint = parentSchema?.patternHint as string | undefined;
  switch (keyword) {
    case 'additionalProperties': {
      const name = String(params.additionalProperty);
      return `${field} has no field "${name}". ${suggest(name, Object.keys((parentSchema?.properties ?? {}) as object))}`;
    }
    case 'required':
      return `${field} needs the field "${String(params.missingProperty)}". Add it.`;
    case 'enum':
      return `${field} cannot be ${show(data)}. ${suggest(String(data), (params.allowedValues as unknown[]).map(String))}`;
    case 'pattern':
      return `${field} cannot be ${show(data)}. Use ${hint ?? `text that matches ${String(params.pattern)}`}.`;
    case 'type':
      return describeType(field, [params.type as string | string[]].flat(), data, hint);
    default:
      return `${field} ${message ?? 'is invalid'}. Correct it.`;
  }
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping',
  integer: 'a whole number',
  number: 'a number',
  null: 'empty',
};

function describeType(field: string, types: string[], data: unknown, hint: string | undefined): string {
  const fault = `${field} must be ${types.map((type) => TYPE_NAMES[type]).join(' or ')}, but YAML reads it as ${show(data)}.`;
  if (data === null) return `${fault} Give it a value, or remove it.`;
  if (typeof data === 'object') return `${fault} Check its indentation and dashes.`;
  if (types.includes('string')) return `${fault} Put it in quotes${hint ? `, and use ${hint}` : ''}.`;
  return `${fault} ${types.some((type) => type === 'object' || type === 'array') ? 'Correct it.' : 'Write it without quotes.'}`;
}

function show(data: unknown): string {
  if (data === null) return 'empty';
  if (Array.isArray(data)) return 'a list';
  if (isRecord(data)) return 'a mapping';
  return typeof data === 'string'
    ? JSON.stringify(redactUrls(data).slice(0, 120))
    : (data as number | boolean).toString();
}
