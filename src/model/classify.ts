import { fail } from '../problem/problem.js';
import { typoDistance } from '../problem/suggest.js';
import { KYMA_API_VERSION, KYMA_GROUP, OWN_API_GROUP } from '../record/names.js';
import { groupOf, isRecord } from '../record/object.js';
import { locate } from '../yaml/origin.js';
import type { YamlDocument } from '../yaml/read.js';

const KINDS = ['Kyma', 'ModuleTemplate', 'ModuleReleaseMeta'] as const;
const API_VERSIONS = new Set(
  ['v1alpha1', 'v1alpha2', 'v1beta1', 'v1beta2'].map((version) => `${KYMA_GROUP}/${version}`),
);

/** `own` is a format of this project, such as a status snapshot. */
export type DocumentKind = (typeof KINDS)[number] | 'own' | 'foreign';

/** Throws for a near miss: to skip it would make a cluster or a module vanish. */
export function classify({ value, origin }: YamlDocument): DocumentKind {
  if (Array.isArray(value) && value.some((item) => isRecord(item) && isOurs(item))) {
    fail(
      'near-miss',
      'Kubernetes objects cannot stand in a bare list. Put them in the items of a List.',
      locate(origin),
    );
  }
  if (!isRecord(value)) return 'foreign';
  if (isOurs(value)) return value.kind as DocumentKind;
  if (typeof value.apiVersion === 'string' && groupOf(value.apiVersion) === OWN_API_GROUP) return 'own';

  const [apiVersion, kind] = [looseField(value, 'apiversion'), looseField(value, 'kind')];
  const meant = KINDS.find((candidate) => kind !== undefined && resembles(kind, candidate));
  const namesOurGroup =
    apiVersion !== undefined && (/kyma/i.test(apiVersion) || typoDistance(groupOf(apiVersion), KYMA_GROUP) <= 3);
  if (meant && (namesOurGroup || !apiVersion?.includes('/'))) {
    const message = `This looks like a ${meant}, but is not one. Write "apiVersion: ${KYMA_API_VERSION}" and "kind: ${meant}".`;
    fail('near-miss', message, locate(origin, value.kind === meant ? 'apiVersion' : 'kind'));
  }
  if (kind === undefined && namesOurGroup) {
    fail('near-miss', `This object has no kind. Add one of: ${KINDS.join(', ')}.`, locate(origin));
  }
  return 'foreign';
}

/** Beside objects of ours, a document that is no object is most likely the rest of one, cut off by a stray `---`. */
export function refuseFragment({ value, origin }: YamlDocument): void {
  if (isRecord(value) && ('kind' in value || 'apiVersion' in value)) return;
  fail(
    'near-miss',
    'This stands outside any object. Remove the --- above it, or move it to a file of its own.',
    locate(origin),
  );
}

function isOurs({ apiVersion, kind }: Record<string, unknown>): boolean {
  return API_VERSIONS.has(apiVersion as string) && (KINDS as readonly unknown[]).includes(kind);
}

function looseField(object: Record<string, unknown>, lowerCaseKey: string): string | undefined {
  const value = Object.entries(object).find(([key]) => key.toLowerCase() === lowerCaseKey)?.[1];
  return typeof value === 'string' ? value : undefined;
}

// Strict for short names: Keda, a module's own kind in the same group, is only two letters from Kyma.
function resembles(typed: string, kind: string): boolean {
  return typoDistance(typed.normalize('NFKC'), kind) <= Math.floor(kind.length / 4);
}
