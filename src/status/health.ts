import { hashOf } from '../record/record.js';
import type { ClusterSnapshot, ModuleSnapshot } from '../rollout/snapshot.js';
import { REMOVED, UNMANAGED } from './compare.js';

/** One word for how a module or a cluster is doing, with the worst first. */
export const HEALTHS = [
  'failing',
  'unreachable',
  'stale',
  'no-agent',
  'blocked',
  'unknown',
  'held',
  'progressing',
  'removing',
  'pending',
  'waiting',
  'ready',
  'unmanaged',
] as const;
export type Health = (typeof HEALTHS)[number];

const FINE: readonly Health[] = ['waiting', 'ready', 'unmanaged'];

export function isFine(health: Health): boolean {
  return FINE.includes(health);
}

export function moduleHealth(module: ModuleSnapshot, { contact }: ClusterSnapshot): Health {
  const { wanted, rendered, applied, state, healthy, hold, blockers } = module;
  if (contact !== 'live') return contact;
  if (blockers) return 'blocked';
  if (!healthy && (state === 'Error' || (state === 'Warning' && applied))) return 'failing';
  if (state === 'Deleting') return 'removing';
  if (hold && hold.kind !== 'window' && hold.kind !== 'wave') return 'held';
  if (state !== 'Unmanaged' && !healthy) return state ? 'progressing' : 'pending';
  if (rendered && rendered !== (state === 'Unmanaged' ? UNMANAGED : applied)) return 'pending';
  if (hold) return 'waiting';
  if (wanted && wanted !== versionOf(rendered ?? applied ?? UNMANAGED)) return 'pending';
  return healthy ? 'ready' : 'unmanaged';
}

export function clusterHealth(cluster: ClusterSnapshot): Health {
  const { contact, state, notice, modules } = cluster;
  if (contact !== 'live') return contact;
  const own = state === 'Error' ? 'failing' : notice ? 'held' : 'ready';
  const all = [own, ...modules.map((module) => moduleHealth(module, cluster))];
  return HEALTHS.find((health) => all.includes(health)) ?? own;
}

/** How many clusters have each health, with the worst first. */
export function tally(clusters: readonly ClusterSnapshot[]): [Health, number][] {
  const healths = clusters.map(clusterHealth);
  return HEALTHS.map((health): [Health, number] => [health, healths.filter((one) => one === health).length]).filter(
    ([, count]) => count > 0,
  );
}

export function versionOf(revision: string): string {
  return revision === REMOVED || revision === UNMANAGED ? revision : revision.slice(0, -hashOf(revision).length - 1);
}
