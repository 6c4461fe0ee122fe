import type { Cluster } from '../model/cluster.js';
import type { Source } from '../model/source.js';
import { fail } from '../problem/problem.js';
import type { Decision, Reason } from '../resolve/decision.js';
import { describeInstant, parseDuration } from '../schema/time.js';
import { readText, resolveLink } from '../source/tree.js';
import { locate, within } from '../yaml/origin.js';
import type { Span } from './calendar.js';
import type { Upgrade, Verdict } from './change.js';
import type { Freezes } from './freezes.js';
import type { MaintenancePolicy } from './policy.js';

const DEFAULT_MIN_REMAINING = '20m';

/** Throws a `ProblemError` where the policy is missing or faulty. */
export async function loadPolicy({ tree, settings }: Source, link: string): Promise<MaintenancePolicy> {
  const position = locate(settings.origin, 'maintenancePolicy');
  const text =
    readText(
      tree,
      resolveLink(tree, position.file, link, () => position),
    ) ?? fail('no-policy', `There is no file ${link}. Add it, or correct the path.`, position);
  // Time zones and Go's regular expressions are slow to load, and most runs need neither.
  const { MaintenancePolicy } = await import('./policy.js');
  return new MaintenancePolicy(text, parseDuration(settings.minWindowRemaining ?? DEFAULT_MIN_REMAINING));
}

/** As in lifecycle-manager, a mandatory module knows no windows. */
export function needsDowntime({ previous, next, template }: Decision): boolean {
  return !!template?.requiresDowntime && previous?.version !== next.version && next.chosenBy !== 'mandate';
}

export interface WindowContext {
  /** Unset where it could not be read. */
  policy?: MaintenancePolicy;
  freezes?: Freezes;
  now: number;
}

/** For an upgrade that needs downtime. */
export function judgeWindow({ module, version }: Upgrade, cluster: Cluster, context: WindowContext): Verdict {
  const { policy, now } = context;
  const needs = `${module} ${version} needs downtime`;
  const waitFor = (reason: Reason, until?: number): Verdict => ({
    reasons: [],
    wait: { kind: 'window', reason, until },
  });
  if (cluster.skipMaintenanceWindows) {
    const origin = within(cluster.origin, 'spec', 'skipMaintenanceWindows');
    return { reasons: [{ text: `${needs}, but the cluster skips maintenance windows.`, origin }] };
  }
  if (!policy) return waitFor({ text: `${needs}, and waits while the maintenance policy cannot be read. Fix it.` });
  const window = nextUnfrozenWindow(module, cluster, context);
  if (!window) {
    const text = `${needs}, but no maintenance window that is long enough lies ahead for this cluster. Add one, or set skipMaintenanceWindows in its spec.`;
    return waitFor({ text, origin: policy.origin });
  }
  const { begin, origin } = window;
  if (begin <= now) return { reasons: [{ text: `${needs}, and a maintenance window is open.`, origin }] };
  return waitFor(
    { text: `${needs}, and waits for the maintenance window on ${describeInstant(begin)}.`, origin },
    begin,
  );
}

function nextUnfrozenWindow(module: string, { labels }: Cluster, context: WindowContext): Span | undefined {
  const { policy, freezes, now } = context;
  for (let from = now; ;) {
    const window = policy?.nextWindow(labels, from);
    if (!window) return undefined;
    const begin = Math.max(window.begin, from);
    const thaw = freezes?.at(begin, module, labels)?.end;
    if (thaw === undefined || thaw === Infinity) return { ...window, begin };
    from = thaw;
  }
}
