import { append } from '../memo/memo.js';
import type { Wave } from '../model/settings/rollout.js';
import type { Settings } from '../model/settings/settings.js';
import type { Labels } from '../record/object.js';
import type { ClusterPlan } from '../resolve/cluster-plan.js';
import type { Reason } from '../resolve/decision.js';
import { describeInstant } from '../schema/time.js';
import { requireUnique } from '../schema/validate.js';
import type { Tree } from '../source/tree.js';
import { within } from '../yaml/origin.js';
import type { Upgrade, Verdict } from './change.js';
import type { Snapshots } from './snapshot.js';
import { type GateResult, judgeGate, type Standing } from './wave-gate.js';
import { labelsOf, waveIndexOf } from './wave-of.js';
import { type AttachRevisions, chooseWitnesses, toWitnesses } from './witnesses.js';

const MOST_NAMED = 3;

/** What a wave's gate needs to know of the clusters that were not selected. */
export interface WholeFleet {
  /** Every cluster's plan, as resolved. */
  plans: readonly ClusterPlan[];
  attach: AttachRevisions;
  /** The previous output. */
  previous: Tree;
}

export class Waves {
  private readonly waves: Wave[];
  /** For each upgrade, a verdict from each wave so far. They end at the first that is shut. */
  private readonly gates = new Map<string, Verdict[]>();
  private members?: Map<number, ClusterPlan[]>;

  constructor(
    private readonly settings: Settings,
    private readonly snapshots: Snapshots,
    private readonly fleet: WholeFleet,
    private readonly now: number,
  ) {
    this.waves = settings.waves ?? [];
    requireUnique(
      this.waves.map(({ name }) => name),
      'wave',
      settings.origin,
      'waves',
    );
  }

  /** Looks at the waves before this cluster's, each only once for an upgrade. */
  async judge(upgrade: Upgrade, labels: Labels): Promise<Verdict> {
    const key = `${upgrade.module} ${upgrade.version}`;
    const gates = this.gates.get(key) ?? [];
    this.gates.set(key, gates);
    const own = waveIndexOf(this.settings, labels);
    for (const wave of this.waves.slice(gates.length, own)) {
      if (gates.at(-1)?.wait) break;
      gates.push(await this.gateAfter(wave, gates.length, upgrade));
    }
    const earlier = gates.slice(0, own);
    return { reasons: earlier.flatMap(({ reasons }) => reasons), wait: earlier.at(-1)?.wait };
  }

  private async gateAfter(wave: Wave, index: number, upgrade: Upgrade): Promise<Verdict> {
    const origin = within(this.settings.origin, 'waves', index);
    const change = `${upgrade.module} ${upgrade.version}`;
    const shut = (text: string, reasons: Reason[] = [], until?: number): Verdict => ({
      reasons,
      wait: { kind: 'wave', reason: { text: `${change} ${text}`, origin }, until },
    });

    if (!this.snapshots.isComplete) return shut('waits while a snapshot or another source file is faulty. Fix it.');
    const members = this.membersOf(index);
    if (!members) return shut(`waits for wave ${wave.name}, which has no clusters. Fix its selector, or remove it.`);
    const chosen = chooseWitnesses(members, upgrade);
    if (chosen === 'refuses') {
      return shut(`waits, as no cluster of wave ${wave.name} takes it. Give it to one, or add an override.`);
    }
    if (chosen.length === 0) return { reasons: [{ text: `Wave ${wave.name} has no ${upgrade.module}.`, origin }] };

    const witnesses = await toWitnesses(chosen, upgrade.module, this.fleet.attach);
    const result = judgeGate(wave, upgrade.module, witnesses, this.snapshots);
    const reasons = [{ text: `In wave ${wave.name}, ${describeStandings(result)}.`, origin }];
    const { state, soakedAt } = result;
    if (state === 'open') return { reasons };
    if (state === 'halted') return shut(`is halted: wave ${wave.name} has more failures than its budget.`, reasons);
    if (soakedAt === undefined) return shut(`waits until a fresh snapshot shows wave ${wave.name} Ready.`, reasons);
    const soaks = `waits until a snapshot shows wave ${wave.name} still Ready after ${describeInstant(soakedAt)}.`;
    return shut(soaks, reasons, soakedAt > this.now ? soakedAt : undefined);
  }

  private membersOf(index: number): ClusterPlan[] | undefined {
    if (!this.members) {
      this.members = new Map();
      for (const plan of this.fleet.plans) {
        const labels = labelsOf(plan, this.fleet.previous);
        if (labels) append(this.members, waveIndexOf(this.settings, labels), plan);
      }
    }
    return this.members.get(index);
  }
}

function describeStandings({ standings }: GateResult): string {
  const groups = new Map<Standing['is'], string[]>();
  for (const [cluster, { is }] of standings) append(groups, is, cluster);
  const ready = `${groups.get('ready')?.length ?? 0} of ${standings.size} clusters are Ready`;
  groups.delete('ready');
  const others = [...groups].map(([is, names]) => {
    const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
    return `${is}: ${names.slice(0, MOST_NAMED).join(', ')}${more}`;
  });
  return [ready, ...others].join('; ');
}
