import { findingsOf } from '../fleet/findings.js';
import { isEmpty } from '../output/previous.js';
import { isRendered } from '../resolve/cluster-plan.js';
import { clusterChanges } from './cluster-changes.js';
import { groupChanges } from './groups.js';
import { preview, type PreviewOptions } from './preview.js';
import { type Plan, PLAN_FORMAT } from './report.js';
import { isRoutine } from './wording.js';

/** What `render` would change. It writes nothing, and throws a `ProblemError` where `render` would. */
export async function plan(options: PreviewOptions = {}): Promise<Plan> {
  const { now = new Date() } = options;
  const fleet = await preview({ ...options, now });
  const groups = groupChanges(fleet);
  const withModuleChanges = new Set(groups.flatMap(({ clusters }) => clusters));
  const others = clusterChanges(fleet, withModuleChanges);
  const { errors, warnings } = findingsOf(fleet);
  return {
    format: PLAN_FORMAT,
    now: now.toISOString(),
    isFirstRender: isEmpty(fleet.previous),
    clusters: {
      total: fleet.plans.length,
      changed: new Set([...withModuleChanges, ...others.flatMap(({ clusters }) => clusters)]).size,
      failed: fleet.plans.filter((cluster) => !isRendered(cluster) && cluster.problems.length > 0).length,
    },
    groups,
    clusterChanges: others,
    errors,
    warnings: warnings.filter(({ code }) => !code.startsWith('held-') && code !== 'moved-object'),
  };
}

/** Whether there is a warning, or a hold that only a person can end. */
export function needsAttention({ groups, warnings }: Plan): boolean {
  return warnings.length > 0 || groups.some(({ held }) => held.some(({ hold }) => !isRoutine(hold)));
}
