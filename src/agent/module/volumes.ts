import { KYMA_NAMESPACE } from '../../record/names.js';
import { type ModuleRecord, namespacesOf } from '../../record/record.js';
import { type Instance, listInstances } from '../cluster/instances.js';
import type { Reader } from '../cluster/reader.js';
import { isSame } from './installation.js';
import { isOwnedBy } from './ownership.js';

const CLAIMS = { apiVersion: 'v1', kind: 'PersistentVolumeClaim', plural: 'persistentvolumeclaims' };
const SHARED_NAMESPACES = [KYMA_NAMESPACE, 'default', 'kube-system'];
const MODULE_LABEL = 'kyma-project.io/module';
const NAMING_LABELS = [
  'app',
  ...['name', 'part-of', 'instance', 'managed-by'].map((key) => `app.kubernetes.io/${key}`),
];

/** A claim that is already going does not count: it may be waiting for the very pods that a removal ends. */
export async function listClaims(reader: Reader, namespaces: readonly string[]): Promise<Instance[]> {
  const claims = await Promise.all(namespaces.map((namespace) => listInstances(reader, CLAIMS, namespace)));
  return claims.flat().filter(({ terminating }) => !terminating);
}

/**
 * Whose a claim in one of the module's namespaces is. Operators make claims with no reliable mark, so `maybe` errs
 * towards blocking a removal, and `yes` alone lets `purge` delete.
 */
export function isModulesClaim(
  claim: Instance,
  own: readonly ModuleRecord[],
  foreign: readonly ModuleRecord[],
): 'yes' | 'maybe' | 'no' {
  const elsewhere = foreign.some((record) => isMarkedFor(record, claim));
  if (own.some((record) => isMarkedFor(record, claim))) return elsewhere ? 'maybe' : 'yes';
  if (elsewhere || claim.labels?.[MODULE_LABEL] !== undefined) return 'no';
  const namespace = claim.namespace ?? '';
  const shared =
    SHARED_NAMESPACES.includes(namespace) || foreign.some(({ objects }) => namespacesOf(objects).includes(namespace));
  const suspect = own.some(
    ({ module, deletesClaims }) => deletesClaims ?? squashed(claim.name).includes(squashed(module)),
  );
  return suspect || !shared ? 'maybe' : 'no';
}

function isMarkedFor({ module, objects, moduleCRs, claimPrefixes }: ModuleRecord, claim: Instance): boolean {
  const { namespace, name, labels = {} } = claim;
  const names =
    labels[MODULE_LABEL] === undefined ? [name, ...NAMING_LABELS.map((key) => labels[key])] : [labels[MODULE_LABEL]];
  return (
    objects.some((object) => isSame(object, claim)) ||
    claimPrefixes.includes(`${namespace}/${name.replace(/(?<=-)\d+$/, '')}`) ||
    names.some((candidate) => candidate !== undefined && squashed(candidate) === squashed(module)) ||
    [...objects, ...moduleCRs].some((object) => isOwnedBy(claim, object))
  );
}

function squashed(name: string): string {
  return name.toLowerCase().replaceAll('-', '');
}
