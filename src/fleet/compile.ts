import { type Changes, changesTo, readOwnFile, type WantedOutput } from '../output/changes.js';
import { type Lock, writeLock } from '../output/lock.js';
import type { RenderedOutput } from '../output/previous.js';
import { problemsOf } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import { withExpectation } from '../render/expectation-block.js';
import { FleetFiles } from '../render/fleet-files.js';
import { clusterAt, type Files, LOCK_FILE, statePath } from '../render/layout.js';
import { type ClusterPlan, failed, isRendered, type KeepPlan, type RenderPlan } from '../resolve/cluster-plan.js';
import type { FleetDecisions } from './decide.js';

/** Decisions with the output that follows from them. Clusters whose modules do not fit together have failed by now. */
export interface CompiledFleet extends FleetDecisions {
  wanted: WantedOutput;
}

export function compileFleet(decided: FleetDecisions, progress?: Progress): CompiledFleet {
  const { source, previous, revisions, commit } = decided;
  const fleetFiles = new FleetFiles(source.settings, [...source.clusters.keys()], (module) => revisions.of(module));
  const plans = decided.plans.map((plan, index): ClusterPlan => {
    progress?.('Rendering clusters', index, decided.plans.length);
    try {
      if (isRendered(plan)) fleetFiles.add(plan);
      return plan;
    } catch (error) {
      return failed(plan, problemsOf(error));
    }
  });

  const remembered = [...previous.clusters.keys(), ...previous.damaged.keys()];
  const kept = new Set([...remembered, ...[...previous.forwarding].filter((name) => isForwarding(name, decided))]);
  const lock: Lock = new Map(remembered.map((name) => [name, previous.lock.get(name)]));
  const files: Files = new Map([...fleetFiles.shared, ...fleetFiles.perCluster]);
  for (const plan of plans) {
    if (!isRendered(plan)) {
      updateNotice(plan, previous, files);
      continue;
    }
    for (const name of [plan.name, plan.cluster.renamedFrom ?? plan.name]) {
      kept.delete(name);
      lock.delete(name);
    }
    lock.set(plan.name, awaitsHistory(plan) ? plan.memory?.commit : commit);
  }
  if (lock.size > 0) files.set(LOCK_FILE, writeLock(lock));
  return { ...decided, plans, wanted: { files, folders: fleetFiles.folders, kept } };
}

/** A foreign file in a cluster's own folder fails that cluster alone. Anywhere else it stops the run. */
export function compileChanges(
  decided: FleetDecisions,
  progress?: Progress,
): { fleet: CompiledFleet; changes: Changes } {
  const attempt = (plans: ClusterPlan[]): { fleet: CompiledFleet; changes: Changes } => {
    const fleet = compileFleet({ ...decided, plans }, progress);
    return { fleet, changes: changesTo(fleet.wanted, decided.previous, progress) };
  };
  try {
    return attempt(decided.plans);
  } catch (error) {
    const blocked = new Map(problemsOf(error).map((problem) => [clusterAt(problem.position?.file ?? ''), problem]));
    return attempt(
      decided.plans.map((plan) => {
        const problem = blocked.get(plan.name);
        return problem ? failed(plan, [problem]) : plan;
      }),
    );
  }
}

// A held removal is judged again in the next run, which needs the same stretch of history.
function awaitsHistory({ decisions }: RenderPlan): boolean {
  return decisions.some(({ next }) => next.hold === 'removal' || next.hold === 'source');
}

// The folder that a rename left stays until a whole, clean source shows that no spec names it.
function isForwarding(folder: string, { source, isPartial }: FleetDecisions): boolean {
  if (isPartial || source.unreadable.length > 0 || source.invalidClusters.size > 0) return true;
  return [...source.clusters.values()].some(({ name, renamedFrom }) => renamedFrom === folder || name === folder);
}

function updateNotice(
  { name, memory, notice, paused }: KeepPlan,
  { tree, clusters }: RenderedOutput,
  files: Files,
): void {
  const stored = clusters.get(memory?.name ?? name);
  const text = stored && readOwnFile(tree, statePath(stored.name));
  if (text) files.set(statePath(stored.name), withExpectation(text, { ...stored.expectation, notice, paused }));
}
