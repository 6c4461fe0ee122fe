import type { Template } from '../model/template.js';
import { formatProblem, type Position } from '../problem/problem.js';
import type { HoldKind, ModuleExpectation } from '../record/expectation.js';
import { locate, type Origin } from '../yaml/origin.js';

/** One rule that led to a decision, in whole sentences, and the source line behind it. */
export interface Reason {
  text: string;
  origin?: Origin;
}

/** What becomes of one module in one cluster. */
export interface Decision {
  next: ModuleExpectation;
  previous?: ModuleExpectation;
  /** What the revision is built from. Unset for a marker, and where the previous revision stays. */
  template?: Template;
  /** Under a hold, the template that the source asks for. */
  wanted?: Template;
  /** The source line behind the hold. */
  holdPosition?: Position;
  /** When the hold ends by itself, if that is known. */
  until?: Date;
  /** In the order in which they applied. Under a hold, the last one is the hold's. */
  reasons: Reason[];
}

/** A hold's reason stays the last. */
export function withReasons(decision: Decision, added: readonly Reason[]): Decision {
  const { next, reasons } = decision;
  if (added.length === 0) return decision;
  return { ...decision, reasons: reasons.toSpliced(next.hold ? -1 : reasons.length, 0, ...added) };
}

/** What a module's entry remembers from one render to the next. */
export function remembered(module: ModuleExpectation): ModuleExpectation {
  const { name, intent, version, revision, channel, policy, chosenBy } = module;
  return { name, intent, version, revision, channel, policy, chosenBy };
}

/** Leaves the module as it was last rendered. A first install has nothing to stay at, and so cannot be held. */
export function hold(decision: Decision, kind: HoldKind, reason: Reason, until?: Date): Decision {
  const { previous, next, template, wanted = template, reasons } = decision;
  if (!previous) throw new Error(`${next.name} has no previous state to hold`);
  // A module that is wanted again must not go on being removed.
  const stay = previous.intent === 'remove' &&
    next.intent === 'install' && { intent: 'release' as const, revision: undefined };
  const holdPosition = reason.origin && locate(reason.origin);
  return {
    previous,
    wanted,
    holdPosition,
    until,
    next: {
      ...remembered(previous),
      ...stay,
      policy: next.policy,
      spentApprovals: next.spentApprovals,
      hold: kind,
      message: formatProblem({ message: reason.text, position: holdPosition }),
    },
    reasons: [...reasons, reason],
  };
}
