import type { Cluster } from '../model/cluster.js';
import type { Removal } from '../model/settings/modules.js';
import { rulesFor, type Settings } from '../model/settings/settings.js';
import { digestOf } from '../record/digest.js';
import type { ModuleExpectation } from '../record/expectation.js';
import type { Origin } from '../yaml/origin.js';
import type { InstallContext } from './install.js';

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

/** An entry that is there when a module arrives was not written for it, and must not approve its removal. */
export function spentApprovals(
  module: string,
  previous: ModuleExpectation | undefined,
  { source, cluster, isFirstRender }: InstallContext,
): string[] | undefined {
  const isArriving = previous ? previous.intent === 'remove' : !isFirstRender;
  if (!isArriving && !previous?.spentApprovals) return undefined;
  const spent = rulesFor(source.settings, 'removals', module, cluster.labels)
    .map(({ rule }) => approvalDigest(rule))
    .filter((digest) => isArriving || previous?.spentApprovals?.includes(digest));
  return spent.length > 0 ? spent : undefined;
}

// Without the selector: taking one cluster out of an entry does not renew it for the others.
function approvalDigest({ selector, ...rule }: Removal): string {
  return digestOf(rule);
}
