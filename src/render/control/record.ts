import { definedKinds, identityOf, type KindLookup } from '../../manifest/kinds.js';
import { fail } from '../../problem/problem.js';
import { canonicalJson } from '../../record/digest.js';
import { listAt } from '../../record/fields.js';
import { DIGEST_ANNOTATION } from '../../record/names.js';
import { groupOf, identityKey, isCrd, type KubeObject, valueAt } from '../../record/object.js';
import {
  type DefinedKind,
  type ModuleRecord,
  type ObjectAddress,
  RECORD_FORMAT,
  type StateCheck,
} from '../../record/record.js';

// A ConfigMap holds 1 MiB, and the grant's rules must fit one object too.
const MAX_RECORD_BYTES = 900_000;

export interface RevisionInput {
  module: string;
  version: string;
  /** The OCM component's name. */
  component: string;
  template: { name: string; namespace?: string };
  /** As shipped, each with its digest annotation. No Namespaces. */
  objects: readonly KubeObject[];
  defaultCR?: KubeObject;
  /** The CRs that the settings put in the default CR's place, anywhere in the fleet. */
  extraCRs: readonly KubeObject[];
  associatedResources: readonly { group: string; kind: string }[];
  customStateCheck?: StateCheck[];
  kinds: KindLookup;
}

export function describeRevision(input: RevisionInput): Omit<ModuleRecord, 'revision'> {
  const { module, version, component, template, objects, defaultCR, extraCRs, customStateCheck, kinds } = input;
  const addressOf = (object: KubeObject): ObjectAddress => ({
    ...identityOf(object, kinds),
    plural: kinds(groupOf(object.apiVersion), object.kind).plural,
  });
  const record: Omit<ModuleRecord, 'revision'> = {
    format: RECORD_FORMAT,
    module,
    version,
    component,
    template,
    objects: objects.map((object) => ({
      ...addressOf(object),
      digest: object.metadata.annotations?.[DIGEST_ANNOTATION] ?? '',
    })),
    definedKinds: objects.filter(isCrd).flatMap(describeCrd),
    associatedKinds: distinct(
      input.associatedResources.map(({ group, kind }) => kinds(group, kind)),
      ({ group, kind }) => `${group}/${kind}`,
    ),
    ...(defaultCR && { defaultCR }),
    moduleCRs: distinct([...(defaultCR ? [defaultCR] : []), ...extraCRs].map(addressOf), identityKey),
    ...(customStateCheck?.length && { customStateCheck }),
    claimPrefixes: objects.flatMap(claimPrefixesOf),
    ...(objects.some(letsDeleteClaims) && { deletesClaims: true }),
  };
  checkLimits(record);
  return record;
}

function checkLimits(record: Omit<ModuleRecord, 'revision'>): void {
  const { module, version, objects, definedKinds, associatedKinds, moduleCRs } = record;
  if (Buffer.byteLength(canonicalJson(record)) > MAX_RECORD_BYTES) {
    fail(
      'module-too-large',
      `The inventory of ${module} ${version} (${objects.length} objects and its default CR) does not fit a ConfigMap. Split the module.`,
    );
  }
  for (const named of [...objects, ...moduleCRs, ...definedKinds, ...associatedKinds]) {
    const group = 'group' in named ? named.group : groupOf(named.apiVersion);
    if (/[*/]/.test(group + named.plural)) {
      fail(
        'wildcard-kind',
        `${module} ${version} names the kind "${named.kind}" of group "${group}", which would give the agent rights on other kinds. Name one group and one kind.`,
      );
    }
  }
}

function distinct<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  const byKey = new Map(items.map((item) => [keyOf(item), item]));
  return [...byKey].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, item]) => item);
}

function describeCrd(crd: KubeObject): DefinedKind[] {
  const versions = listAt(crd, 'spec', 'versions');
  const reportsState = versions.some((version) =>
    valueAt(version, 'schema', 'openAPIV3Schema', 'properties', 'status', 'properties', 'state'),
  );
  return definedKinds([crd]).map((kind) => ({
    ...kind,
    versions: versions.map((version) => String(valueAt(version, 'name'))),
    ...(reportsState && { reportsState }),
  }));
}

function claimPrefixesOf(object: KubeObject): string[] {
  if (object.kind !== 'StatefulSet') return [];
  const { namespace, name } = object.metadata;
  return listAt(object, 'spec', 'volumeClaimTemplates').map(
    (claim) => `${namespace}/${String(valueAt(claim, 'metadata', 'name'))}-${name}-`,
  );
}

function letsDeleteClaims(object: KubeObject): boolean {
  if (groupOf(object.apiVersion) !== 'rbac.authorization.k8s.io') return false;
  if (['cluster-admin', 'admin', 'edit'].includes(String(valueAt(object, 'roleRef', 'name')))) return true;
  return listAt(object, 'rules').some((rule) => {
    const has = (field: string, ...values: string[]): boolean =>
      listAt(rule, field).some((value) => value === '*' || values.includes(String(value)));
    return (
      has('apiGroups', '') && has('resources', 'persistentvolumeclaims') && has('verbs', 'delete', 'deletecollection')
    );
  });
}
