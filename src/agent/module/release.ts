import { INTENT_FORMAT } from '../../record/control.js';
import type { ModuleContext } from './context.js';
import { dropGrant } from './disposal.js';
import { processing } from './finding.js';
import { letMemoryLapse } from './notes.js';
import type { Outcome } from './outcome.js';

/** Gives up the grants, so that RBAC itself protects the module. Its records stay, and go on protecting shared objects. */
export async function reconcileRelease(context: ModuleContext): Promise<Outcome> {
  const { intent, grants } = context.installation;
  const marked = intent?.format === INTENT_FORMAT && intent.intent === 'release';
  if (!marked && grants.length > 0) return processing('Waiting for the engine to apply the release marker.');
  if (marked && !context.readOnly) {
    await letMemoryLapse(context);
    for (const grant of grants) await dropGrant(context, grant);
  }
  return { state: 'Unmanaged' };
}
