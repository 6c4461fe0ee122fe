import { canonicalJson } from '../record/digest.js';
import { listAt, textAt } from '../record/fields.js';
import { isRecord, type KubeObject, valueAt } from '../record/object.js';
import { crdFor, versionFor } from './crd.js';
import { groupKindOf } from './inventory.js';

type Judge = (before: KubeObject, after: KubeObject) => boolean;

/** A field, and whether the API server refuses the step from one manifest to the other because of it. */
type Rule = [field: string, refuses: Judge];

const at = (object: unknown, path: string): unknown => valueAt(object, ...path.split('.'));
const differs = (a: unknown, b: unknown): boolean => canonicalJson(withoutEmpty(a)) !== canonicalJson(withoutEmpty(b));

/** `fallback` is the server's default: to write that out, or to stop doing so, is no change. */
function fixed(path: string, fallback?: unknown): Rule {
  return [path, (before, after) => differs(at(before, path) ?? fallback, at(after, path) ?? fallback)];
}

function when(applies: Judge, ...rules: Rule[]): Rule[] {
  return rules.map(([field, refuses]) => [field, (before, after) => applies(before, after) && refuses(before, after)]);
}

const onceSet = (path: string): Rule[] => when((before) => Boolean(at(before, path)), fixed(path));
const both =
  (path: string, holds: (value: unknown) => boolean): Judge =>
  (before, after) =>
    holds(at(before, path)) && holds(at(after, path));
const isSealed: Judge = (before) => before.immutable === true;

const SELECTOR = fixed('spec.selector');
const ROLE_REF: Rule = [
  'roleRef',
  (before, after) => ['kind', 'name'].some((key) => at(before.roleRef, key) !== at(after.roleRef, key)),
];

// test/plan/immutable.test.ts holds each rule to a real API server.
const RULES: Record<string, Rule[]> = {
  'apps/Deployment': [
    SELECTOR,
    [
      // The rollingUpdate that the server filled in belongs to nobody, so no apply removes it.
      'spec.strategy.type',
      (before, after) =>
        at(after, 'spec.strategy.type') === 'Recreate' &&
        at(before, 'spec.strategy.type') !== 'Recreate' &&
        !at(before, 'spec.strategy.rollingUpdate'),
    ],
  ],
  'apps/DaemonSet': [SELECTOR],
  'apps/ReplicaSet': [SELECTOR],
  'apps/StatefulSet': [
    SELECTOR,
    fixed('spec.serviceName', ''),
    fixed('spec.podManagementPolicy', 'OrderedReady'),
    ['spec.volumeClaimTemplates', (before, after) => differs(claimTemplatesOf(before), claimTemplatesOf(after))],
  ],
  // A Job with a time to live goes by itself, and the engine then creates the new one.
  'batch/Job': when(
    (before) => at(before, 'spec.ttlSecondsAfterFinished') === undefined,
    fixed('spec.template'),
    fixed('spec.completionMode', 'NonIndexed'),
    ...when((before) => at(before, 'spec.completionMode') !== 'Indexed', fixed('spec.completions', 1)),
    ...['podFailurePolicy', 'successPolicy', 'backoffLimitPerIndex', 'managedBy'].map((key) => fixed(`spec.${key}`)),
  ),
  '/Service': [
    // The server keeps an address that a manifest stops naming.
    ...when(
      (before, after) =>
        both('spec.type', (type) => type !== 'ExternalName')(before, after) && Boolean(at(after, 'spec.clusterIP')),
      fixed('spec.clusterIP'),
    ),
    ...when(
      both('spec.type', (type) => type === 'LoadBalancer'),
      fixed('spec.loadBalancerClass'),
    ),
    ...when(both('spec.healthCheckNodePort', Boolean), fixed('spec.healthCheckNodePort')),
  ],
  '/ConfigMap': when(isSealed, fixed('immutable'), fixed('data'), fixed('binaryData')),
  '/Secret': [
    fixed('type', 'Opaque'),
    ...when(isSealed, fixed('immutable'), [
      'data',
      (before, after) => differs(secretDataOf(before), secretDataOf(after)),
    ]),
  ],
  '/PersistentVolumeClaim': [
    fixed('spec.accessModes'),
    fixed('spec.volumeMode', 'Filesystem'),
    SELECTOR,
    ...onceSet('spec.storageClassName'),
    ...onceSet('spec.volumeName'),
    ['spec.resources.requests.storage', (before, after) => sizeOf(after) < sizeOf(before)],
  ],
  '/PersistentVolume': [
    ...['csi', 'hostPath', 'local', 'nfs'].map((source) => fixed(`spec.${source}`)),
    fixed('spec.volumeMode', 'Filesystem'),
  ],
  '/ResourceQuota': [['spec.scopes', (before, after) => differs(scopesOf(before), scopesOf(after))]],
  'rbac.authorization.k8s.io/RoleBinding': [ROLE_REF],
  'rbac.authorization.k8s.io/ClusterRoleBinding': [ROLE_REF],
  'apiextensions.k8s.io/CustomResourceDefinition': [fixed('spec.scope'), fixed('spec.names.kind')],
  'scheduling.k8s.io/PriorityClass': [fixed('value', 0), fixed('preemptionPolicy', 'PreemptLowerPriority')],
  'storage.k8s.io/StorageClass': [
    fixed('provisioner'),
    fixed('parameters'),
    fixed('reclaimPolicy', 'Delete'),
    fixed('volumeBindingMode', 'Immediate'),
  ],
  'storage.k8s.io/CSIDriver': [fixed('spec.attachRequired', true), fixed('spec.volumeLifecycleModes', ['Persistent'])],
  'networking.k8s.io/IngressClass': [fixed('spec.controller')],
  'node.k8s.io/RuntimeClass': [fixed('handler')],
  'discovery.k8s.io/EndpointSlice': [fixed('addressType')],
};

/** The fields for which the API server would refuse to apply `after` over `before`. `objects` may hold its CRD. */
export function refusedFields(before: KubeObject, after: KubeObject, objects: readonly KubeObject[]): string[] {
  const kind = groupKindOf(after);
  if (Object.hasOwn(RULES, kind))
    return (RULES[kind] ?? []).flatMap(([field, refuses]) => (refuses(before, after) ? field : []));
  const crd = before.apiVersion === after.apiVersion ? crdFor(after, objects) : undefined;
  return crd ? frozenFields(versionFor(after, crd)?.schema, before, after, []) : [];
}

/** A CRD makes a field immutable with the rule `self == oldSelf`, which counts only where both sides have it. */
function frozenFields(schema: unknown, before: unknown, after: unknown, path: string[]): string[] {
  const [old, next] = [before, after].map((value) => value ?? valueAt(schema, 'default'));
  if (old === undefined || next === undefined || !differs(old, next)) return [];
  const rules = listAt(schema, 'x-kubernetes-validations').map((rule) => textAt(rule, 'rule')?.replace(/\s/g, ''));
  if (rules.includes('self==oldSelf') || rules.includes('oldSelf==self')) return [path.join('.')];
  return Object.entries(valueAt(schema, 'properties') ?? {}).flatMap(([key, field]) =>
    frozenFields(field, valueAt(old, key), valueAt(next, key), [...path, key]),
  );
}

/** To the API server, null, empty and absent are the same. */
function withoutEmpty(value: unknown): unknown {
  if (Array.isArray(value)) return value.length === 0 ? undefined : value.map(withoutEmpty);
  if (!isRecord(value)) return value ?? undefined;
  const fields = Object.entries(value)
    .map(([key, field]) => [key, withoutEmpty(field)])
    .filter(([, field]) => field !== undefined);
  return fields.length === 0 ? undefined : Object.fromEntries(fields);
}

function claimTemplatesOf(statefulSet: KubeObject): unknown[] {
  return listAt(statefulSet, 'spec', 'volumeClaimTemplates').map((claim) => ({
    metadata: at(claim, 'metadata'),
    spec: { volumeMode: 'Filesystem', ...(at(claim, 'spec') as object), resources: sizeOf(claim) },
  }));
}

const scopesOf = (quota: KubeObject): unknown[] => listAt(quota, 'spec', 'scopes').toSorted();

function secretDataOf({ data, stringData }: KubeObject): object {
  const encoded = Object.entries(stringData ?? {}).map(([key, text]) => [
    key,
    Buffer.from(String(text)).toString('base64'),
  ]);
  return { ...(data as object), ...(Object.fromEntries(encoded) as object) };
}

/** A claim's request in bytes. */
function sizeOf(claim: unknown): number {
  const quantity = canonicalJson(at(claim, 'spec.resources.requests.storage')).replaceAll('"', '');
  const [, amount, prefix, binary] = /^(.*?)(?:([kKMGTPE])(i)?)?$/.exec(quantity) ?? [];
  return Number(amount) * (binary ? 1024 : 1000) ** (prefix ? 'KMGTPE'.indexOf(prefix.toUpperCase()) + 1 : 0);
}
