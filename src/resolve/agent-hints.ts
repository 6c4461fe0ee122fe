import { rulesFor, type Settings } from '../model/settings/settings.js';
import type { ModuleExpectation } from '../record/expectation.js';
import type { Labels } from '../record/object.js';
import type { Decision } from './decision.js';

/** The API versions of each CRD in a revision, by the CRD's name. */
export type CrdVersions = (module: ModuleExpectation) => Map<string, string[]>;

/** Adds what the agent needs to know, and cannot learn from a revision's record. */
export function withAgentHints(
  decision: Decision,
  settings: Settings,
  labels: Labels,
  crdVersions: CrdVersions,
): Decision {
  const { next } = decision;
  const exempt = rulesFor(settings, 'exemptions', next.name, labels).map(({ rule }) => ({
    kind: rule.kind,
    selector: rule.objects,
  }));
  const dropsVersions = droppedVersions(decision, crdVersions);
  if (exempt.length === 0 && !dropsVersions) return decision;
  return { ...decision, next: { ...next, exempt: exempt.length > 0 ? exempt : undefined, dropsVersions } };
}

// If the API server refuses a CRD, the engine applies nothing else. The new record never arrives to tell why.
function droppedVersions({ previous, next }: Decision, crdVersions: CrdVersions): ModuleExpectation['dropsVersions'] {
  if (!previous?.revision || !next.revision) return undefined;
  if (previous.revision === next.revision) return previous.dropsVersions;
  const before = crdVersions(previous);
  const dropped = [...crdVersions(next)]
    .map(([crd, versions]): [string, string[]] => {
      const earlier = new Set([...(previous.dropsVersions?.[crd] ?? []), ...(before.get(crd) ?? [])]);
      return [crd, [...earlier].filter((version) => !versions.includes(version))];
    })
    .filter(([, versions]) => versions.length > 0);
  return dropped.length > 0 ? Object.fromEntries(dropped) : undefined;
}
