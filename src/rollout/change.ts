import type { Cluster } from '../model/cluster.js';
import { sameVersion } from '../model/version.js';
import type { Decision, Reason } from '../resolve/decision.js';

/** A move of a module that a cluster already has to another revision. */
export interface Upgrade {
  module: string;
  version: string;
}

/** Undefined for a first install, for a module that stays as it is, and for one that is held already. */
export function upgradeIn({ previous, next }: Decision): Upgrade | undefined {
  if (!previous?.version || !next.version || !next.revision || next.hold) return undefined;
  // After a removal the module may be gone, so to enable it again is to install it.
  if (previous.intent === 'remove' && next.intent === 'install') return undefined;
  const differs = previous.revision ? previous.revision !== next.revision : previous.version !== next.version;
  return differs ? { module: next.name, version: next.version } : undefined;
}

/** An imported module already runs, so its first render can be an upgrade. It then waits unmanaged. */
export function withImportedVersion(decision: Decision, { importedVersions }: Cluster): Decision {
  const { previous, next } = decision;
  const version = previous?.version ? undefined : importedVersions?.get(next.name);
  if (!version || !next.version || sameVersion(version, next.version)) return decision;
  return { ...decision, previous: { ...next, intent: 'release', version, revision: undefined } };
}

export function startsRemoval({ previous, next }: Decision): boolean {
  return previous?.intent === 'install' && next.intent === 'remove' && !next.hold;
}

/** Why a change must wait. It goes into each cluster's files, so its text changes only when the facts do. */
export interface Wait {
  kind: 'window' | 'wave';
  reason: Reason;
  until?: number;
}

/** What one check says about a change. */
export interface Verdict {
  /** Details, which are explained but not rendered. */
  reasons: Reason[];
  wait?: Wait;
}
