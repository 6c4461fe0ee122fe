import type { KymaStatus } from '../../model/kyma-schema.js';
import { SPEC_CONDITION } from './kyma-status.js';

export interface Transition {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

/** What changed between two statuses, for Events and the log. */
export function transitionsBetween(before: KymaStatus, after: KymaStatus): Transition[] {
  const typeOf = (state = ''): Transition['type'] => (['Warning', 'Error'].includes(state) ? 'Warning' : 'Normal');
  const earlier = new Map(before.modules?.map((module) => [module.name, module]));
  const transitions: Transition[] = [];
  for (const { name, state, version, message } of after.modules ?? []) {
    const was = earlier.get(name);
    earlier.delete(name);
    if (was?.state === state && was.version === version) continue;
    const summary = `${[name, version].filter(Boolean).join(' ')} is in state ${state}.`;
    transitions.push({
      type: typeOf(state),
      reason: `Module${state}`,
      message: message ? `${summary} ${message}` : summary,
    });
  }
  for (const { name, state } of earlier.values()) {
    if (state === 'Deleting')
      transitions.push({ type: 'Normal', reason: 'ModuleRemoved', message: `${name} is removed.` });
  }
  const editIn = ({ conditions }: KymaStatus): { message: string; observedGeneration?: number } | undefined =>
    conditions?.find(({ type, status }) => type === SPEC_CONDITION && status === 'False');
  const edit = editIn(after);
  if (edit && edit.observedGeneration !== editIn(before)?.observedGeneration) {
    transitions.push({ type: 'Warning', reason: 'SpecEdited', message: edit.message });
  }
  if (before.state !== after.state) {
    transitions.push({
      type: typeOf(after.state),
      reason: `Kyma${after.state}`,
      message: after.lastOperation?.operation ?? '',
    });
  }
  return transitions;
}
