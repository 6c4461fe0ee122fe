import type { Wave } from '../model/settings/rollout.js';
import { parseDuration } from '../schema/time.js';
import { type Snapshots, timeOf } from './snapshot.js';

/** A cluster whose health tells whether later waves may have a version. */
export interface Witness {
  cluster: string;
  /** Unset unless the previous output already has the revision that the source asks for. */
  revision?: string;
}

export type Standing =
  | { is: 'ready'; since: number; hasSoaked: boolean }
  | { is: 'failing' | 'not yet Ready' | 'silent' | 'not yet rendered' };

export interface GateResult {
  state: 'open' | 'soaking' | 'waiting' | 'halted';
  /** While soaking, when that ends. */
  soakedAt?: number;
  standings: Map<string, Standing>;
}

/** Whether one wave has proved a module, by what fresh snapshots say of its witnesses. */
export function judgeGate(wave: Wave, module: string, witnesses: readonly Witness[], snapshots: Snapshots): GateResult {
  const soak = parseDuration(wave.soak ?? '0s');
  const standings = new Map(
    witnesses.map((witness) => [witness.cluster, standingOf(witness, module, soak, snapshots)]),
  );
  const all = [...standings.values()];
  // However large the budget, somebody must have tried the version.
  const needed = Math.max(1, all.length - budgetOf(wave, all.length));
  const ready = all.filter((standing) => standing.is === 'ready');

  if (ready.filter(({ hasSoaked }) => hasSoaked).length >= needed) return { state: 'open', standings };
  const since = ready.map((standing) => standing.since).sort((a, b) => a - b)[needed - 1];
  if (since !== undefined) return { state: 'soaking', soakedAt: since + soak, standings };
  const failures = all.filter(({ is }) => is === 'failing').length;
  return { state: failures > all.length - needed ? 'halted' : 'waiting', standings };
}

function budgetOf({ failureBudget = 0 }: Wave, clusters: number): number {
  return typeof failureBudget === 'number' ? failureBudget : Math.floor((clusters * parseInt(failureBudget)) / 100);
}

function standingOf({ cluster, revision }: Witness, module: string, soak: number, snapshots: Snapshots): Standing {
  if (!revision) return { is: 'not yet rendered' };
  const report = snapshots.fresh(cluster);
  if (!report) return { is: 'silent' };
  const seen = report.modules.find(({ name }) => name === module);
  // Health at any other revision says nothing about this one.
  if (seen?.applied !== revision) return { is: 'not yet Ready' };
  if (!seen.healthy) return { is: seen.state === 'Error' || seen.state === 'Warning' ? 'failing' : 'not yet Ready' };

  // Only time that an agent vouched for counts: the clock alone soaks nothing.
  const vouchedUntil = Math.min(timeOf(report), report.heartbeat ? Date.parse(report.heartbeat) : Infinity);
  const since = seen.healthySince ? Date.parse(seen.healthySince) : timeOf(report);
  return { is: 'ready', since, hasSoaked: soak === 0 || vouchedUntil - since >= soak };
}
