import type { Cluster } from '../model/cluster.js';
import type { Source } from '../model/source.js';
import { problemsOf } from '../problem/problem.js';
import { approvalsFor } from '../resolve/approvals.js';
import type { Decision } from '../resolve/decision.js';
import { pauseForUpgrade } from '../resolve/removal.js';
import type { Snapshots } from './snapshot.js';

/**
 * User objects can block a removal for months, and their operator must not go stale meanwhile. So where a snapshot
 * shows that, the removal pauses for a higher version, and resumes once a snapshot shows that version applied.
 */
export function upgradeIfBlocked(decision: Decision, cluster: Cluster, source: Source, snapshots: Snapshots): Decision {
  const { previous, next } = decision;
  if (previous?.intent !== 'remove' || next.intent !== 'remove' || next.chosenBy === 'pin') return decision;
  if (approvalsFor(source.settings, cluster, previous).some(({ rule }) => rule.upgrade)) return decision;
  const report = snapshots.fresh(cluster.name);
  const seen = report?.modules.find(({ name }) => name === next.name);

  if (previous.revision) {
    const isWatched = snapshots.newest.has(cluster.name) || !snapshots.isComplete;
    // An upgrade that cannot be applied must not outlast the objects that it was for.
    const isDone = report && (!seen?.blockers || seen.applied === previous.revision);
    if (!isWatched || isDone) return decision;
  } else if (!seen?.blockers) return decision;

  const why = { text: 'User objects block the removal. It pauses until a snapshot shows the operator upgraded.' };
  const stay = { ...decision, next: { ...next, revision: previous.revision }, reasons: [...decision.reasons, why] };
  const unchanged = previous.revision ? stay : decision;
  try {
    const upgraded = pauseForUpgrade(decision, why, { source, cluster });
    return upgraded.next.version === previous.version ? unchanged : upgraded;
  } catch (error) {
    // The channel may be gone, and a module that is on its way out needs none.
    problemsOf(error);
    return unchanged;
  }
}
