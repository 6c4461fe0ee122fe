import { listAt, numberAt, textAt } from '../../record/fields.js';
import { type KubeObject, valueAt } from '../../record/object.js';
import type { StateCheck } from '../../record/record.js';
import type { State } from '../../record/status.js';
import { type Finding, processing, READY } from './finding.js';

const CHECK_ORDER: State[] = ['Error', 'Ready', 'Warning', 'Deleting', 'Processing'];

/** Gives `undefined` where the CR reports nothing. Each message continues a sentence that starts with the CR's name. */
export function crHealth(cr: KubeObject, checks: readonly StateCheck[] = []): Finding | undefined {
  if (cr.metadata.deletionTimestamp) return { state: 'Warning', message: 'is being deleted' };
  const state = checks.length > 0 ? checkedState(cr, checks) : textAt(cr.status, 'state');
  if (!state) return undefined;
  if ((numberAt(cr.status, 'observedGeneration') ?? Infinity) < (numberAt(cr.metadata, 'generation') ?? 0)) {
    return processing('has a change that its operator has not seen yet');
  }
  if (state === 'Ready') return READY;
  const unmet = listAt(cr.status, 'conditions').find((condition) => textAt(condition, 'status') !== 'True');
  const detail = textAt(unmet, 'message') ?? textAt(cr.status, 'description');
  return {
    state: state === 'Error' || state === 'Processing' ? state : 'Warning',
    message: `is in state ${state}${detail ? `: ${detail.replace(/\.$/, '')}` : ''}`,
  };
}

/** lifecycle-manager's rule: the checks of one state must all hold, leaving out those whose path is absent. */
function checkedState(cr: KubeObject, checks: readonly StateCheck[]): State | undefined {
  const results = checks.flatMap(({ jsonPath, value, mappedState }) => {
    const found = valueAt(cr, ...jsonPath.split('.').filter(Boolean)) as string | number | boolean | undefined;
    return found === undefined ? [] : { mappedState, holds: String(found) === value };
  });
  if (results.length === 0) return undefined;
  const holding = CHECK_ORDER.find((state) => {
    const ofState = results.filter(({ mappedState }) => mappedState === state);
    return ofState.length > 0 && ofState.every(({ holds }) => holds);
  });
  return holding ?? 'Processing';
}
