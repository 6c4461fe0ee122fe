import type { Brake } from '../model/settings/rollout.js';
import { rulesFor, type Settings } from '../model/settings/settings.js';
import { modulesIn, type Source } from '../model/source.js';
import { sameVersion } from '../model/version.js';
import type { Problem } from '../problem/problem.js';
import type { Labels } from '../record/object.js';
import type { Reason } from '../resolve/decision.js';
import { parseInstant } from '../schema/time.js';
import { locate, within } from '../yaml/origin.js';
import type { Upgrade } from './change.js';

/** The override that lets an upgrade skip a brake. */
export function overrideFor(
  { module, version }: Upgrade,
  brake: Brake,
  labels: Labels,
  settings: Settings,
  now: number,
): Reason | undefined {
  const match = rulesFor(settings, 'overrides', module, labels).find(
    ({ rule }) =>
      sameVersion(rule.version, version) && (rule.skip ?? ['waves']).includes(brake) && now < Date.parse(rule.expires),
  );
  if (!match) return undefined;
  const { expires, reason } = match.rule;
  const text = `An override lets ${module} ${version} skip the ${brake} until ${expires}: ${JSON.stringify(reason)}.`;
  return { text, origin: match.origin };
}

/** Warns of overrides that have no effect. Throws for an expiry that is no date. */
export function idleOverrides(source: Source, now: number): Problem[] {
  const { settings } = source;
  return (settings.overrides ?? []).flatMap(({ module, version, expires }, index): Problem[] => {
    const origin = within(settings.origin, 'overrides', index);
    if (parseInstant(expires, within(origin, 'expires')) <= now) {
      const message = `The override for ${module} ${version} expired at ${expires}. Remove it, or extend it.`;
      return [{ code: 'expired-override', message, position: locate(origin, 'expires') }];
    }
    const templates = modulesIn(source).flatMap((known) => (known.name === module ? known.templates : []));
    if (templates.some((template) => sameVersion(template.version, version))) return [];
    const message = `No ModuleTemplate has ${module} ${version}, so this override does nothing. Correct it.`;
    return [{ code: 'idle-override', message, position: locate(origin) }];
  });
}
