import { type Engine, forCluster } from './engine.js';

const SOURCE_NAME = 'kyma-gitops';

export const flux: Engine = {
  sources: ({ output, flux: { namespace, interval, gitSecret } }) => [
    {
      apiVersion: 'source.toolkit.fluxcd.io/v1',
      kind: 'GitRepository',
      metadata: { name: SOURCE_NAME, namespace },
      spec: {
        // Flux does not take git's short form for SSH.
        url: output.url.replace(/^([^/:]+@[^/:]+):\/?/, 'ssh://$1/'),
        ref: { branch: output.branch },
        interval,
        // Any pattern replaces Flux's defaults, which would drop a cluster or a module with a name such as "x.zip".
        ignore: '/.git/\n',
        ...(gitSecret && { secretRef: { name: gitSecret } }),
      },
    },
  ],

  syncObject: ({ name, path, role, after, remoteCluster }, { flux: { namespace, kubeconfigSecret } }) => ({
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    metadata: { name, namespace },
    spec: {
      sourceRef: { kind: 'GitRepository', name: SOURCE_NAME },
      path: `./${path}`,
      // A root holds only sync objects, and deleting one of those orphans what it applied.
      prune: role === 'root',
      deletionPolicy: role === 'root' && remoteCluster ? 'Delete' : 'Orphan',
      force: false,
      wait: false,
      interval: '10m',
      retryInterval: '1m',
      timeout: '5m',
      ...(after && { dependsOn: [{ name: after }] }),
      ...(role !== 'root' &&
        remoteCluster && { kubeConfig: { secretRef: { name: forCluster(kubeconfigSecret, remoteCluster) } } }),
    },
  }),
};
