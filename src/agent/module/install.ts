import { INTENT_FORMAT } from '../../record/control.js';
import type { StoredRecord } from '../cluster/control-state.js';
import { readCrd } from '../cluster/instances.js';
import type { ModuleContext } from './context.js';
import { type Finding, processing, READY, worstOf } from './finding.js';
import { tendModuleCR } from './module-cr.js';
import type { Outcome } from './outcome.js';
import { pruneUpgrade } from './prune.js';
import { checkRollout, refusedUpgrade } from './rollout.js';

export async function reconcileInstall(context: ModuleContext): Promise<Outcome> {
  const { expected, installation, readOnly, attempt } = context;
  const current = appliedRecord(context);
  if (!current) return awaitRevision(context);
  const { record } = current;
  const rollout = await attempt('Error', () => checkRollout(context, record));
  const rolledOut = rollout.state === 'Ready';
  const moduleCR = await attempt('Error', () => tendModuleCR(context, record, rolledOut));
  const pruning = rolledOut && !readOnly ? await attempt('Warning', () => pruneUpgrade(context, current)) : READY;
  return {
    ...worstOf([rollout, moduleCR, pruning]),
    observed: record,
    moduleCR: expected.policy === 'Ignore' ? undefined : installation.remembered,
  };
}

/** The record of the revision that git asks for, once its intent and grant have arrived too. */
export function appliedRecord({
  expected,
  installation: { intent, granted },
}: ModuleContext): StoredRecord | undefined {
  const agreed =
    intent?.format === INTENT_FORMAT && intent.intent === 'install' && intent.revision === expected.revision;
  return agreed ? granted.find(({ record }) => record.revision === expected.revision) : undefined;
}

export async function awaitRevision({ expected, control, cache }: ModuleContext): Promise<Finding> {
  const unreadable = control.unreadableRecords.find(({ module }) => module === expected.name);
  if (unreadable)
    return { state: 'Error', message: `The record ${unreadable.name} cannot be read. Upgrade the agent.` };
  for (const [name, versions] of Object.entries(expected.dropsVersions ?? {})) {
    const stored = (await readCrd(cache, name))?.stored ?? [];
    const refusal = refusedUpgrade(
      name,
      stored.filter((version) => versions.includes(version)),
    );
    if (refusal) return refusal;
  }
  return processing(
    `Waiting for the engine to apply revision ${expected.revision}. If this lasts, its sync object says why.`,
  );
}
