import { type Static, type TSchema, Type } from '@sinclair/typebox';
import { fail } from '../problem/problem.js';
import { isRecord } from '../record/object.js';
import { closed, LabelSelector, optional } from '../schema/schema.js';
import { CLOCK, DATE, OFFSET } from '../record/instant.js';
import { validate } from '../schema/validate.js';
import { startOf } from '../source/tree.js';
import { locate, type Origin, within } from '../yaml/origin.js';
import { readYaml, type YamlDocument } from '../yaml/read.js';
import type { SourceText } from '../yaml/syntax.js';

const Time = Type.String({
  pattern: `^(?:${DATE}T)?${CLOCK}${OFFSET}?$`,
  patternHint: 'a time such as 21:00:00Z or 2027-01-09T21:00:00+01:00',
});
const timeZone = optional(Type.String());
const pattern = optional(Type.String({ maxLength: 100_000 }));

const WindowEntry = closed({ days: optional(Type.Array(Type.String())), begin: Time, end: Time, timeZone });
export type WindowEntry = Static<typeof WindowEntry>;

const Match = closed({ globalAccountID: pattern, plan: pattern, region: pattern, platformRegion: pattern });
export type Match = Static<typeof Match>;

const PolicyDocument = closed({
  timeZone,
  rules: optional(
    Type.Array(
      closed({
        match: optional(Match),
        selector: optional(LabelSelector),
        timeZone,
        windows: optional(Type.Array(WindowEntry, { maxItems: 1000 })),
      }),
      { maxItems: 10_000 },
    ),
  ),
  default: optional(WindowEntry),
});

// Some policies use these names. lifecycle-manager ignores them, and so opens the window for the whole day.
const OTHER_NAMES = new Map([
  ['timebegin', 'begin'],
  ['timeend', 'end'],
]);

/** A policy's text as JSON or YAML, bare or in the ConfigMap that lifecycle-manager mounts. */
export function readPolicyDocument(source: SourceText): { policy: Static<typeof PolicyDocument>; origin: Origin } {
  const outer = onlyDocument(source);
  const document = isRecord(outer.value) && outer.value.kind === 'ConfigMap' ? unwrap(outer, outer.value.data) : outer;
  const { value, origin } = document;
  const policy = validate(PolicyDocument, { ...document, value: asGoReads(value, PolicyDocument, origin) });
  return { policy, origin };
}

function onlyDocument(source: SourceText): YamlDocument {
  const [document, second] = readYaml(source);
  if (second) fail('invalid-policy', 'The policy must be one document. Merge this one in.', locate(second.origin));
  return document ?? fail('invalid-policy', 'The policy is empty. Give it rules or a default.', startOf(source.file));
}

function unwrap({ origin }: YamlDocument, data: unknown): YamlDocument {
  const entries = Object.entries(isRecord(data) ? data : {});
  const [key, text] = entries.find(([name]) => name === 'policy.json' || entries.length === 1) ?? [];
  if (typeof text !== 'string') {
    fail('invalid-policy', 'This ConfigMap has no policy. Put it under the key policy.json.', locate(origin, 'data'));
  }
  return onlyDocument({ file: `${origin.source.file}[${key}]`, text });
}

/** Go's JSON reader takes a field's name in any case, and null for an absent field. */
function asGoReads(value: unknown, schema: TSchema | undefined, origin: Origin): unknown {
  if (Array.isArray(value)) {
    return value.map((item, index) => asGoReads(item, schema?.items as TSchema | undefined, within(origin, index)));
  }
  const fields = schema?.properties as Record<string, TSchema> | undefined;
  if (!fields || !isRecord(value)) return value;
  const result = new Map<string, unknown>();
  for (const [key, field] of Object.entries(value)) {
    const wanted = OTHER_NAMES.get(key.toLowerCase()) ?? key.toLowerCase();
    const name = Object.keys(fields).find((candidate) => candidate.toLowerCase() === wanted);
    if (name === undefined) result.set(key, field);
    else if (result.has(name)) fail('duplicate-key', `"${name}" is given twice. Keep one.`, locate(origin, key));
    else if (field !== null) result.set(name, asGoReads(field, fields[name], within(origin, key)));
  }
  return Object.fromEntries(result);
}
