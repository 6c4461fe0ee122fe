import { LAST_APPLIED } from '../../record/names.js';
// How each installer marks the objects that it manages.
import { ARGO_COMPARE_OPTIONS, ARGO_SYNC_OPTIONS, FLUX_GUARDS } from '../../manifest/stamp.js';
import { DIGEST_ANNOTATION, KYMA_GROUP } from '../../record/names.js';
import { type KubeObject, type Labels, valueAt } from '../../record/object.js';
import { type Ownership, ownershipsOf } from './fields.js';

/** The field manager under which each applies on the server side. */
export const INSTALLERS = {
  'lifecycle-manager': 'declarative.kyma-project.io/applier',
  helm: 'helm',
  kubectl: 'kubectl',
};
export type Installer = keyof typeof INSTALLERS;

/** By the kind of the engine's sync objects. */
export const ENGINE_MANAGERS: Record<string, string> = {
  Kustomization: 'kustomize-controller',
  Application: 'argocd-controller',
};

// Helm is known by its program's name. What an admin set with kubectl edit, patch, label or rollout is not an installer's.
const CLIENT_SIDE =
  /^(?:helm\d?(?:\.exe)?|kubectl-(?:client-side-apply|last-applied|create|replace)|before-first-apply)$/i;

export const HELM_RELEASE = 'meta.helm.sh/release-name';
export const HELM_NAMESPACE = 'meta.helm.sh/release-namespace';
export const MANAGED_BY = 'app.kubernetes.io/managed-by';

/** Labels and annotations. Nothing but their installer acts on them. */
export const INSTALLER_MARKS = [
  `${KYMA_GROUP}/managed-by`,
  `${KYMA_GROUP}/managed-by-reconciler-disclaimer`,
  `${KYMA_GROUP}/owned-by`,
  `deprecated-${KYMA_GROUP}/owned-by`,
  'app.kubernetes.io/component',
  'app.kubernetes.io/part-of',
  MANAGED_BY,
  HELM_RELEASE,
  HELM_NAMESPACE,
  LAST_APPLIED,
];

export const OWN_MARKS = [
  DIGEST_ANNOTATION,
  ...Object.keys(FLUX_GUARDS),
  'kustomize.toolkit.fluxcd.io/name',
  'kustomize.toolkit.fluxcd.io/namespace',
  ARGO_SYNC_OPTIONS,
  ARGO_COMPARE_OPTIONS,
  'argocd.argoproj.io/tracking-id',
];

export function installersOf(object: KubeObject, others: readonly string[]): Ownership[] {
  const names = [...Object.values(INSTALLERS), ...others];
  return ownershipsOf(object).filter(
    ({ manager, subresource }) => !subresource && (names.includes(manager) || CLIENT_SIDE.test(manager)),
  );
}

/** The one thing that lifecycle-manager changes when it lets go of a module is to take this label away. */
export function isHeldByLifecycleManager(object: KubeObject): boolean {
  return ownershipsOf(object).some(
    ({ manager, fieldsV1 }) =>
      manager === INSTALLERS['lifecycle-manager'] &&
      valueAt(fieldsV1, 'f:metadata', 'f:labels', `f:${KYMA_GROUP}/managed-by`) !== undefined,
  );
}

export function withoutMarks<T extends KubeObject>(object: T, marks: readonly string[]): T {
  const without = (map: Labels = {}): Labels =>
    Object.fromEntries(Object.entries(map).filter(([key]) => !marks.includes(key)));
  const { labels, annotations } = object.metadata;
  return { ...object, metadata: { ...object.metadata, labels: without(labels), annotations: without(annotations) } };
}
