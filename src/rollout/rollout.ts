import type { Cluster } from '../model/cluster.js';
import type { Brake } from '../model/settings/rollout.js';
import { modulesIn, type Source } from '../model/source.js';
import { type Problem, problemsOf } from '../problem/problem.js';
import { type ClusterPlan, isRendered } from '../resolve/cluster-plan.js';
import { type Decision, hold } from '../resolve/decision.js';
import { upgradeIfBlocked } from './blocked-removal.js';
import { startsRemoval, type Upgrade, upgradeIn, type Verdict, type Wait, withImportedVersion } from './change.js';
import { Freezes } from './freezes.js';
import { idleOverrides, overrideFor } from './overrides.js';
import type { MaintenancePolicy } from './policy.js';
import { Snapshots } from './snapshot.js';
import { Waves, type WholeFleet } from './waves.js';
import { judgeWindow, loadPolicy, needsDowntime } from './windows.js';

/** Decides when the changes that the source asks for may go out. */
export class Rollout {
  /** A faulty policy or snapshot. What depends on it waits, and the rest is rendered. */
  readonly errors: Problem[];
  readonly warnings: Problem[];
  private readonly snapshots: Snapshots;
  private readonly freezes: Freezes;
  private readonly waves: Waves;
  private policy?: MaintenancePolicy;

  /** Throws for faulty settings. */
  static async load(source: Source, fleet: WholeFleet, now: Date): Promise<Rollout> {
    const rollout = new Rollout(source, fleet, now.getTime());
    const { maintenancePolicy } = source.settings;
    try {
      if (maintenancePolicy) rollout.policy = await loadPolicy(source, maintenancePolicy);
      rollout.warnings.push(...(rollout.policy?.warnings ?? []));
    } catch (error) {
      rollout.errors.push(...problemsOf(error));
    }
    return rollout;
  }

  private constructor(
    private readonly source: Source,
    fleet: WholeFleet,
    private readonly now: number,
  ) {
    this.snapshots = new Snapshots(source, now);
    this.freezes = new Freezes(source.settings, () => knownModules(source, fleet), now);
    this.waves = new Waves(source.settings, this.snapshots, fleet, now);
    this.errors = [...this.snapshots.problems];
    this.warnings = idleOverrides(source, now);
  }

  /** Comes before revisions are built, since it may ask for one. */
  upgradeIfBlocked(decision: Decision, cluster: Cluster): Decision {
    return upgradeIfBlocked(decision, cluster, this.source, this.snapshots);
  }

  /** Holds each change that must wait for a freeze, an earlier wave or a window. Decisions need their revisions. */
  async pace(plans: readonly ClusterPlan[]): Promise<ClusterPlan[]> {
    const { waves, freezes, maintenancePolicy } = this.source.settings;
    const paced = [...plans];
    if (!waves && !freezes && !maintenancePolicy) return paced;
    for (const [index, plan] of plans.entries()) {
      if (!isRendered(plan)) continue;
      const decisions: Decision[] = [];
      for (const decision of plan.decisions) {
        const change = withImportedVersion(decision, plan.cluster);
        const mayWait = upgradeIn(change) ?? startsRemoval(change);
        decisions.push(
          mayWait ? { ...(await this.paceOne(change, plan.cluster)), previous: decision.previous } : decision,
        );
      }
      paced[index] = { ...plan, decisions };
    }
    return paced;
  }

  private async paceOne(decision: Decision, cluster: Cluster): Promise<Decision> {
    const { labels } = cluster;
    if (startsRemoval(decision)) {
      const { name } = decision.next;
      const { wait } = this.freezes.judge(`The removal of ${name}`, name, labels);
      if (wait) return heldBy(wait, decision);
    }
    const upgrade = upgradeIn(decision);
    if (!upgrade) return decision;

    const reasons = [...decision.reasons];
    for (const [brake, judge] of this.brakesOn(upgrade, decision, cluster)) {
      const { wait, reasons: details } = await judge();
      const override = wait && overrideFor(upgrade, brake, labels, this.source.settings, this.now);
      reasons.push(...(override ? [override] : details));
      if (wait && !override) return heldBy(wait, { ...decision, reasons });
    }
    return { ...decision, reasons };
  }

  /** The window comes last: its time is only worth telling once nothing else is in the way. */
  private *brakesOn(
    upgrade: Upgrade,
    decision: Decision,
    cluster: Cluster,
  ): Generator<[Brake, () => Verdict | Promise<Verdict>]> {
    const { module, version } = upgrade;
    const { policy, now, source } = this;
    yield ['freezes', () => this.freezes.judge(`${module} ${version}`, module, cluster.labels)];
    yield ['waves', () => this.waves.judge(upgrade, cluster.labels)];
    if (source.settings.maintenancePolicy && needsDowntime(decision)) {
      const freezes = overrideFor(upgrade, 'freezes', cluster.labels, source.settings, now) ? undefined : this.freezes;
      yield ['windows', () => judgeWindow(upgrade, cluster, { policy, freezes, now })];
    }
  }
}

function heldBy({ kind, reason, until }: Wait, decision: Decision): Decision {
  const held = hold(decision, kind, reason, until === undefined ? undefined : new Date(until));
  // Where only the operator's upgrade waits, its removal goes on as it was approved.
  if (held.next.intent !== 'remove') return held;
  return { ...held, next: { ...held.next, deleteVolumes: decision.next.deleteVolumes } };
}

// With the rendered ones, so that an unreadable template does not make a freeze look mistyped.
function knownModules(source: Source, { plans }: WholeFleet): Set<string> {
  const names = new Set(modulesIn(source).map(({ name }) => name));
  for (const { memory } of plans) for (const { name } of memory?.expectation.modules ?? []) names.add(name);
  return names;
}
