import type { LiveObject } from '../../kube/client.js';
import type { Expectation, ModuleExpectation } from '../../record/expectation.js';
import type { Overlap } from '../../record/overlap.js';
import type { ControlState } from '../cluster/control-state.js';
import type { Outcome } from '../module/outcome.js';

export interface ModuleResult extends Outcome {
  name: string;
  /** Absent for an orphan. */
  expected?: ModuleExpectation;
}

/** All that one reconcile found. */
export interface Observation {
  kyma: LiveObject;
  /** Absent where the annotation cannot be read. */
  expectation?: Expectation;
  modules: ModuleResult[];
  overlaps: Overlap[];
}

/** Modules that are installed although the Kyma CR says nothing of them. Absence never deletes. */
export function orphansIn({ records, intents }: ControlState, expectation: Expectation): ModuleResult[] {
  const installed = new Set(records.map(({ record }) => record.module));
  for (const { name } of expectation.modules) installed.delete(name);
  const message =
    'The module is installed, but the Kyma CR does not list it, so it is left alone. If this outlasts a sync, list it in git again, and then remove or unmanage it.';
  return [...installed]
    .filter((name) => intents.get(name)?.intent !== 'release')
    .map((name) => ({ name, state: 'Warning', message }));
}
