import { type Cluster, hasKymaFlag, RENAMED_FROM } from '../model/cluster.js';
import type { Source } from '../model/source.js';
import { type Problem, problemsOf } from '../problem/problem.js';
import {
  type ClusterMemory,
  type ClusterPlan,
  failed,
  isRendered,
  type KeepPlan,
  type RenderPlan,
} from './cluster-plan.js';
import { holdForApproval, isUnapprovedRemoval, type LastEntry, MOST_UNAPPROVED_REMOVALS } from './removal.js';
import { formerNames, memoryOf, renameProblem } from './renames.js';
import { resolveCluster } from './resolve-cluster.js';

/** What the previous output says about the fleet. */
export interface FleetMemory {
  clusters: ReadonlyMap<string, ClusterMemory>;
  /** Clusters whose output is missing or unreadable. To start them afresh would lose versions and markers. */
  damaged: ReadonlyMap<string, Problem[]>;
  /** Former names, whose folders send an engine on to the new one. */
  forwarding: ReadonlySet<string>;
}

export type History = (cluster: Cluster, memory: ClusterMemory, module: string) => LastEntry;

/** A plan for every cluster that has a spec or an output, by name. */
export function resolveFleet(source: Source, fleetMemory: FleetMemory, history: History): ClusterPlan[] {
  const { clusters: memories, damaged } = fleetMemory;
  const claims = formerNames(source);
  const mandatory = [...source.catalog.values()].filter((module) => module.mandatory).map(({ name }) => name);
  const channelModules = modulesByChannel(source, fleetMemory);

  const planOf = (name: string): ClusterPlan[] => {
    const cluster = source.clusters.get(name);
    const own = { name, cluster, memory: memories.get(name) };
    const misnamed = cluster && renameProblem(cluster, source, claims, fleetMemory);
    const problems = damaged.get(name) ?? source.invalidClusters.get(name) ?? (misnamed && [misnamed]);
    if (problems) return [failed(own, problems)];
    if (!cluster) return claims.get(name)?.length === 1 ? [] : [vanished(own, source)];

    const memory = memoryOf(cluster, fleetMemory);
    if (hasKymaFlag(cluster.labels, 'skip-reconciliation')) {
      const paused = { name, cluster, memory, paused: true as const };
      return [memory ? { ...paused, action: 'keep', problems: [] } : { ...paused, action: 'render', decisions: [] }];
    }
    try {
      const lastEntry = (module: string): LastEntry => (memory ? history(cluster, memory, module) : 'unknown');
      const decisions = resolveCluster(memory?.expectation.modules ?? [], {
        source,
        cluster,
        channelModules,
        isFirstRender: memories.size === 0,
        mandatory,
        lastEntry,
        // History is read only from Kyma specs, so what leaves a landscape always waits for approval.
        ...(cluster.catalog && {
          source: { ...source, catalog: cluster.catalog },
          mandatory: [],
          lastEntry: () => 'unknown',
        }),
      });
      return [{ action: 'render', name, cluster, memory, decisions }];
    } catch (error) {
      return [failed({ name, cluster, memory }, problemsOf(error))];
    }
  };

  const names = new Set([source.clusters, source.invalidClusters, memories, damaged].flatMap((map) => [...map.keys()]));
  return capRemovals([...names].sort().flatMap(planOf), source);
}

// A cluster without a spec can never be pinned, so it must not keep a module tied to its lost channels.
function modulesByChannel(source: Source, memory: FleetMemory): Set<string> {
  const modules = new Set<string>();
  for (const cluster of source.clusters.values()) {
    for (const module of memoryOf(cluster, memory)?.expectation.modules ?? []) {
      if (module.intent === 'install' && (module.chosenBy === 'channel' || module.chosenBy === 'mandate'))
        modules.add(module.name);
    }
  }
  return modules;
}

function vanished(own: Pick<KeepPlan, 'name' | 'memory'>, { unreadable }: Source): KeepPlan {
  const likelyCause = unreadable.filter(({ position }) =>
    position?.file
      .replace(/\.\w+$/, '')
      .split('/')
      .includes(own.name),
  );
  if (likelyCause.length > 0) return failed(own, likelyCause);
  const message = `No Kyma spec names this cluster any more, so it keeps its last output. Restore the spec, annotate its new one with ${RENAMED_FROM}, or run \`kyma-gitops cluster forget\`.`;
  return {
    ...own,
    action: 'keep',
    problems: [],
    notice: { state: 'Warning', message },
    paused: own.memory?.expectation.paused,
  };
}

function capRemovals(plans: ClusterPlan[], source: Source): ClusterPlan[] {
  const unapproved = new Set(
    plans
      .filter(isRendered)
      .flatMap(({ cluster, decisions }) =>
        decisions.filter((decision) => isUnapprovedRemoval(decision, { source, cluster })),
      ),
  );
  // Those already held count too, or holding them one cluster at a time would let the last ten through.
  const waiting = plans
    .filter(isRendered)
    .flatMap(({ decisions }) => decisions.filter(({ next }) => next.needsApproval === 'many'));
  if (unapproved.size + waiting.length <= MOST_UNAPPROVED_REMOVALS) return plans;
  const withHolds = (plan: RenderPlan): RenderPlan => ({
    ...plan,
    decisions: plan.decisions.map((decision) =>
      unapproved.has(decision) ? holdForApproval(decision, 'many', plan.cluster) : decision,
    ),
  });
  return plans.map((plan) => (isRendered(plan) ? withHolds(plan) : plan));
}
