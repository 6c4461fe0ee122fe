import { versionsOf } from '../manifest/crd.js';
import { Memo } from '../memo/memo.js';
import { parseSelector } from '../model/selector-text.js';
import { readSource, type Source } from '../model/source.js';
import type { RenderedOutput } from '../output/previous.js';
import { fail, type Problem, ProblemError, problemsOf } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import { suggest } from '../problem/suggest.js';
import { isCrd } from '../record/object.js';
import { matchesSelector } from '../record/selector.js';
import { type CrdVersions, withAgentHints } from '../resolve/agent-hints.js';
import { checkExceptions } from '../resolve/check-exceptions.js';
import { type ClusterPlan, failed, isRendered, type RenderPlan } from '../resolve/cluster-plan.js';
import type { Decision } from '../resolve/decision.js';
import { ModuleCRs } from '../resolve/module-crs.js';
import { resolveFleet } from '../resolve/resolve-fleet.js';
import { UpgradeChecks } from '../resolve/upgrade-checks.js';
import { Rollout } from '../rollout/rollout.js';
import { loadHistory } from './history.js';
import { Revisions } from './revisions.js';
import type { SourceCheckout } from './source-checkout.js';

export interface ClusterSelection {
  /** Only these clusters. */
  clusters?: string[];
  /** Only the clusters whose labels match, written as for `kubectl -l`. */
  selector?: string;
}

export interface DecideOptions extends ClusterSelection {
  /** The time to decide by. Default: the clock. */
  now?: Date;
  progress?: Progress;
}

/** What becomes of each selected cluster, before any file is made. */
export interface FleetDecisions {
  source: Source;
  /** The commit that the source is at, if it is in git. */
  commit?: string;
  previous: RenderedOutput;
  plans: ClusterPlan[];
  revisions: Revisions;
  /** Those that belong to no cluster's plan. */
  errors: Problem[];
  warnings: Problem[];
  /** Whether some clusters were left out. */
  isPartial: boolean;
}

export async function decideFleet(
  { tree, skip, history }: SourceCheckout,
  previous: RenderedOutput,
  options: DecideOptions,
  onceRead?: (source: Source) => void,
): Promise<FleetDecisions> {
  const source = readSource(tree, { skip, progress: options.progress });
  onceRead?.(source);
  return decideSource(source, history, previous, options);
}

export async function decideSource(
  source: Source,
  history: SourceCheckout['history'],
  previous: RenderedOutput,
  options: DecideOptions,
): Promise<FleetDecisions> {
  const { progress, now = new Date() } = options;
  // The whole fleet is resolved, so that a selection cannot slip under the cap on removals.
  const resolved = resolveFleet(source, previous, await loadHistory(source, history, previous));
  const exceptionWarnings = checkExceptions(source, resolved, now);
  const revisions = new Revisions(source, previous.tree, now);
  const attach = (plans: readonly ClusterPlan[]): Promise<ClusterPlan[]> => revisions.attachTo(plans, progress);
  const rollout = await Rollout.load(source, { plans: resolved, attach, previous: previous.tree }, now);
  // An invalid Kyma has no labels to be picked by, and must not drop out of a selection unnoticed.
  const unselectable = options.selector === undefined ? [] : [...source.invalidClusters.values()].flat();
  const selected = selectClusters(resolved, options, unselectable);
  const built = await attach(mapDecisions(selected, (one, { cluster }) => rollout.upgradeIfBlocked(one, cluster)));

  const checks = new UpgradeChecks(source.settings, revisions);
  const checked = mapDecisions(built, (decision, plan) => checks.check(decision, plan));
  const paced = (await rollout.pace(checked)).map((plan) => checks.moveTogether(plan));

  const moduleCRs = new ModuleCRs(source.settings, revisions);
  const crdVersions = crdVersionLookup(revisions);
  const plans = mapDecisions(paced, (decision, plan) => {
    const configured = moduleCRs.configure(checks.remember(decision), plan);
    return withAgentHints(configured, source.settings, plan.cluster.labels, crdVersions);
  });
  return {
    source,
    commit: history?.commit,
    previous,
    plans,
    revisions,
    errors: [...unselectable, ...rollout.errors],
    warnings: [...rollout.warnings, ...exceptionWarnings, ...checks.warnings],
    isPartial: plans.length < resolved.length,
  };
}

/** A `ProblemError` from `step` fails that cluster alone. */
export function mapDecisions(
  plans: readonly ClusterPlan[],
  step: (decision: Decision, plan: RenderPlan) => Decision,
): ClusterPlan[] {
  return plans.map((plan) => {
    try {
      if (!isRendered(plan)) return plan;
      const decisions = plan.decisions.map((decision) => step(decision, plan));
      return decisions.every((decision, index) => decision === plan.decisions[index]) ? plan : { ...plan, decisions };
    } catch (error) {
      return failed(plan, problemsOf(error));
    }
  });
}

/** Throws for an unknown name, and for a selector that matches nothing. */
export function selectClusters<T extends Pick<ClusterPlan, 'name' | 'cluster'>>(
  all: readonly T[],
  { clusters, selector }: ClusterSelection,
  likelyCauses: Problem[] = [],
): T[] {
  const known = new Set(all.map(({ name }) => name));
  for (const name of clusters ?? []) {
    if (!known.has(name))
      fail('unknown-cluster', `There is no cluster ${JSON.stringify(name)}. ${suggest(name, known)}`);
  }
  const names = clusters && new Set(clusters);
  const parsed = selector === undefined ? undefined : parseSelector(selector);
  const selected = all.filter(
    ({ name, cluster }) =>
      (!names || names.has(name)) && (!parsed || (cluster && matchesSelector(parsed, cluster.labels))),
  );
  if (parsed && selected.length === 0) {
    const message = `No valid Kyma has labels that match ${JSON.stringify(selector)}. Check the selector.`;
    throw new ProblemError(...likelyCauses, { code: 'empty-selection', message });
  }
  return selected;
}

function crdVersionLookup(revisions: Revisions): CrdVersions {
  const known = new Memo<string | undefined, Map<string, string[]>>();
  return (module) =>
    known.get(
      module.revision,
      () =>
        new Map(
          revisions
            .of(module)
            ?.objects.filter(isCrd)
            .map((crd) => [crd.metadata.name, versionsOf(crd).map(({ name }) => name)]),
        ),
    );
}
