import { isRecord, type Labels } from '../../record/object.js';

// On our Kyma CR, watched-by would have lifecycle-manager's webhook report it.
const OF_AN_INSTALLER =
  /^(?:(?:operator\.kyma-project\.io|app\.kubernetes\.io)\/(?:managed|watched)-by$|(?:kustomize|helm)\.toolkit\.fluxcd\.io\/|argocd\.argoproj\.io\/)/;

/** An object's labels, without those that say who installed it. */
export function ownLabels(labels: unknown): Labels | undefined {
  const kept = Object.entries(isRecord(labels) ? labels : {}).filter(([key]) => !OF_AN_INSTALLER.test(key));
  return kept.length > 0 ? (Object.fromEntries(kept) as Labels) : undefined;
}
