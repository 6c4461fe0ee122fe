import { type ClusterSnapshot, type Snapshots, timeOf } from '../rollout/snapshot.js';

/** What is known from earlier snapshots. */
export interface Earlier {
  reportOn: (cluster: string) => ClusterSnapshot | undefined;
  /** The cluster that a context is taken to lead to, until it says otherwise. */
  clusterAt: (context: string) => string;
}

/** `own` are the reports in the file that is being saved. Other sites may use the same context names for other clusters. */
export function earlierIn(
  { newest }: Snapshots,
  own: readonly ClusterSnapshot[],
  fleet: ReadonlySet<string>,
  now: Date,
): Earlier {
  const [ownNames, allNames] = [namesByContext(own), namesByContext([...newest.values()])];
  return {
    reportOn: (cluster) => {
      const report = newest.get(cluster);
      return report && timeOf(report) <= now.getTime() ? report : undefined;
    },
    clusterAt: (context) =>
      ownNames.get(context) ?? (fleet.has(context) ? context : (allNames.get(context) ?? context)),
  };
}

/** The contexts known to lead to the selected clusters. If one has none, also those that could lead anywhere. */
export function contextsFor(
  selected: ReadonlyMap<string, unknown>,
  contexts: readonly string[],
  { clusterAt }: Earlier,
  fleet: ReadonlySet<string>,
): string[] {
  const reached = new Set(contexts.map(clusterAt));
  const mustSearch = [...selected.keys()].some((name) => !reached.has(name));
  return contexts.filter(
    (context) => selected.has(clusterAt(context)) || (mustSearch && !fleet.has(clusterAt(context))),
  );
}

function namesByContext(reports: readonly ClusterSnapshot[]): Map<string | undefined, string> {
  return new Map(reports.toSorted((a, b) => timeOf(a) - timeOf(b)).map(({ context, name }) => [context, name]));
}
