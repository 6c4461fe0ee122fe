import type { LiveObject } from '../../kube/client.js';
import { listAt, numberAt, textAt } from '../../record/fields.js';
import { groupOf, type ObjectIdentity } from '../../record/object.js';
import { type Finding, processing, READY } from './finding.js';

type Workload = Pick<LiveObject, 'metadata'> & { spec?: unknown; status?: unknown };

// The rules of `kubectl rollout status`. Each message continues a sentence that starts with the workload's name.
const ROLLOUTS = new Map<string, (workload: Workload) => Finding>([
  ['Deployment', deploymentRollout],
  ['StatefulSet', statefulSetRollout],
  ['DaemonSet', daemonSetRollout],
]);

export function isWorkload({ apiVersion, kind }: ObjectIdentity): boolean {
  return groupOf(apiVersion) === 'apps' && ROLLOUTS.has(kind);
}

export function workloadHealth(kind: string, workload: Workload): Finding {
  const { metadata, status } = workload;
  if (metadata.deletionTimestamp) return processing('is being deleted');
  if ((numberAt(status, 'observedGeneration') ?? 0) < (metadata.generation ?? 1))
    return processing('has not started its rollout');
  return ROLLOUTS.get(kind)?.(workload) ?? READY;
}

function deploymentRollout({ spec, status }: Workload): Finding {
  const failure = listAt(status, 'conditions').find((condition) =>
    ['Progressing=False', 'ReplicaFailure=True'].includes(
      `${textAt(condition, 'type')}=${textAt(condition, 'status')}`,
    ),
  );
  if (failure) {
    const reason = textAt(failure, 'message') ?? textAt(failure, 'reason') ?? 'no reason given';
    return { state: 'Error', message: `has failed: ${reason.replace(/\.$/, '')}` };
  }
  const wanted = numberAt(spec, 'replicas') ?? 1;
  const updated = count(status, 'updatedReplicas');
  return (
    shortOf(wanted, updated, 'updated') ??
    (count(status, 'replicas') > updated ? processing('still has old pods') : undefined) ??
    shortOf(wanted, count(status, 'availableReplicas'), 'available') ??
    READY
  );
}

function statefulSetRollout({ spec, status }: Workload): Finding {
  const wanted = numberAt(spec, 'replicas') ?? 1;
  const rolling = isRolling(spec) && textAt(status, 'updateRevision') !== textAt(status, 'currentRevision');
  const toUpdate = rolling ? wanted - (numberAt(spec, 'updateStrategy', 'rollingUpdate', 'partition') ?? 0) : 0;
  return (
    shortOf(toUpdate, count(status, 'updatedReplicas'), 'updated') ??
    shortOf(wanted, count(status, 'readyReplicas'), 'ready') ??
    READY
  );
}

function daemonSetRollout({ spec, status }: Workload): Finding {
  const wanted = count(status, 'desiredNumberScheduled');
  return (
    shortOf(isRolling(spec) ? wanted : 0, count(status, 'updatedNumberScheduled'), 'updated') ??
    shortOf(wanted, count(status, 'numberAvailable'), 'available') ??
    READY
  );
}

function isRolling(spec: unknown): boolean {
  return textAt(spec, 'updateStrategy', 'type') !== 'OnDelete';
}

function count(status: unknown, field: string): number {
  return numberAt(status, field) ?? 0;
}

function shortOf(wanted: number, have: number, quality: string): Finding | undefined {
  return have < wanted ? processing(`has ${have} of ${wanted} pods ${quality}`) : undefined;
}
