import type { Risk } from '../model/settings/modules.js';
import { rulesFor, type Settings } from '../model/settings/settings.js';
import type { Template } from '../model/template.js';
import { sameVersion } from '../model/version.js';
import type { Labels } from '../record/object.js';
import type { Reason } from './decision.js';

/** The `accept` entry that lets a cluster move to this version despite a risk. */
export function acceptance(
  settings: Settings,
  labels: Labels,
  { module, version }: Template,
  risk: Risk,
): Reason | undefined {
  const match = rulesFor(settings, 'accept', module, labels).find(
    ({ rule }) => sameVersion(rule.version, version) && rule.risks.includes(risk),
  );
  return match && { text: `The settings accept the risk "${risk}" for ${module} ${version}.`, origin: match.origin };
}

/** The entry to write, for a hold's message. */
export function acceptanceHint({ module, version }: Template, risk: Risk): string {
  return `accept: [{module: ${module}, version: ${version}, risks: [${risk}]}]`;
}
