// The reverse of an adoption. While the engine's field manager stays, no upgrade by another installer drops a field.
import type { KubeClient, LiveObject } from '../../kube/client.js';
import { ifNotFound } from '../../kube/error.js';
import { withAnnotations } from '../../manifest/stamp.js';
import { fail } from '../../problem/problem.js';
import { CONTROL_LABEL, intentName, RECORD_KEY } from '../../record/control.js';
import { textAt } from '../../record/fields.js';
import { AGENT_NAMESPACE } from '../../record/names.js';
import { groupOf, identityKey, isNamespace, type ObjectIdentity } from '../../record/object.js';
import type { ModuleRecord } from '../../record/record.js';
import { type ClusterAccess, connect } from './adopt.js';
import { ownershipsOf, withOwnerships } from './fields.js';
import { describeRelease, findRetiredRelease, type ReleaseName, restoreRelease } from './helm-release.js';
import {
  HELM_NAMESPACE,
  HELM_RELEASE,
  type Installer,
  INSTALLERS,
  MANAGED_BY,
  OWN_MARKS,
  withoutMarks,
} from './installers.js';
import { onLatest } from './takeover.js';
import { Target } from './target.js';

export interface HandBackOptions extends ClusterAccess {
  module: string;
  to: Installer;
}

export interface HandBackResult {
  objects: number;
  /** The Helm release that Helm sees again. */
  release?: string;
}

/** Gives the fields of an unmanaged module to another installer. It changes only labels and annotations. */
export async function handBack(options: HandBackOptions): Promise<HandBackResult> {
  const { cluster, out = 'out', module, to, dryRun, progress } = options;
  const target = new Target(cluster, out);
  const client = connect(options);
  try {
    await target.foreignKymas(client);
    const identities = await objectsToHandBack(client, target, module);
    const release = to === 'helm' ? await findRetiredRelease(client, module) : undefined;
    let objects = 0;
    for (const [index, identity] of identities.entries()) {
      progress?.('Objects handed back', index, identities.length);
      await onLatest(async () => {
        // An older record may name a version that is no longer served.
        const served = await client.discovery.find(groupOf(identity.apiVersion), identity.kind);
        const address = served && {
          ...identity,
          ...served,
          namespace: served.namespaced ? identity.namespace : undefined,
        };
        const live = address && (await client.get(address));
        if (!address || !live || !ownershipsOf(live).some(({ manager }) => manager === target.engine)) return;
        await client.replace(address, handedBack(live, target.engine, INSTALLERS[to], release), { dryRun });
        objects++;
      });
    }
    if (release && !dryRun) await restoreRelease(client, release);
    return { objects, release: release && describeRelease(release) };
  } finally {
    client.close();
  }
}

/** Those of each revision that reached the cluster, unless a module that stays has them too. */
async function objectsToHandBack(client: KubeClient, target: Target, module: string): Promise<ObjectIdentity[]> {
  const collection = {
    apiVersion: 'v1',
    plural: 'configmaps',
    namespace: AGENT_NAMESPACE,
    labelSelector: CONTROL_LABEL,
  };
  const controls = (await client.list(collection).catch(ifNotFound)) ?? [];
  const intentOf = (name: string): string | undefined =>
    textAt(
      controls.find(({ metadata }) => metadata.name === intentName(name)),
      'data',
      'intent',
    );
  if ((intentOf(module) ?? 'release') !== 'release') {
    const remedy = `Run \`kyma-gitops module unmanage ${module} --cluster ${target.cluster}\`, push, and wait for state Unmanaged.`;
    fail('still-managed', `The engine still manages ${module} in this cluster. ${remedy}`);
  }
  const records = controls.flatMap((control) => {
    const text = textAt(control, 'data', RECORD_KEY);
    return text ? [JSON.parse(text) as ModuleRecord] : [];
  });
  const recorded = records.filter((record) => record.module === module).flatMap(({ objects }) => objects);
  // An adoption that was never pushed has left no record.
  const own = recorded.length > 0 ? recorded : renderedObjects(target, module);
  const staying = records.filter((record) => intentOf(record.module) === 'install');
  const shared = new Set(staying.flatMap(({ objects }) => objects).map(identityKey));
  return [...new Map(own.map((object) => [identityKey(object), object]))].flatMap(([key, object]) =>
    shared.has(key) ? [] : [object],
  );
}

function renderedObjects({ fleet, cluster }: Target, module: string): ObjectIdentity[] {
  const objects = fleet.manifests(cluster, module).filter((object) => !isNamespace(object));
  if (objects.length === 0) {
    fail(
      'no-record',
      `Neither the cluster nor the output lists the objects of ${module}. If you adopted it, render it as you did then.`,
    );
  }
  return objects.map(({ apiVersion, kind, metadata: { name, namespace } }) => ({ apiVersion, kind, name, namespace }));
}

function handedBack(live: LiveObject, engine: string, heir: string, release: ReleaseName | undefined): LiveObject {
  const ownerships = ownershipsOf(live);
  const hasApplied = ownerships.some(({ manager, operation }) => manager === heir && operation === 'Apply');
  const inherited = ownerships.flatMap((ownership) => {
    if (ownership.manager !== engine) return [ownership];
    return hasApplied ? [] : [{ ...ownership, manager: heir }];
  });
  const object = withOwnerships(withoutMarks(live, OWN_MARKS), inherited);
  if (!release) return object;
  const labelled = {
    ...object,
    metadata: { ...object.metadata, labels: { ...object.metadata.labels, [MANAGED_BY]: 'Helm' } },
  };
  return withAnnotations(labelled, { [HELM_RELEASE]: release.name, [HELM_NAMESPACE]: release.namespace }) as LiveObject;
}
