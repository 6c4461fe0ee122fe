import { fail } from '../problem/problem.js';
import type { LabelSelector } from '../record/selector.js';
import { requireUnique, validate } from '../schema/validate.js';
import { locate, type Origin, within } from '../yaml/origin.js';
import type { YamlDocument } from '../yaml/read.js';
import { ReleaseMetaDocument } from './kyma-schema.js';

export interface Assignment {
  version: string;
  origin: Origin;
}

export interface ReleaseMeta {
  module: string;
  component?: string;
  channels: Map<string, Assignment>;
  mandatory?: Assignment;
  kymaSelector?: LabelSelector;
  origin: Origin;
}

export function readReleaseMeta(document: YamlDocument): ReleaseMeta {
  const { spec } = validate(ReleaseMetaDocument, document);
  const { origin } = document;
  if (!spec.channels === !spec.mandatory) {
    fail(
      'invalid-field',
      'A ModuleReleaseMeta has either channels or mandatory. Give exactly one.',
      locate(origin, 'spec'),
    );
  }
  const channels = spec.channels ?? [];
  requireUnique(
    channels.map(({ channel }) => channel),
    'channel',
    origin,
    'spec',
    'channels',
  );
  return {
    module: spec.moduleName,
    component: spec.ocmComponentName,
    channels: new Map(
      channels.map(({ channel, version }, index) => [
        channel,
        { version, origin: within(origin, 'spec', 'channels', index, 'version') },
      ]),
    ),
    mandatory: spec.mandatory && { ...spec.mandatory, origin: within(origin, 'spec', 'mandatory', 'version') },
    kymaSelector: spec.kymaSelector,
    origin,
  };
}
