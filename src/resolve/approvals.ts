import type { Cluster } from '../model/cluster.js';
import type { Removal } from '../model/settings/modules.js';
import { rulesFor, type Settings } from '../model/settings/settings.js';
import { digestOf } from '../record/digest.js';
import type { ModuleExpectation } from '../record/expectation.js';
import type { Origin } from '../yaml/origin.js';

export interface Approval {
  rule: Removal;
  origin: Origin;
}

/** The `removals` entries that approve this module's removal from this cluster. */
export function approvalsFor(settings: Settings, { labels }: Cluster, previous: ModuleExpectation): Approval[] {
  return rulesFor(settings, 'removals', previous.name, labels).filter(
    ({ rule }) => !previous.spentApprovals?.includes(approvalDigest(rule)),
  );
}

/** An entry left over from one removal must not approve the next, or let it delete the volumes of a new install. */
export function spentApprovals(
  settings: Settings,
  { labels }: Cluster,
  previous: ModuleExpectation | undefined,
): string[] | undefined {
  if (!previous || (previous.intent !== 'remove' && !previous.spentApprovals)) return undefined;
  const spent = rulesFor(settings, 'removals', previous.name, labels)
    .map(({ rule }) => approvalDigest(rule))
    .filter((digest) => previous.intent === 'remove' || previous.spentApprovals?.includes(digest));
  return spent.length > 0 ? spent : undefined;
}

// Without the selector: taking one cluster out of an entry does not renew it for the others.
function approvalDigest({ selector, ...rule }: Removal): string {
  return digestOf(rule);
}
