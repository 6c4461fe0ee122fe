import { schemaProblems } from '../manifest/cr-schema.js';
import { inventoryOf } from '../manifest/inventory.js';
import { Memo } from '../memo/memo.js';
import type { Settings } from '../model/settings/settings.js';
import type { Template } from '../model/template.js';
import type { Problem } from '../problem/problem.js';
import { canonicalJson } from '../record/digest.js';
import type { ModuleExpectation } from '../record/expectation.js';
import type { Revision } from '../render/revision.js';
import { within } from '../yaml/origin.js';
import { acceptance, acceptanceHint } from './acceptance.js';
import { type ClusterPlan, isRendered, type RenderPlan } from './cluster-plan.js';
import { type Decision, hold } from './decision.js';
import { type Move, moveLookup, moveTogether } from './moves.js';
import { lostObjects, type Obstacle, obstaclesBetween } from './obstacles.js';
import type { RevisionLookup } from './revision-lookup.js';
import { leftOverVersions, mayBeStored, type VersionsByCrd } from './stored-versions.js';

/** Finds what a cluster would refuse before it is rendered. Each pair of revisions is compared once. */
export class UpgradeChecks {
  private readonly notes = new Map<string, Problem[]>();
  private readonly obstacles = new Memo<string, Obstacle[]>();
  private readonly leftOver = new Memo<string, VersionsByCrd | undefined>();
  private readonly movesOf: (plan: RenderPlan) => Move[];

  constructor(
    private readonly settings: Settings,
    private readonly revisions: RevisionLookup,
  ) {
    this.movesOf = moveLookup(revisions);
  }

  /** Default CRs that miss their schema, and objects that move between modules. */
  get warnings(): Problem[] {
    return [...this.notes.values()].flat();
  }

  /** Holds a change that cannot be applied. Comes before windows and waves, so that a reviewer learns of it at once. */
  check(decision: Decision, plan: RenderPlan): Decision {
    const { previous, next } = decision;
    if (next.hold || previous?.revision === next.revision) return decision;
    if (next.intent === 'install' && next.policy !== 'Ignore') this.noteDefaultCR(this.revisions.of(next));
    if (!previous) return decision;

    // An object that another module takes over must be fit to update, too.
    const takers = this.movesOf(plan).flatMap(({ from, to }) => (from === next.name ? to : []));
    const targets = [decision, ...plan.decisions.filter((other) => takers.includes(other.next.name))];
    const reasons = [...decision.reasons];
    for (const { template, next: target } of targets) {
      if (!template) continue;
      const lost = target === next ? this.lostBy(template, previous, next, plan) : [];
      const open = [...this.obstaclesTo(previous, target), ...lost].filter(({ risk }) => {
        const accepted = acceptance(this.settings, plan.cluster.labels, template, risk);
        if (accepted) reasons.push(accepted);
        return !accepted;
      });
      if (open.length === 0) continue;
      const sentences = open.map(
        ({ risk, fault, remedy }) =>
          `${template.module} ${template.version} ${fault}. ${remedy(acceptanceHint(template, risk))}`,
      );
      return hold({ ...decision, reasons }, 'upgrade-check', { text: sentences.join(' '), origin: template.origin });
    }
    return reasons.length === decision.reasons.length ? decision : { ...decision, reasons };
  }

  /** Comes after every other hold. */
  moveTogether(plan: ClusterPlan): ClusterPlan {
    if (!isRendered(plan)) return plan;
    const moves = this.movesOf(plan);
    for (const { key, object, from, to } of moves) {
      const message = `${object} moves from ${from} to ${to}. It is not deleted.`;
      this.notes.set(`${key} ${from} ${to}`, [{ code: 'moved-object', message }]);
    }
    return moveTogether(plan, moves);
  }

  /** Adds what the next run's checks need to know. Comes after every hold. */
  remember(decision: Decision): Decision {
    const { previous, next } = decision;
    // An uninstall takes the CRDs with it.
    if (!previous || (next.intent === 'remove' && !next.revision)) return decision;
    const storedVersions =
      previous.revision === next.revision
        ? previous.storedVersions
        : this.leftOver.get(keyOf(previous, next), () =>
            leftOverVersions(this.storedAt(previous), this.revisions.of(next)?.objects ?? []),
          );
    return storedVersions ? { ...decision, next: { ...next, storedVersions } } : decision;
  }

  private obstaclesTo(previous: ModuleExpectation, next: ModuleExpectation): Obstacle[] {
    return this.obstacles.get(keyOf(previous, next), () =>
      obstaclesBetween(
        this.revisions.of(previous)?.objects ?? [],
        this.revisions.of(next)?.objects ?? [],
        this.storedAt(previous),
      ),
    );
  }

  // Chart values, a patch and an edit that also adds objects drop them on purpose. One that moves is not lost.
  private lostBy(
    template: Template,
    previous: ModuleExpectation,
    next: ModuleExpectation,
    plan: RenderPlan,
  ): Obstacle[] {
    if (previous.version !== next.version || template.values || template.valuesLink) return [];
    const kept = inventoryOf(this.revisions.of(next)?.objects ?? []);
    const before = inventoryOf(this.revisions.of(previous)?.objects ?? []);
    if ([...kept.keys()].some((key) => !before.has(key))) return [];
    const moved = new Set(this.movesOf(plan).map(({ key }) => key));
    const gone = [...before].filter(([key]) => !kept.has(key) && !moved.has(key));
    return lostObjects(
      gone.map(([, { identity }]) => identity).filter((identity) => !this.revisions.ships(template, identity)),
    );
  }

  private storedAt(module: ModuleExpectation): Map<string, string[]> {
    return mayBeStored(this.revisions.ifIntact(module)?.objects ?? [], module.storedVersions);
  }

  private noteDefaultCR(revision: Revision | undefined): void {
    const { module, version, defaultCR, objects = [], built } = revision ?? {};
    const key = `${module} ${version}`;
    if (!defaultCR || !built || this.notes.has(key)) return;
    const problems = schemaProblems(defaultCR, objects, within(built.origin, 'spec', 'data')).map((problem) => ({
      ...problem,
      code: 'invalid-default-cr',
      message: `The default CR of ${key} does not fit its CRD: ${problem.message}`,
    }));
    this.notes.set(key, problems);
  }
}

function keyOf({ revision, storedVersions }: ModuleExpectation, next: ModuleExpectation): string {
  return `${revision} ${next.revision} ${storedVersions ? canonicalJson(storedVersions) : ''}`;
}
