import { formatProblem } from '../problem/problem.js';
import type { ModuleExpectation } from '../record/expectation.js';
import { type ClusterPlan, isRendered } from '../resolve/cluster-plan.js';
import type { Decision } from '../resolve/decision.js';
import type { ClusterSnapshot, ModuleSnapshot } from '../rollout/snapshot.js';

/** In place of a version or a revision. */
export const REMOVED = 'removed';
export const UNMANAGED = 'unmanaged';

/** Puts what git wants and has rendered beside what the cluster reported. */
export function compare(
  name: string,
  plan: ClusterPlan | undefined,
  seen: ClusterSnapshot | undefined,
): ClusterSnapshot {
  const report: ClusterSnapshot = seen ?? { name, contact: 'unknown', modules: [] };
  const rendered = plan?.memory?.expectation.modules ?? [];
  const decisions = plan && isRendered(plan) ? plan.decisions : [];
  const names = new Set([...report.modules, ...rendered, ...decisions.map(({ next }) => next)].map((one) => one.name));

  const modules = [...names].sort().flatMap((module): ModuleSnapshot[] => {
    const named = (one: { name: string }): boolean => one.name === module;
    const [entry, reported] = [rendered.find(named), report.modules.find(named)];
    const decision = decisions.find(({ next }) => named(next));
    // A marker stays in the output for good, long after its module is gone.
    if (!reported && entry?.intent === 'remove' && decision?.next.intent !== 'install') return [];
    const { applied, state, healthy = false, healthySince, message, blockers } = reported ?? {};
    return [
      {
        name: module,
        wanted: decision && wantedBy(decision),
        rendered: entry && (entry.revision ?? markerOf(entry)),
        applied,
        state,
        healthy,
        healthySince,
        message,
        hold: entry?.hold && { kind: entry.hold, message: entry.message },
        blockers,
      },
    ];
  });
  return { ...report, notice: plan && noticeOf(plan), modules };
}

/** A report that is too old to open a wave proves nothing here either. */
export function asOutdated(report: ClusterSnapshot): ClusterSnapshot {
  if (report.contact !== 'live') return report;
  return {
    ...report,
    contact: 'stale',
    message: `The last snapshot is from ${report.observedAt}.`,
    modules: report.modules.map((module) => ({ ...module, healthy: false, healthySince: undefined })),
  };
}

function wantedBy({ next, wanted }: Decision): string | undefined {
  if (next.hold) return wanted?.version ?? REMOVED;
  return next.intent === 'install' ? next.version : markerOf(next);
}

function markerOf({ intent }: ModuleExpectation): string {
  return intent === 'remove' ? REMOVED : UNMANAGED;
}

function noticeOf(plan: ClusterPlan): string | undefined {
  const problem = isRendered(plan) ? undefined : (plan.problems[0] ?? plan.notice);
  if (problem) return formatProblem(problem);
  return plan.paused && 'The cluster is labelled skip-reconciliation.';
}
