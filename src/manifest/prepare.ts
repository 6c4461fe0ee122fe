import type { Settings } from '../model/settings/settings.js';
import { formatPosition, type Problem, ProblemError } from '../problem/problem.js';
import { KYMA_NAMESPACE, LAST_APPLIED } from '../record/names.js';
import { describeObject, groupOf, identityKey, isNamespace, type KubeObject } from '../record/object.js';
import { locate } from '../yaml/origin.js';
import { definedKinds, identityOf, kindLookup, type KindLookup } from './kinds.js';
import { objectProblems } from './object-rules.js';
import type { ObjectDocument } from './objects.js';
import { stamp, stampedDigest } from './stamp.js';

// What an object needs comes before it. Kinds that are not listed come at the asterisk.
const APPLY_ORDER = [
  ...['Namespace', 'CustomResourceDefinition', 'PriorityClass', 'StorageClass', 'ResourceQuota', 'LimitRange'],
  ...[
    'NetworkPolicy',
    'ServiceAccount',
    'ClusterRole',
    'Role',
    'ClusterRoleBinding',
    'RoleBinding',
    'ConfigMap',
    'Secret',
  ],
  ...[
    'PersistentVolume',
    'PersistentVolumeClaim',
    'Service',
    'Deployment',
    'StatefulSet',
    'DaemonSet',
    'Job',
    'CronJob',
  ],
  ...['*', 'APIService', 'MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'],
];

export function applyRank({ kind }: KubeObject): number {
  return APPLY_ORDER.indexOf(APPLY_ORDER.includes(kind) ? kind : '*');
}

export interface PreparedObjects {
  /** Stamped, each once, in apply order. */
  objects: KubeObject[];
  /** As the module has them. They are merged into each cluster's base. */
  namespaces: KubeObject[];
}

export function prepareObjects(
  documents: readonly ObjectDocument[],
  kinds: KindLookup,
  allowedSecrets: readonly string[],
  // As in lifecycle-manager and kubectl, an object that names no namespace goes to `default`.
  namespace = 'default',
): PreparedObjects {
  const problems: Problem[] = [];
  const namespaces: KubeObject[] = [];
  const seen = new Map<string, ObjectDocument>();
  for (const { object: given, origin } of documents) {
    const object = inNamespace(withoutServerFields(given), kinds, namespace);
    problems.push(...objectProblems({ object, origin }, allowedSecrets));
    if (isNamespace(object)) {
      namespaces.push(object);
      continue;
    }
    const stamped = stamp(object);
    const identity = identityOf(object, kinds);
    const first = seen.get(identityKey(identity));
    if (!first) seen.set(identityKey(identity), { object: stamped, origin });
    else if (stampedDigest(first.object) !== stampedDigest(stamped)) {
      const message = `${describeObject(identity)} is also defined, differently, at ${formatPosition(locate(first.origin))}. Keep one.`;
      problems.push({ code: 'duplicate-object', message, position: locate(origin) });
    }
  }
  if (problems.length > 0) throw new ProblemError(...problems);
  const sorted = [...seen].sort(
    ([a, left], [b, right]) => applyRank(left.object) - applyRank(right.object) || (a < b ? -1 : 1),
  );
  return { objects: sorted.map(([, { object }]) => object), namespaces };
}

export function inNamespace(object: KubeObject, kinds: KindLookup, namespace: string): KubeObject {
  if (object.metadata.namespace || !kinds(groupOf(object.apiVersion), object.kind).namespaced) return object;
  return { ...object, metadata: { ...object.metadata, namespace } };
}

/** A kubectl dump carries what one API server added, which any other would refuse. */
export function withoutServerFields(object: KubeObject): KubeObject {
  const { uid, resourceVersion, generation, managedFields, creationTimestamp, selfLink, annotations, ...metadata } =
    object.metadata;
  if (!uid && !resourceVersion && !managedFields) return object;
  const { status, ...rest } = object;
  const kept = Object.entries(annotations ?? {}).filter(([key]) => key !== LAST_APPLIED);
  return { ...rest, metadata: { ...metadata, ...(kept.length > 0 && { annotations: Object.fromEntries(kept) }) } };
}

export function kindsOf(objects: readonly KubeObject[], { kinds = [] }: Pick<Settings, 'kinds'>): KindLookup {
  return kindLookup([...definedKinds(objects), ...kinds]);
}

/** A module CR with the name and the namespace that it gets where it has none. */
export function completeModuleCR(cr: KubeObject, kinds: KindLookup): KubeObject {
  const metadata = { ...cr.metadata, name: cr.metadata.name || 'default' };
  return inNamespace(withoutServerFields({ ...cr, metadata }), kinds, KYMA_NAMESPACE);
}
