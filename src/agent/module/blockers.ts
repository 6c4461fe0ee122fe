import { KubeError } from '../../kube/error.js';
import type { ModuleExpectation } from '../../record/expectation.js';
import { describeObject, identityKey, isCrd } from '../../record/object.js';
import { crdNameOf, isCustomGroup, isVolume, namespacesOf, type RecordedObject } from '../../record/record.js';
import { matchesSelector } from '../../record/selector.js';
import { type Blockers, describeBlockers } from '../../record/status.js';
import { findInstance, type Instance, kindOf, listKind, type NamedKind } from '../cluster/instances.js';
import type { Reader } from '../cluster/reader.js';
import { type Installation, isOfKind, isSame, keysOf } from './installation.js';
import { chainTest, refersTo } from './ownership.js';
import { isModulesClaim, listClaims } from './volumes.js';

const MOST_NAMED = 10;

export type RemovalTerms = Pick<ModuleExpectation, 'policy' | 'exempt' | 'deleteVolumes'>;

/** What stands between a module and its removal. */
export interface Survey {
  /** Users' objects of the module's kinds. */
  objects: Instance[];
  claims: Instance[];
  /** Claims that the operator could destroy, and that are not provably its own. */
  possibleClaims: Instance[];
  /** The CR that the agent created or adopted. */
  moduleCR?: Instance;
  /** The module CR, the instances that the module shipped, and what they own. The operator must outlive them. */
  leaving: Instance[];
}

/** The objects that the agent may delete with the module: not volumes, and none that another module lists. */
export function removableObjects({ granted, foreign }: Installation): RecordedObject[] {
  const shared = keysOf(foreign.flatMap(({ objects }) => objects));
  const byKey = new Map(granted.flatMap(({ record }) => record.objects).map((object) => [identityKey(object), object]));
  return [...byKey].filter(([key, object]) => !shared.has(key) && !isVolume(object)).map(([, object]) => object);
}

export function blockingKinds(installation: Installation): NamedKind[] {
  const ownCrds = new Set(
    removableObjects(installation)
      .filter(isCrd)
      .map(({ name }) => name),
  );
  const kinds = installation.granted.flatMap(({ record }) => [
    ...record.associatedKinds,
    ...record.definedKinds.filter((kind) => ownCrds.has(crdNameOf(kind))),
    // A kind that modules share stays, along with its users' objects.
    ...record.moduleCRs
      .map(kindOf)
      .filter(
        (kind) =>
          isCustomGroup(kind.group) && !record.definedKinds.some((defined) => crdNameOf(defined) === crdNameOf(kind)),
      ),
  ]);
  return [...new Map(kinds.map((kind) => [`${kind.group}/${kind.kind}`, kind])).values()];
}

/** Throws where any kind cannot be listed. */
export async function surveyModule(reader: Reader, installation: Installation, terms: RemovalTerms): Promise<Survey> {
  const { granted, foreign, remembered } = installation;
  const records = granted.map(({ record }) => record);
  const kinds = blockingKinds(installation);
  const ownsCR =
    terms.policy !== 'Ignore' && records.some(({ moduleCRs }) => moduleCRs.some((cr) => isSame(cr, remembered)));
  const crUid = ownsCR ? remembered?.uid : undefined;
  const namespaces = namespacesOf(records.flatMap(({ objects, moduleCRs }) => [...objects, ...moduleCRs]));
  const [instances, claims, ofOtherKind] = await Promise.all([
    listKinds(reader, kinds),
    terms.deleteVolumes ? [] : listClaims(reader, namespaces),
    ownsCR && remembered && !isOfKind(remembered, kinds) ? findInstance(reader, remembered) : undefined,
  ]);
  if (ofOtherKind && ofOtherKind.uid === crUid) instances.push(ofOtherKind);

  const removable = removableObjects(installation);
  const shipped = removable.filter((object) => isOfKind(object, kinds));
  const shippedKeys = keysOf(shipped);
  const ownedBy = (roots: readonly RecordedObject[]): ((instance: Instance) => boolean) =>
    chainTest(
      instances,
      (owner, dependent) => owner.uid === crUid || roots.some((root) => refersTo(owner, dependent, root)),
    );
  const [goesWithCRs, goesWithModule] = [ownedBy(shipped), ownedBy(removable)];
  const isExempt = ({ kind, labels = {} }: Instance): boolean =>
    terms.exempt?.some((rule) => (rule.kind ?? kind) === kind && matchesSelector(rule.selector, labels)) ?? false;

  const survey: Survey = { objects: [], claims: [], possibleClaims: [], leaving: [] };
  for (const instance of instances) {
    if (instance.uid === crUid) survey.moduleCR = instance;
    const isShipped = instance.digest !== undefined && shippedKeys.has(identityKey(instance));
    if (instance.uid === crUid || isShipped || goesWithCRs(instance)) survey.leaving.push(instance);
    else if (!goesWithModule(instance) && !isExempt(instance)) survey.objects.push(instance);
  }
  for (const claim of claims) {
    // A selector for the operator's objects is no consent to lose data, unless it names the kind.
    if (
      terms.exempt?.some(({ kind, selector }) => kind === claim.kind && matchesSelector(selector, claim.labels ?? {}))
    )
      continue;
    const verdict = goesWithModule(claim) ? 'yes' : isModulesClaim(claim, records, foreign);
    if (verdict !== 'no') survey[verdict === 'yes' ? 'claims' : 'possibleClaims'].push(claim);
  }
  return survey;
}

export async function listKinds(reader: Reader, kinds: readonly NamedKind[]): Promise<Instance[]> {
  const lists = await Promise.all(
    kinds.map(async (named) => {
      try {
        return await listKind(reader, named);
      } catch (error) {
        if (!(error instanceof KubeError) || error.status === undefined) throw error;
        throw new KubeError(`Cannot list ${named.kind} objects, so some may exist: ${error.message}`, error.status);
      }
    }),
  );
  return lists.flat();
}

export function blockerCount({ objects, claims, possibleClaims }: Survey): number {
  return objects.length + claims.length + possibleClaims.length;
}

export function explainBlockers(module: string, survey: Survey): string {
  const volumes = [...survey.claims, ...survey.possibleClaims];
  const blockers: Blockers = {
    count: blockerCount(survey),
    named: [...firstNames(volumes), ...firstNames(survey.objects)].slice(0, MOST_NAMED),
  };
  const volumeHint =
    volumes.length > 0 ? ' To let the operator destroy volumes, set deleteVolumes: true in the removals entry.' : '';
  return `${describeBlockers(blockers)} Delete them, run "kyma-gitops module purge ${module}", or enable the module again.${volumeHint}`;
}

/** The same few whatever the order of arrival, without sorting thousands. */
export function firstNames(instances: readonly Instance[]): string[] {
  const compare = (a: Instance, b: Instance): number =>
    order(a.kind, b.kind) || order(a.namespace ?? '', b.namespace ?? '') || order(a.name, b.name);
  const first: Instance[] = [];
  for (const instance of instances) {
    const last = first[MOST_NAMED - 1];
    if (last && compare(instance, last) >= 0) continue;
    first[Math.min(first.length, MOST_NAMED - 1)] = instance;
    first.sort(compare);
  }
  return first.map(describeObject);
}

function order(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
