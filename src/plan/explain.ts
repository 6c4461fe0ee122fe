import { fail, formatPosition, type Problem } from '../problem/problem.js';
import { suggest } from '../problem/suggest.js';
import type { HoldKind, Intent, ModuleExpectation } from '../record/expectation.js';
import { type ClusterPlan, isRendered } from '../resolve/cluster-plan.js';
import type { Reason } from '../resolve/decision.js';
import { locate, within } from '../yaml/origin.js';
import { preview, type PreviewOptions } from './preview.js';

export const EXPLANATION_FORMAT = 1;

export interface ModuleState {
  intent: Intent;
  version?: string;
  revision?: string;
  channel?: string;
}

/** Why a cluster has a module as it does. `explain -o json` prints it as it is. */
export interface Explanation {
  format: typeof EXPLANATION_FORMAT;
  now: string;
  cluster: string;
  module: string;
  /** As in the previous output. */
  rendered?: ModuleState;
  /** As after a render now. */
  next?: ModuleState;
  /** `wanted` is the version that the source asks for, and `until` the end of a hold that ends by itself. */
  hold?: { kind: HoldKind; wanted?: string; until?: string };
  /** In the order in which they applied. `source` is `file:line:column`. */
  reasons: { text: string; source?: string }[];
  /** What keeps the whole cluster at its last output. */
  errors: Problem[];
}

export async function explain(
  cluster: string,
  module: string,
  options: Omit<PreviewOptions, 'clusters' | 'selector'> = {},
): Promise<Explanation> {
  const { now = new Date() } = options;
  const { plans, source } = await preview({ ...options, now, clusters: [cluster] });
  const plan = plans[0] as ClusterPlan;
  const rendered = plan.memory?.expectation.modules ?? [];
  const known = new Set([
    ...source.catalog.keys(),
    ...[...rendered, ...(plan.cluster?.modules ?? [])].map(({ name }) => name),
  ]);
  if (!known.has(module))
    fail('unknown-module', `There is no module ${JSON.stringify(module)}. ${suggest(module, known)}`);

  const previous = rendered.find(({ name }) => name === module);
  const decision = isRendered(plan) ? plan.decisions.find(({ next }) => next.name === module) : undefined;
  const { next = previous, wanted, until, reasons = [reasonWithoutDecision(plan, module)] } = decision ?? {};
  return {
    format: EXPLANATION_FORMAT,
    now: now.toISOString(),
    cluster,
    module,
    rendered: previous && stateOf(previous),
    next: next && stateOf(next),
    hold: decision?.next.hold && { kind: decision.next.hold, wanted: wanted?.version, until: until?.toISOString() },
    reasons: reasons.map(withSource),
    errors: isRendered(plan) ? [] : plan.problems,
  };
}

function stateOf({ intent, version, revision, channel }: ModuleExpectation): ModuleState {
  return { intent, version, revision, channel };
}

function reasonWithoutDecision(plan: ClusterPlan, module: string): Reason {
  const at = (...path: string[]): Reason['origin'] => plan.cluster && within(plan.cluster.origin, ...path);
  if (!isRendered(plan) && plan.problems.length > 0)
    return { text: 'The cluster has errors, so it keeps its last output.' };
  if (!isRendered(plan) && plan.notice) return { text: plan.notice.message };
  return plan.paused
    ? {
        text: 'The cluster is labelled skip-reconciliation, so nothing in it changes.',
        origin: at('metadata', 'labels'),
      }
    : { text: `The spec does not list ${module}, and it is not mandatory.`, origin: at('spec', 'modules') };
}

function withSource({ text, origin }: Reason): Explanation['reasons'][number] {
  return origin ? { text, source: formatPosition(locate(origin)) } : { text };
}
