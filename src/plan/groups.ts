import type { FleetDecisions } from '../fleet/decide.js';
import { append, Memo } from '../memo/memo.js';
import type { Source } from '../model/source.js';
import { compareVersions, sameVersion } from '../model/version.js';
import { canonicalJson } from '../record/digest.js';
import type { ModuleExpectation } from '../record/expectation.js';
import type { Revision } from '../render/revision.js';
import { isRendered, type RenderPlan } from '../resolve/cluster-plan.js';
import type { Decision } from '../resolve/decision.js';
import { moveLookup } from '../resolve/moves.js';
import type { Action, ChangeGroup, HeldClusters } from './report.js';
import { describeSteps, type Step } from './steps.js';

const CLOSEST_LOOK_FIRST: Action[] = ['uninstall', 'downgrade', 'unmanage', 'upgrade', 'configure', 'install', 'keep'];

interface Draft extends Omit<ChangeGroup, 'held' | 'highlights' | 'objects'> {
  held: Map<string, HeldClusters>;
  steps: Map<string, Step>;
}

/** The fleet's module changes, with equal ones as one group. */
export function groupChanges({ source, plans, revisions }: FleetDecisions): ChangeGroup[] {
  const drafts = new Map<string, Draft>();
  const movesOf = moveLookup(revisions);
  const rendered = plans.filter(isRendered);

  for (const plan of rendered) {
    const allMoves = movesOf(plan);
    for (const decision of plan.decisions) {
      const { previous, next, wanted } = decision;
      const asked = revisions.askedBy(plan.name, next.name);
      const action = actionOf(decision, asked);
      if (!action) continue;
      const last = previous?.version ?? plan.cluster.importedVersions?.get(next.name);
      const from = previous?.intent === 'remove' && action === 'install' ? undefined : last;
      const to = action === 'uninstall' || action === 'unmanage' ? undefined : (wanted ?? next).version;
      const draft = obtain(drafts, `${next.name} ${action} ${from} ${to}`, (): Draft => {
        return { module: next.name, action, from, to, clusters: [], pinned: [], held: new Map(), steps: new Map() };
      });
      addCluster(draft, plan.name, decision);

      const moves = allMoves.filter((move) => move.from === next.name || move.to === next.name);
      const key = [previous?.revision, asked?.id, configOf(previous), configOf(next), ...moves.map((move) => move.key)];
      obtain(draft.steps, key.join(), () => {
        return { before: previous && revisions.ifIntact(previous), after: asked, previous, next, moves, clusters: [] };
      }).clusters.push(plan.name);
    }
  }

  const sorted = [...drafts.values()].sort(
    (a, b) => rank(a) - rank(b) || compareText(a.module, b.module) || size(b) - size(a),
  );
  addPinned(sorted, rendered, source);
  return sorted.map(({ held, steps, ...group }) => ({
    ...group,
    held: [...held.values()].sort((a, b) => compareText(a.until ?? '', b.until ?? '')),
    ...describeSteps(group.action, [...steps.values()]),
  }));
}

function actionOf({ previous, next, wanted }: Decision, asked: Revision | undefined): Action | undefined {
  // A hold that wants no template is on a removal.
  if (next.hold && !wanted) return 'uninstall';
  if (!next.hold && next.intent === 'release') return previous?.intent === 'release' ? undefined : 'unmanage';
  if (next.intent === 'remove') {
    const isUnderWay = previous?.intent === 'remove' && previous.revision === next.revision && !next.hold;
    return isUnderWay && configOf(previous) === configOf(next) ? undefined : 'uninstall';
  }
  if (!previous?.version) return next.hold === 'downgrade' ? 'downgrade' : 'install';
  const to = (wanted ?? next).version ?? previous.version;
  if (compareVersions(to, previous.version) < 0) return 'downgrade';
  if (previous.intent !== 'install') return 'install';
  if (!sameVersion(to, previous.version)) return 'upgrade';
  if ((asked && asked.id !== previous.revision) || configOf(previous) !== configOf(next)) return 'configure';
  return next.hold && 'keep';
}

/** What the agent acts on, apart from the revision. */
function configOf(module: ModuleExpectation | undefined): string {
  const { policy, moduleCR, exempt, deleteVolumes } = module ?? {};
  return (moduleCR ?? exempt ?? deleteVolumes) ? canonicalJson([policy, moduleCR, exempt, deleteVolumes]) : `${policy}`;
}

function addCluster(draft: Draft, cluster: string, { next: { hold, message = '' }, until, reasons }: Decision): void {
  if (!hold) return void draft.clusters.push(cluster);
  // The message starts with a position, which may be in the cluster's own file. The first one stands for all.
  const key = `${hold} ${until?.getTime()} ${reasons.at(-1)?.text}`;
  obtain(draft.held, key, () => ({ hold, message, until: until?.toISOString(), clusters: [] })).clusters.push(cluster);
}

function addPinned(drafts: Draft[], plans: RenderPlan[], { catalog }: Source): void {
  const byModule = new Map<string, Draft[]>();
  for (const draft of drafts)
    if (draft.action === 'upgrade' || draft.action === 'downgrade') append(byModule, draft.module, draft);
  const groupFor = new Memo<string, Draft | undefined>();
  for (const { name, cluster, decisions } of plans) {
    for (const { next, previous } of decisions) {
      if (next.chosenBy !== 'pin' || cluster.catalog || next.hold || next.version !== previous?.version) continue;
      const channel = cluster.modules?.find((entry) => entry.name === next.name)?.channel ?? cluster.channel;
      const group = groupFor.get(`${next.name} ${channel} ${next.version}`, () => {
        const module = catalog.get(next.name);
        const unpinned = (module?.channels.size ? module.channels.get(channel) : module?.templates[0])?.version;
        if (!unpinned || sameVersion(unpinned, next.version ?? '')) return undefined;
        const missed = byModule.get(next.name)?.filter(({ to = '' }) => sameVersion(to, unpinned));
        return missed?.find(({ from }) => from === next.version) ?? missed?.[0];
      });
      group?.pinned.push(name);
    }
  }
}

function rank({ action, held }: Draft): number {
  const isRefused = [...held.values()].some(({ hold }) => hold === 'upgrade-check');
  return CLOSEST_LOOK_FIRST.indexOf(action) - (isRefused ? 0.5 : 0);
}

const size = ({ steps }: Draft): number => [...steps.values()].reduce((sum, { clusters }) => sum + clusters.length, 0);
const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

function obtain<V>(map: Map<string, V>, key: string, create: () => V): V {
  const value = map.get(key) ?? create();
  map.set(key, value);
  return value;
}
