import { idleTrustRules } from '../manifest/idle-trust.js';
import { append } from '../memo/memo.js';
import { formatProblem, type Problem } from '../problem/problem.js';
import { isRendered } from '../resolve/cluster-plan.js';
import type { Decision } from '../resolve/decision.js';
import type { FleetDecisions } from './decide.js';

const MOST_NAMED = 3;

export interface Findings {
  errors: Problem[];
  /** Holds, and clusters without a spec. */
  warnings: Problem[];
}

/** Each fault once, with the clusters that it concerns. */
export function findingsOf({ source, previous, plans, ...others }: FleetDecisions): Findings {
  const errors = new Grouped();
  const warnings = new Grouped();
  for (const problem of [...source.unreadable, ...[...source.catalog.values()].flatMap(({ problems }) => problems)])
    errors.add(problem);
  for (const problem of others.errors) errors.add(problem);
  for (const problem of [...previous.warnings, ...others.warnings, ...idleTrustRules(source)]) warnings.add(problem);
  for (const plan of plans) {
    if (isRendered(plan)) {
      for (const decision of plan.decisions) if (decision.next.hold) warnings.add(holdWarning(decision), plan.name);
    } else {
      for (const problem of plan.problems) errors.add(problem, plan.name);
      if (plan.notice?.state === 'Warning')
        warnings.add({ code: 'spec-vanished', message: plan.notice.message }, plan.name);
    }
  }
  return { errors: errors.list(), warnings: warnings.list() };
}

function holdWarning({ next, reasons, holdPosition }: Decision): Problem {
  return { code: `held-${next.hold}`, message: reasons.at(-1)?.text ?? '', position: holdPosition };
}

export function describeClusters(names: readonly string[]): string {
  if (names.length === 1) return `cluster ${names.join()}`;
  return `${names.length} clusters: ${names.slice(0, MOST_NAMED).join(', ')}${names.length > MOST_NAMED ? ', …' : ''}`;
}

class Grouped {
  private readonly problems = new Map<string, Problem>();
  private readonly clusters = new Map<string, string[]>();

  add(problem: Problem, ...clusters: string[]): void {
    const key = formatProblem(problem);
    this.problems.set(key, problem);
    append(this.clusters, key, ...clusters);
  }

  list(): Problem[] {
    return [...this.problems].map(([key, problem]) => {
      const names = this.clusters.get(key) ?? [];
      return names.length === 0 ? problem : { ...problem, message: `${problem.message} (${describeClusters(names)})` };
    });
  }
}
