import pLimit from 'p-limit';
import type { KubeClient } from '../kube/client.js';
import { ifNotFound, KubeError } from '../kube/error.js';
import { fail, type Problem } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import { suggest } from '../problem/suggest.js';
import { CLUSTER_KEY, KYMA_NAMESPACE } from '../record/names.js';
import { describeObject } from '../record/object.js';
import { describeOverlap, findOverlaps } from '../record/overlap.js';
import { expectationOf } from '../record/status.js';
import { readControlState, readKymas } from './cluster/control-state.js';
import type { Instance } from './cluster/instances.js';
import { freshReader } from './cluster/reader.js';
import { surveyModule } from './module/blockers.js';
import { installationOf } from './module/installation.js';

// The user's force delete. It shares the agent's idea of a blocker, and the agent never runs it.

const PARALLEL_DELETES = 8;

export interface PurgePlan {
  /** The cluster's name in git, where it has one. */
  cluster?: string;
  doomed: { module: string; object: Instance }[];
  /** Claims that block a removal, but may belong to something else. */
  spared: { module: string; object: Instance }[];
}

/** What blocks the removal of one module, which git must have removed, or else of every managed module. */
export async function planPurge(client: KubeClient, kymaName: string, module: string | undefined): Promise<PurgePlan> {
  const reader = freshReader(client);
  const notOurs = (): never =>
    fail(
      'no-kyma',
      `Context "${client.context}" has no rendered Kyma CR ${KYMA_NAMESPACE}/${kymaName}. Check --context and --kyma-name.`,
    );
  const { own, others } = await readKymas(reader, kymaName).catch((error) => ifNotFound(error) ?? notOurs());
  const expectation = (own && expectationOf(own)) ?? notOurs();
  const control = await readControlState(reader);
  const [unreadable] = control.unreadableRecords;
  if (unreadable)
    fail(
      'unreadable-record',
      `The record ${unreadable.name} cannot be read. Use the version of kyma-gitops that rendered it.`,
    );

  const targets = expectation.modules.filter(({ name, intent }) =>
    module === undefined ? intent !== 'release' : name === module,
  );
  if (module !== undefined) {
    const intent = targets[0]?.intent;
    const names = expectation.modules.map(({ name }) => name);
    if (!intent) fail('unknown-module', `This cluster has no module "${module}". ${suggest(module, names)}`);
    if (intent !== 'remove') {
      const standing = intent === 'install' ? 'enabled' : 'unmanaged';
      fail(
        'not-removed',
        `${module} is ${standing} in this cluster, so its objects are in use. Remove it in git first: kyma-gitops module disable ${module}`,
      );
    }
  }
  const [overlap] = findOverlaps(
    targets.map(({ name }) => name),
    others,
  );
  if (overlap) fail('overlap', describeOverlap(overlap));

  const plan: PurgePlan = { cluster: own?.metadata.annotations?.[CLUSTER_KEY], doomed: [], spared: [] };
  for (const expected of targets) {
    const survey = await surveyModule(reader, installationOf(control, expected.name), expected);
    const tagged = (object: Instance): { module: string; object: Instance } => ({ module: expected.name, object });
    plan.doomed = plan.doomed.concat([...survey.objects, ...survey.claims].map(tagged));
    plan.spared = plan.spared.concat(survey.possibleClaims.map(tagged));
  }
  // Two modules can be blocked by one object.
  plan.doomed = [...new Map(plan.doomed.map((entry) => [entry.object.uid, entry])).values()];
  return plan;
}

/** Deletes exactly the objects that were listed, and leaves their finalizers to the operator. */
export async function purge(client: KubeClient, { doomed }: PurgePlan, progress: Progress): Promise<Problem[]> {
  const problems: Problem[] = [];
  const limit = pLimit(PARALLEL_DELETES);
  let done = 0;
  const deleteOne = async (object: Instance): Promise<void> => {
    await client.delete(object, object.uid).catch((error) => {
      if (!(error instanceof KubeError) || error.status === undefined) throw error;
      problems.push({ code: 'not-deleted', message: `${describeObject(object)} was not deleted: ${error.message}` });
    });
    progress('Deleting', ++done, doomed.length);
  };
  await Promise.all(doomed.map(({ object }) => limit(deleteOne, object))).finally(() => limit.clearQueue());
  return problems;
}
