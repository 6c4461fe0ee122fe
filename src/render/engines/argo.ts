import { KYMA_NAMESPACE } from '../../record/names.js';
import { type Engine, forCluster } from './engine.js';

const OWN_CLUSTER = { server: 'https://kubernetes.default.svc' };
// Argo CD marks an object with its Application. Two modules that ship it would take it from each other for ever.
const OWNER_MARK = { group: '*', kind: '*', jsonPointers: ['/metadata/annotations/argocd.argoproj.io~1tracking-id'] };

export const argo: Engine = {
  // Argo CD finds a repository's credentials by its URL.
  sources: () => [],

  syncObject: ({ name, path, role, files, remoteCluster }, { output, argo: { namespace, project, destination } }) => ({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: {
      name,
      namespace,
      annotations: { 'argocd.argoproj.io/manifest-generate-paths': '.' },
      // A cluster's root on a hub takes its Applications with it. They have no finalizer, and so delete nothing.
      ...(role === 'root' && remoteCluster && { finalizers: ['resources-finalizer.argocd.argoproj.io'] }),
    },
    spec: {
      project,
      source: {
        repoURL: output.url,
        targetRevision: output.branch,
        path,
        ...(files && { directory: { include: `{${files.join(',')}}` } }),
      },
      destination:
        role === 'root'
          ? { ...OWN_CLUSTER, namespace }
          : {
              ...(remoteCluster ? { name: forCluster(destination, remoteCluster) } : OWN_CLUSTER),
              namespace: KYMA_NAMESPACE,
            },
      ...(role === 'module' && { ignoreDifferences: [OWNER_MARK] }),
      syncPolicy: {
        automated: { prune: role === 'root', selfHeal: true },
        syncOptions: ['ServerSideApply=true'],
        // Finite: a sync keeps its path while it retries, so without a limit it would never move on.
        retry: { limit: 10, refresh: true, backoff: { duration: '10s', factor: 2, maxDuration: '5m' } },
      },
    },
  }),
};
