import { INTENT_FORMAT } from '../../record/control.js';
import { describeObject, isCrd, type ObjectIdentity } from '../../record/object.js';
import {
  blockerCount,
  blockingKinds,
  explainBlockers,
  firstNames,
  removableObjects,
  type Survey,
  surveyModule,
} from './blockers.js';
import type { ModuleContext } from './context.js';
import { deleteObject, disposeCrds, disposeInOrder, dropGrant, dropRecord, incompleteInventory } from './disposal.js';
import { Waiting } from './finding.js';
import { appliedRecord, awaitRevision } from './install.js';
import { grantFor, isOfKind } from './installation.js';
import { letMemoryLapse, remember } from './notes.js';
import type { Outcome } from './outcome.js';
import { checkRollout } from './rollout.js';

/** Each reconcile starts from what the cluster holds, so the agent can stop anywhere. Gives nothing once the module is gone. */
export async function reconcileRemoval(context: ModuleContext): Promise<Outcome | undefined> {
  const { expected, installation, readOnly, cache } = context;
  const { module, intent, records, granted, grants } = installation;
  const marked = !expected.revision && intent?.format === INTENT_FORMAT && intent.intent === 'remove';
  const unreadable = context.control.unreadableRecords.some((map) => map.module === module);
  if (records.length === 0 && !unreadable && !expected.revision) {
    if (marked && !readOnly) await forgetModule(context);
    return undefined;
  }
  if (marked && records.length > 0 && granted.length === 0 && grants.length === 0) {
    const message =
      'The module was released, so the agent has no right to remove it. Enable it in git, let it sync, and then remove it.';
    return { state: 'Warning', message };
  }
  const survey = await surveyModule(cache, installation, expected);
  const blockers = blockerCount(survey);
  const blocked = blockers > 0 ? explainBlockers(module, survey) : undefined;
  if (expected.revision) return { ...(await upgradeWhileBlocked(context, blocked)), blockers };
  const message =
    blocked ??
    (marked ? undefined : 'Waiting for the engine to apply the removal marker.') ??
    (readOnly ? 'Nothing is deleted for now.' : undefined) ??
    incompleteInventory(context) ??
    (await dismantle(context, survey));
  return message === undefined ? undefined : { state: 'Deleting', message, blockers };
}

/** The engine is applying a revision again, so the agent deletes nothing. */
async function upgradeWhileBlocked(context: ModuleContext, blocked: string | undefined): Promise<Outcome> {
  const observed = appliedRecord(context)?.record;
  const { message } = await context.attempt('Deleting', () =>
    observed ? checkRollout(context, observed) : awaitRevision(context),
  );
  const upgrade = message ?? 'The operator is upgraded. Removal goes on when the removal marker is rendered again.';
  return { state: 'Deleting', message: blocked ? `${blocked} ${upgrade}` : upgrade, observed };
}

/** Takes the next steps, and tells what it waits for. */
async function dismantle(context: ModuleContext, survey: Survey): Promise<string | undefined> {
  const { installation, expected, fresh } = context;
  const surveyAfresh = async (): Promise<Survey> => {
    const live = await surveyModule(fresh, installation, expected);
    if (blockerCount(live) > 0) throw new Waiting(explainBlockers(installation.module, live));
    return live;
  };
  const requireEmpty = async (): Promise<void> => {
    const { leaving } = await surveyAfresh();
    if (leaving.length > 0) throw new Waiting(waitingFor(firstNames(leaving)));
  };
  const objects = removableObjects(installation);
  const kinds = blockingKinds(installation);

  if (survey.leaving.length > 0) {
    if (survey.moduleCR && !survey.moduleCR.terminating) {
      const { moduleCR } = await surveyAfresh();
      await letMemoryLapse(context);
      if (moduleCR && !moduleCR.terminating) await deleteObject(context, moduleCR, moduleCR.uid);
    }
    const shipped = objects.filter((object) => isOfKind(object, kinds));
    await disposeInOrder(context, shipped, async () => void (await surveyAfresh()));
    return `${waitingFor(firstNames(survey.leaving))} The operator stays until it has finalized them.`;
  }

  await letMemoryLapse(context);
  let remaining: ObjectIdentity[] = await disposeCrds(context, objects.filter(isCrd), requireEmpty);
  if (remaining.length === 0) {
    let checked: Promise<void> | undefined;
    const rest = objects.filter((object) => !isCrd(object) && !isOfKind(object, kinds));
    remaining = await disposeInOrder(context, rest, () => (checked ??= requireEmpty()));
  }
  if (remaining.length > 0) return waitingFor(remaining.slice(0, 3).map(describeObject));
  // Records without a grant go first: left alone, they would look like a release.
  const { records, granted } = installation;
  for (const stored of [...records.filter((one) => !granted.includes(one)), ...granted])
    await dropRecord(context, stored);
  await forgetModule(context);
  return undefined;
}

/** Also clears what a crash after the last record left. */
async function forgetModule(context: ModuleContext): Promise<void> {
  const { grants, records, remembered } = context.installation;
  if (remembered) await remember(context, undefined);
  const accounted = records.map(({ record }) => grantFor(grants, record));
  for (const grant of grants) if (!accounted.includes(grant)) await dropGrant(context, grant);
}

function waitingFor(names: readonly string[]): string {
  return `Waiting for the deletion of ${names.join(', ')}.`;
}
