// Edits to `removals:` in the settings.
import type { Cluster } from '../model/cluster.js';
import type { Removal } from '../model/settings/modules.js';
import { picks, type Settings } from '../model/settings/settings.js';
import { CLUSTER_KEY } from '../record/names.js';
import { type Origin, within } from '../yaml/origin.js';
import type { Edit } from './edit.js';

export interface ApprovalOptions {
  deleteVolumes?: boolean;
  reason?: string;
  now?: Date;
}

/** Names its clusters, since a label could later draw in others. */
export function approveRemoval(
  settings: Settings,
  module: string,
  clusters: readonly Cluster[],
  { deleteVolumes, reason = 'Disabled', now = new Date() }: ApprovalOptions,
): Edit {
  const value: Removal = {
    module,
    deleteVolumes: deleteVolumes || undefined,
    // An entry that equals one which served an earlier removal approves nothing. The time makes each one new.
    reason: `${reason} (${now.toISOString()})`,
    selector: { matchExpressions: [{ key: CLUSTER_KEY, operator: 'In', values: clusters.map(({ name }) => name) }] },
  };
  return { action: 'append', at: within(settings.origin, 'removals'), value };
}

/** Takes these clusters out of the module's entries, which go on picking all the others that they did. */
export function withdrawApprovals(settings: Settings, module: string, clusters: readonly Cluster[]): Edit[] {
  return (settings.removals ?? []).flatMap((rule, index) => {
    const picked = rule.module === module ? clusters.filter(({ labels }) => picks(rule, labels)) : [];
    const names = new Set(picked.map(({ name }) => name));
    return names.size > 0 ? withdraw(rule, within(settings.origin, 'removals', index), names) : [];
  });
}

function withdraw({ selector = {} }: Removal, origin: Origin, names: ReadonlySet<string>): Edit[] {
  const { matchLabels = {}, matchExpressions = [] } = selector;
  const indexOf = (wanted: string): number =>
    matchExpressions.findIndex(({ key, operator }) => key === CLUSTER_KEY && operator === wanted);
  const expressions = within(origin, 'selector', 'matchExpressions');
  const [included, excluded] = [indexOf('In'), indexOf('NotIn')];
  const listed = matchExpressions[included]?.values;

  if (CLUSTER_KEY in matchLabels || listed?.every((name) => names.has(name))) return [{ action: 'remove', at: origin }];
  if (listed) {
    return listed.flatMap((name, index): Edit[] =>
      names.has(name) ? [{ action: 'remove', at: within(expressions, included, 'values', index) }] : [],
    );
  }
  if (excluded >= 0) {
    return [...names].map((value) => ({ action: 'append', at: within(expressions, excluded, 'values'), value }));
  }
  return [{ action: 'append', at: expressions, value: { key: CLUSTER_KEY, operator: 'NotIn', values: [...names] } }];
}
