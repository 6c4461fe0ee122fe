import { digestOf } from '../record/digest.js';
import { DIGEST_ANNOTATION, KYMA_GROUP } from '../record/names.js';
import type { KubeObject } from '../record/object.js';

export const ARGO_SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
export const ARGO_COMPARE_OPTIONS = 'argocd.argoproj.io/compare-options';

/** Without `Merge`, Flux would drop what kubectl set, such as the stamp of `rollout restart`, and restart the pods. */
export const FLUX_GUARDS = {
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
  'kustomize.toolkit.fluxcd.io/ssa': 'Merge',
};

/** Keeps either engine from deleting the object, even if somebody turns pruning on or deletes with a cascade. */
export function guard(object: KubeObject): KubeObject {
  const { annotations = {} } = object.metadata;
  const withOptions = (key: string, ...ours: string[]): Record<string, string> => {
    const theirs = annotations[key]?.split(',').map((option) => option.trim()) ?? [];
    return { [key]: [...new Set([...theirs, ...ours])].join(',') };
  };
  return withAnnotations(object, {
    ...FLUX_GUARDS,
    ...withOptions(ARGO_SYNC_OPTIONS, 'Prune=false', 'Delete=false'),
    ...withOptions(ARGO_COMPARE_OPTIONS, 'IgnoreExtraneous'),
  });
}

/** Marks a module's object as ours. Only its top level changes, so no pod restarts. */
export function stamp(object: KubeObject): KubeObject {
  const labels = { [`${KYMA_GROUP}/managed-by`]: 'kyma', ...object.metadata.labels };
  const guarded = guard({ ...object, metadata: { ...object.metadata, labels } });
  return withAnnotations(guarded, { [DIGEST_ANNOTATION]: digestOf(guarded) });
}

export function stampedDigest({ metadata }: KubeObject): string | undefined {
  return metadata.annotations?.[DIGEST_ANNOTATION];
}

export function withAnnotations(object: KubeObject, added: Record<string, string>): KubeObject {
  return { ...object, metadata: { ...object.metadata, annotations: { ...object.metadata.annotations, ...added } } };
}
