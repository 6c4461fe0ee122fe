import { inventoryOf } from '../manifest/inventory.js';
import { Memo } from '../memo/memo.js';
import { describeObject } from '../record/object.js';
import type { Revision } from '../render/revision.js';
import type { RenderPlan } from './cluster-plan.js';
import { type Decision, hold } from './decision.js';
import type { RevisionLookup } from './revision-lookup.js';

/** An object that one module stops shipping as another starts to. */
export interface Move {
  /** Its `identityKey`. */
  key: string;
  object: string;
  from: string;
  to: string;
}

interface Step {
  module: string;
  before?: Revision;
  after?: Revision;
}

/** The moves that the source asks of a cluster, whether or not they are held. */
export function moveLookup(revisions: RevisionLookup): (plan: RenderPlan) => Move[] {
  const known = new Memo<string, Move[]>();
  return ({ name, decisions }) => {
    if (!decisions.some(({ previous }) => previous?.revision)) return [];
    const changing = decisions.flatMap(({ previous, next, wanted }) => {
      const after = revisions.askedBy(name, next.name);
      const isRemoval = next.intent === 'remove' || (next.hold && !wanted);
      const changes = after ? after.id !== previous?.revision : isRemoval && previous?.revision;
      return changes ? [{ module: next.name, previous, after }] : [];
    });
    if (changing.length < 2 || !changing.some(({ previous }) => previous?.revision)) return [];
    const key = changing.map(({ module, previous, after }) => `${module} ${previous?.revision} ${after?.id}`).join();
    return known.get(key, () =>
      movesAmong(
        changing.map(({ previous, ...step }) => ({ ...step, before: previous && revisions.ifIntact(previous) })),
      ),
    );
  };
}

function movesAmong(steps: Step[]): Move[] {
  const only = (one: Revision | undefined, other: Revision | undefined): [string, string][] =>
    [...inventoryOf(one?.objects ?? [])]
      .filter(([key]) => !other || !inventoryOf(other.objects).has(key))
      .map(([key, { identity }]) => [key, describeObject(identity)]);
  const takers = new Map(
    steps.flatMap(({ module, before, after }) => only(after, before).map(([key]) => [key, module])),
  );
  return steps.flatMap(({ module: from, before, after }) =>
    only(before, after).flatMap(([key, object]) => {
      const to = takers.get(key);
      return to === undefined ? [] : [{ key, object, from, to }];
    }),
  );
}

/**
 * Holds a module for as long as one with which it trades an object is held. A giver that went first would have the
 * agent delete the object, and a taker that went first would overwrite the giver's.
 */
export function moveTogether(plan: RenderPlan, moves: readonly Move[]): RenderPlan {
  const named = (module: string): Decision | undefined => plan.decisions.find(({ next }) => next.name === module);
  for (const { object, from, to } of moves) {
    const [giver, taker] = [named(from), named(to)];
    const [held, free] = giver?.next.hold ? [giver, taker] : [taker, giver];
    if (!held?.next.hold || free?.previous?.intent !== 'install' || free.next.hold) continue;
    const text = `${object} moves from ${from} to ${to}, so ${free.next.name} waits for as long as ${held.next.name} is held.`;
    const kind = held.next.hold === 'window' || held.next.hold === 'wave' ? held.next.hold : 'upgrade-check';
    const waiting = hold(free, kind, { text, origin: held.reasons.at(-1)?.origin }, held.until);
    const decisions = plan.decisions.map((decision) => (decision === free ? waiting : decision));
    return moveTogether({ ...plan, decisions }, moves);
  }
  return plan;
}
