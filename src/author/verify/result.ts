import type { OptionalCheck } from '../../model/settings/checks.js';
import { formatProblem, problemsOf } from '../../problem/problem.js';

/** From best to worst. A check is `off` only where the user said so. */
const OUTCOMES = ['off', 'passed', 'not run', 'failed'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface Verdict {
  outcome: Outcome;
  /** Whole sentences. */
  details: string[];
}

export interface CheckResult extends Verdict {
  check: 'source' | 'render' | OptionalCheck;
}

/** The checks of one template, or the faults in the source that could hide one. */
export interface Section {
  title: string;
  checks: CheckResult[];
}

export interface Verification {
  passed: boolean;
  sections: Section[];
  /** What a reviewer should know, although it fails nothing. */
  notes: string[];
}

export const passed = (...details: string[]): Verdict => ({ outcome: 'passed', details });
export const failed = (...details: string[]): Verdict => ({ outcome: 'failed', details });
export const notRun = (...details: string[]): Verdict => ({ outcome: 'not run', details });

export function stopsGate({ outcome }: Verdict): boolean {
  return outcome === 'failed' || outcome === 'not run';
}

/** The worst outcome, with the details of the worst verdicts first. */
export function combined(verdicts: readonly Verdict[]): Verdict {
  const sorted = verdicts.toSorted((a, b) => OUTCOMES.indexOf(b.outcome) - OUTCOMES.indexOf(a.outcome));
  return { outcome: sorted[0]?.outcome ?? 'passed', details: [...new Set(sorted.flatMap(({ details }) => details))] };
}

/** The sentences of a caught `ProblemError`. */
export function detailsOf(error: unknown): string[] {
  return problemsOf(error).map(formatProblem);
}
