import pluralize from 'pluralize';
import { groupOf, isCrd, type KindRef, type KubeObject, type ObjectIdentity, valueAt } from '../record/object.js';

// Kubernetes' own cluster-scoped kinds, apart from those that `CLUSTER_SCOPED_NAME` covers.
const CLUSTER_SCOPED = new Set([
  '/Namespace',
  '/Node',
  '/PersistentVolume',
  'admissionregistration.k8s.io/MutatingAdmissionPolicy',
  'admissionregistration.k8s.io/MutatingAdmissionPolicyBinding',
  'admissionregistration.k8s.io/MutatingWebhookConfiguration',
  'admissionregistration.k8s.io/ValidatingAdmissionPolicy',
  'admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding',
  'admissionregistration.k8s.io/ValidatingWebhookConfiguration',
  'apiextensions.k8s.io/CustomResourceDefinition',
  'apiregistration.k8s.io/APIService',
  'certificates.k8s.io/CertificateSigningRequest',
  'flowcontrol.apiserver.k8s.io/FlowSchema',
  'flowcontrol.apiserver.k8s.io/PriorityLevelConfiguration',
  'networking.k8s.io/IPAddress',
  'networking.k8s.io/ServiceCIDR',
  'resource.k8s.io/ResourceSlice',
  'storage.k8s.io/CSIDriver',
  'storage.k8s.io/CSINode',
  'storage.k8s.io/VolumeAttachment',
]);
const CLUSTER_SCOPED_NAME = /\/Cluster[A-Z]|\.k8s\.io\/\w+Class$/;

export type KindLookup = (group: string, kind: string) => KindRef;

/** The kinds that the CRDs among these objects define. */
export function definedKinds(objects: readonly KubeObject[]): KindRef[] {
  return objects.filter(isCrd).map(({ spec }) => ({
    group: String(valueAt(spec, 'group')),
    kind: String(valueAt(spec, 'names', 'kind')),
    plural: String(valueAt(spec, 'names', 'plural')),
    namespaced: valueAt(spec, 'scope') !== 'Cluster',
  }));
}

/** Rendering has no cluster to ask, so a kind that is not among the `known` is derived from its name. */
export function kindLookup(known: readonly KindRef[]): KindLookup {
  return (group, kind) =>
    known.find((candidate) => candidate.group === group && candidate.kind === kind) ?? {
      group,
      kind,
      plural: pluralize.plural(kind.toLowerCase()).replace(/schemata$/, 'schemas'),
      namespaced: !CLUSTER_SCOPED.has(`${group}/${kind}`) && !CLUSTER_SCOPED_NAME.test(`${group}/${kind}`),
    };
}

/** The API server ignores a namespace on a cluster-scoped object, and so does its identity. */
export function identityOf({ apiVersion, kind, metadata }: KubeObject, kinds: KindLookup): ObjectIdentity {
  const { namespaced } = kinds(groupOf(apiVersion), kind);
  return { apiVersion, kind, ...(namespaced && { namespace: metadata.namespace }), name: metadata.name };
}
