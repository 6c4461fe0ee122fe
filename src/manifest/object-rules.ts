import type { Problem } from '../problem/problem.js';
import { LAST_APPLIED } from '../record/names.js';
import { describeObject, isRecord, type KubeObject } from '../record/object.js';
import { locate } from '../yaml/origin.js';
import type { ObjectDocument } from './objects.js';
import { ARGO_SYNC_OPTIONS, FLUX_GUARDS } from './stamp.js';

const HOOK = 'makes it a hook, which Flux would apply as a plain object and Argo CD would run';
const ENGINE_SWITCHES: Record<string, string> = {
  'helm.sh/hook': HOOK,
  'argocd.argoproj.io/hook': HOOK,
  'argocd.argoproj.io/sync-wave': 'lets Argo CD report a revision before all of it is applied',
  'kustomize.toolkit.fluxcd.io/force': 'lets Flux delete and recreate it',
  'kustomize.toolkit.fluxcd.io/reconcile': 'stops Flux from applying it',
  'config.kubernetes.io/local-config': 'makes Flux leave it out',
};
const DELETING_SYNC_OPTION = /(?:^|,)\s*(?:Replace=true|Force=true|(?:Prune|Delete)=(?!false))/;

/** What keeps one of a module's objects out of the output. */
export function objectProblems({ object, origin }: ObjectDocument, allowedSecrets: readonly string[]): Problem[] {
  const what = describeObject({ kind: object.kind, ...object.metadata });
  const problems = (['annotations', 'labels'] as const).flatMap((field) =>
    Object.entries(object.metadata[field] ?? {}).flatMap(([key, value]): Problem[] => {
      const harm = harmOf(key, value);
      if (!harm) return [];
      const message = `${what} has ${key}, which ${harm}. Remove that, in the manifest or with a patch.`;
      return [{ code: 'engine-switch', message, position: locate(origin, 'metadata', field, key) }];
    }),
  );
  const { name, namespace } = object.metadata;
  if (holdsSecretData(object) && !allowedSecrets.includes(name) && !allowedSecrets.includes(`${namespace}/${name}`)) {
    const message = `${what} has data, and every cluster can read the output. Deliver it another way, or add "${namespace}/${name}" to allowSecrets in the settings.`;
    problems.push({ code: 'secret-data', message, position: locate(origin) });
  }
  return problems;
}

function harmOf(key: string, value: string): string | undefined {
  if (key === ARGO_SYNC_OPTIONS) return DELETING_SYNC_OPTION.test(value) ? 'lets Argo CD delete it' : undefined;
  const ours = Object.entries(FLUX_GUARDS).find(([guard]) => guard === key)?.[1];
  if (ours)
    return ours.toLowerCase() === value.toLowerCase() ? undefined : `must be ${ours} for the agent to manage it`;
  return Object.hasOwn(ENGINE_SWITCHES, key) ? ENGINE_SWITCHES[key] : undefined;
}

function holdsSecretData({ apiVersion, kind, metadata, data, stringData }: KubeObject): boolean {
  const hasValue = (map: unknown): boolean => (isRecord(map) ? Object.values(map).some(Boolean) : Boolean(map));
  const hasCopy = /"(?:data|stringData)":\{"/.test(metadata.annotations?.[LAST_APPLIED] ?? '');
  return apiVersion === 'v1' && kind === 'Secret' && (hasValue(data) || hasValue(stringData) || hasCopy);
}
