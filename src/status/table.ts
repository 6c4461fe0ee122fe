import type { ClusterSnapshot, ModuleSnapshot } from '../rollout/snapshot.js';
import { clusterHealth, moduleHealth, versionOf } from './health.js';

export const TABLE_HEADER = ['CLUSTER', 'MODULE', 'WANTED', 'RENDERED', 'APPLIED', 'HEALTHY', 'STATUS', 'MESSAGE'];

/** A row for each module, after one for the cluster where there is something to say of it. */
export function tableRows(clusters: readonly ClusterSnapshot[], isWide: boolean): string[][] {
  return clusters.flatMap((cluster) => {
    const { name, contact, state, message, notice, modules } = cluster;
    const isExplained = contact === 'live' && (state !== 'Error' || modules.some((one) => one.state === 'Error'));
    const own = [!isExplained && message, notice].filter(Boolean).join(' ');
    const rows = modules.map((module) => [name, ...moduleCells(module, cluster, isWide)]);
    return own || rows.length === 0 ? [[name, '-', '-', '-', '-', '-', clusterHealth(cluster), own], ...rows] : rows;
  });
}

function moduleCells(module: ModuleSnapshot, cluster: ClusterSnapshot, isWide: boolean): string[] {
  const { name, wanted = '-', rendered, applied, healthy, message, hold } = module;
  const differInHash = rendered && applied && rendered !== applied && versionOf(rendered) === versionOf(applied);
  const shown = [rendered, applied].map((one) => (!one ? '-' : isWide || differInHash ? one : versionOf(one)));
  const isKnown = cluster.contact === 'live' && module.state !== 'Unmanaged';
  // The agent's message repeats the hold's.
  const texts = hold?.message && message?.includes(hold.message) ? [message] : [message, hold?.message];
  return [
    name,
    wanted,
    ...shown,
    !isKnown ? '-' : healthy ? 'yes' : 'no',
    moduleHealth(module, cluster),
    texts.filter(Boolean).join(' '),
  ];
}
