import { posix } from 'node:path';
import { descriptorPath } from '../layout.js';
import { type Engine, forCluster } from './engine.js';

const SOURCE_NAME = 'kyma-gitops';

/**
 * Flux unpacks all of its source for every sync object, so the source leaves out what none of them reads.
 * Any pattern also replaces Flux's defaults, which would drop a cluster or a module with a name such as "x.zip".
 */
function unusedPaths(outputPath: string, onlyCluster?: string): string {
  const at = (path: string): string => posix.join('/', outputPath, path);
  const patterns =
    onlyCluster === undefined
      ? [at(descriptorPath('*'))]
      : [at('hubs/'), at('clusters/*'), `!${at(`clusters/${onlyCluster}/`)}`];
  return ['/.git/', ...patterns, ''].join('\n');
}

export const flux: Engine = {
  sources: ({ output, flux: { namespace, interval, gitSecret } }, onlyCluster) => [
    {
      apiVersion: 'source.toolkit.fluxcd.io/v1',
      kind: 'GitRepository',
      metadata: { name: SOURCE_NAME, namespace },
      spec: {
        // Flux does not take git's short form for SSH.
        url: output.url.replace(/^([^/:]+@[^/:]+):\/?/, 'ssh://$1/'),
        ref: { branch: output.branch },
        interval,
        // Flux's one minute is short for cloning a large fleet on a busy node.
        timeout: '5m',
        ignore: unusedPaths(output.path, onlyCluster),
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
      ...(after && { dependsOn: after.map((earlier) => ({ name: earlier })) }),
      ...(role !== 'root' &&
        remoteCluster && { kubeConfig: { secretRef: { name: forCluster(kubeconfigSecret, remoteCluster) } } }),
    },
  }),
};
