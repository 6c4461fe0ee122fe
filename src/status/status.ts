import { type ClusterSelection, selectClusters } from '../fleet/decide.js';
import type { Problem } from '../problem/problem.js';
import { type ClusterSnapshot, Snapshots } from '../rollout/snapshot.js';
import { asOutdated, compare } from './compare.js';
import { contextsFor, type Earlier, earlierIn } from './earlier.js';
import { viewFleet, type ViewOptions } from './fleet-view.js';
import type { ObserveOptions } from './observe.js';
import { reportsByCluster, toSighting } from './reports.js';
import { readSnapshotFile, writeSnapshotFile } from './snapshot-file.js';

export interface StatusOptions extends ViewOptions, ObserveOptions, ClusterSelection {
  /** Ask no cluster, and show the snapshots in the source. */
  offline?: boolean;
  /** A snapshot file to bring up to date. */
  save?: string;
}

export interface StatusResult {
  /** By name. A cluster that was not asked is shown as the snapshots in the source have it. */
  clusters: ClusterSnapshot[];
  /** Faults in the source. A cluster's ill health is none. */
  errors: Problem[];
  warnings: Problem[];
}

/** What is wanted, rendered, applied and healthy in each cluster. */
export async function status(options: StatusOptions = {}): Promise<StatusResult> {
  const { clusters, selector, offline, save, now = new Date() } = options;
  const saved = save === undefined ? [] : readSnapshotFile(save);
  const { source, plans, errors, warnings } = await viewFleet(options);
  const snapshots = new Snapshots(source ?? {}, now.getTime());
  for (const report of saved) snapshots.add(report);

  const isPartial = clusters !== undefined || selector !== undefined;
  const selected = new Map(selectClusters(plans, options).map((plan) => [plan.name, plan]));
  const fleet = new Set(plans.map(({ name }) => name));
  const earlier = earlierIn(snapshots, saved, fleet, now);
  const asked = offline
    ? new Map<string, ClusterSnapshot>()
    : await ask(options, earlier, (all) => (isPartial ? contextsFor(selected, all, earlier, fleet) : all));

  const strangers = isPartial ? [] : [...asked.keys(), ...(fleet.size > 0 ? [] : snapshots.newest.keys())];
  const shown = [...new Set([...selected.keys(), ...strangers])].sort().map((name) => {
    const last = snapshots.newest.get(name);
    return compare(
      name,
      selected.get(name),
      asked.get(name) ?? (last && !snapshots.isRecent(last) ? asOutdated(last) : last),
    );
  });

  if (save !== undefined) {
    const reports = [...saved, ...shown.filter(({ name }) => asked.has(name))];
    // Somebody's other contexts, and retired clusters, do not belong in the fleet's repository.
    const isKnownWhole = source !== undefined && errors.length === 0;
    const kept = reports.filter(({ name }) => !isKnownWhole || fleet.has(name));
    writeSnapshotFile(save, new Map(kept.map((report) => [report.name, report])).values());
  }
  return { clusters: shown, errors: [...errors, ...snapshots.problems], warnings };
}

async function ask(
  options: StatusOptions,
  earlier: Earlier,
  choose: (contexts: string[]) => string[],
): Promise<Map<string, ClusterSnapshot>> {
  // The cluster client takes a quarter of a second to load, which --offline need not spend.
  const { observe } = await import('./observe.js');
  return reportsByCluster(await observe(options, choose, (answer) => toSighting(answer, earlier)));
}
