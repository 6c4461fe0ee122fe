import { type Static, Type } from '@sinclair/typebox';
import { closed, DnsLabel, LabelSelector, oneOf, optional, text, Version } from '../../schema/schema.js';
import { duration, Instant } from '../../schema/time.js';

const selector = optional(LabelSelector);

const Wave = closed({
  name: DnsLabel,
  selector,
  soak: optional(duration('How long this wave must be Ready before later ones start.')),
  failureBudget: optional(
    Type.Unsafe<number | string>({
      type: ['integer', 'string'],
      minimum: 0,
      pattern: '^\\d{1,2}%$',
      patternHint: 'a number of clusters, or a share from 0% to 99%',
      description: 'How many clusters of this wave need not be Ready. Default: 0.',
    }),
  ),
});
export type Wave = Static<typeof Wave>;

const Freeze = closed({
  reason: text('Shown with each hold.'),
  module: optional(DnsLabel),
  selector,
  begin: optional(Instant),
  end: optional(Instant),
});

const Brake = oneOf(['waves', 'windows', 'freezes']);
export type Brake = Static<typeof Brake>;

const Override = closed({
  module: DnsLabel,
  version: Version,
  selector,
  reason: text('For the record.'),
  expires: Instant,
  skip: optional(Type.Array(Brake, { minItems: 1, description: 'What it need not wait for. Default: waves.' })),
});

export const rolloutSettings = {
  maintenancePolicy: optional(
    Type.String({
      pattern: '\\.(?:json|ya?ml)$',
      patternHint: 'the path of a .json or .yaml file',
      description: "The maintenance windows, in lifecycle-manager's format.",
    }),
  ),
  minWindowRemaining: optional(duration('No upgrade starts later in a window. Default: 20m.')),
  waves: optional(Type.Array(Wave, { description: 'The order of upgrades. Clusters that no wave picks go last.' })),
  snapshotMaxAge: optional(duration('An older status snapshot opens no wave. Default: 1h.')),
  freezes: optional(Type.Array(Freeze, { description: 'Times in which installed modules stay as they are.' })),
  overrides: optional(Type.Array(Override, { description: 'Lets one version skip the queue, until it expires.' })),
};
