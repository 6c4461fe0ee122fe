import { type Static, type TOptional, type TString, Type } from '@sinclair/typebox';
import { DATE } from '../../record/instant.js';
import { closed, DnsLabel, flag, FreeObject, LabelSelector, optional, text, Version } from '../../schema/schema.js';
import { DefaultCR } from '../kyma-schema.js';

const exception = {
  module: DnsLabel,
  selector: optional(LabelSelector),
  owner: optional(text('Who answers for this exception.')),
  reason: optional(text('For the reviewer.')),
  expires: optional(
    Type.String({
      pattern: `^${DATE}$`,
      patternHint: 'a date such as 2027-03-31',
      description: 'After this day, in UTC, every plan and render warns. The exception stays in force.',
    }),
  ),
};
const versions = optional(text('Only for the versions in this semver range, such as "<1.5.0".'));

const Pin = closed({ ...exception, version: Version });

const matches = (what: string): TOptional<TString> =>
  optional(Type.String({ description: `A regular expression for the whole ${what}.` }));

const Patch = closed({
  ...exception,
  versions,
  patch: optional(
    Type.Unsafe<string | object>({
      type: ['string', 'array', 'object'],
      description: 'A strategic merge patch or a JSON patch, as text or as plain YAML.',
    }),
  ),
  path: optional(text('A file with such a patch.')),
  target: optional(
    closed({
      group: matches('API group'),
      version: matches('API version'),
      kind: matches('kind'),
      name: matches('name'),
      namespace: matches('namespace'),
      labelSelector: optional(text("Over the objects' labels, as for kubectl -l.")),
      annotationSelector: optional(text("Over the objects' annotations.")),
    }),
  ),
  options: optional(
    closed({
      allowNameChange: optional(flag('A strategic merge patch may rename its target.')),
      allowKindChange: optional(flag("A strategic merge patch may change its target's kind.")),
    }),
  ),
});
export type Patch = Static<typeof Patch>;

const ModuleCR = closed({
  ...exception,
  versions,
  settings: optional(
    Type.Unsafe<Record<string, unknown>>({
      type: 'object',
      description: 'Fields that the agent keeps applied, as a JSON merge patch.',
      properties: {
        metadata: closed({ labels: optional(FreeObject), annotations: optional(FreeObject) }),
        spec: FreeObject,
      },
    }),
  ),
  replacement: optional(Type.Object(DefaultCR.properties, { description: 'Created in place of the default CR.' })),
});

export const exceptionSettings = {
  pins: optional(Type.Array(Pin, { description: 'Versions in place of the channel. The last one that applies wins.' })),
  patches: optional(
    Type.Array(Patch, { description: "Changes to a module's objects, which kustomize applies in order." }),
  ),
  moduleCRs: optional(Type.Array(ModuleCR, { description: "Configuration of a module's CR. Later entries win." })),
};
