import { compareVersions } from '../model/version.js';
import { type ClusterPlan, isRendered, type RenderPlan } from '../resolve/cluster-plan.js';
import type { Upgrade } from './change.js';
import type { Witness } from './wave-gate.js';

/** Gives each decision of these plans its revision. */
export type AttachRevisions = (plans: readonly ClusterPlan[]) => Promise<ClusterPlan[]>;

/**
 * The clusters of one wave that vouch for an upgrade: those that take the same version, or else those that are past it.
 * `refuses` where the wave has the module and yet none of these, as after backing out.
 */
export function chooseWitnesses(members: readonly ClusterPlan[], upgrade: Upgrade): ClusterPlan[] | 'refuses' {
  const stances = members.map((plan) => stanceOf(plan, upgrade));
  const chosen = (['same', 'ahead'] as const).find((stance) => stances.includes(stance));
  if (chosen) return members.filter((_, index) => stances[index] === chosen);
  return stances.includes('refuses') ? 'refuses' : [];
}

function stanceOf(plan: ClusterPlan, { module, version }: Upgrade): 'same' | 'ahead' | 'refuses' | 'none' {
  if (!isRendered(plan)) {
    const hasModule =
      plan.memory?.expectation.modules.some(({ name, intent }) => name === module && intent === 'install') ||
      plan.cluster?.modules?.some(({ name, managed }) => name === module && managed);
    if (!hasModule) return 'none';
    // A pause is deliberate. What a cluster with an error would take is unknown, so it counts, and is not Ready.
    return plan.paused && !plan.notice ? 'refuses' : 'same';
  }
  const next = plan.decisions.find((decision) => decision.next.name === module)?.next;
  if (!next?.version) return 'none';
  const order = compareVersions(next.version, version);
  if (next.intent !== 'install') return order === 0 ? 'refuses' : 'none';
  return order === 0 ? 'same' : order > 0 ? 'ahead' : 'refuses';
}

/**
 * Tells which of these clusters were already rendered with what the source asks for now. That depends on nothing that
 * this run decides, so a cluster gets the same answer whichever others are selected.
 */
export async function toWitnesses(
  plans: readonly ClusterPlan[],
  module: string,
  attach: AttachRevisions,
): Promise<Witness[]> {
  const candidates = plans.filter(isRendered).map((plan): RenderPlan => ({
    ...plan,
    decisions: plan.decisions.filter(
      ({ previous, next }) => next.name === module && previous?.version === next.version,
    ),
  }));
  const settled = new Map<string, string | undefined>();
  for (const plan of (await attach(candidates)).filter(isRendered)) {
    const [decision] = plan.decisions;
    if (decision?.previous?.revision === decision?.next.revision) settled.set(plan.name, decision?.next.revision);
  }
  return plans.map(({ name }) => ({ cluster: name, revision: settled.get(name) }));
}
