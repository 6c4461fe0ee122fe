import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../support/cleanup.js';
import type { Cluster } from '../support/cluster.js';
import { corpusPath, isLoopbackOnly } from '../support/optional.js';
import { freePort } from '../support/ports.js';
import { flags, run, start } from '../support/process.js';
import { askAll, type Engine, installCRDs } from './engine.js';

const namespace = 'argocd';
const API = `/apis/argoproj.io/v1alpha1/namespaces/${namespace}`;

async function startRedis() {
  const port = `${await freePort()}`;
  const redis = start('redis-server', ['--bind', '127.0.0.1', '--port', port, '--save', ''], { cwd: tempDir() });
  await redis.until(() => run('redis-cli', ['-h', '127.0.0.1', '-p', port, 'ping']));
  return { redis, address: `127.0.0.1:${port}` };
}

async function startComponent(name: string, kubeconfig: string, options: Parameters<typeof flags>[0]) {
  const [folder, port] = [tempDir(), await freePort()];
  const env = {
    ARGOCD_BINARY_NAME: name,
    // Makes the in-cluster destination mean this kubeconfig.
    ARGOCD_FAKE_IN_CLUSTER: 'true',
    ARGOCD_GPG_ENABLED: 'false',
    ARGOCD_ASK_PASS_SOCK: join(folder, 'ask-pass.sock'),
    KUBECONFIG: kubeconfig,
    HOME: folder,
    TMPDIR: folder,
  };
  const component = start('argocd', flags({ 'metrics-port': port, ...options }), { cwd: folder, env });
  await component.until(() => fetch(`http://127.0.0.1:${port}/healthz`));
  return component;
}

function refresh(cluster: Cluster) {
  const key = 'argocd.argoproj.io/refresh';
  return askAll(cluster, `${API}/applications`, { [key]: 'normal' }, ({ metadata }) => !metadata.annotations?.[key]);
}

export const argo: Engine = {
  name: 'argo',
  needs: ['argocd', 'git-verify-wrapper.sh', 'redis-server', 'corpus', 'loopback-only'],
  syncResource: 'applications',
  namespace,

  async install(cluster) {
    const crds = ['application', 'appproject'].map((kind) => corpusPath(`crds/engines/argo-${kind}.yaml`));
    await installCRDs(cluster, crds.map((file) => readFileSync(file, 'utf8')).join('\n---\n'));
    const metadata = (name: string) => ({ name, namespace, labels: { 'app.kubernetes.io/part-of': 'argocd' } });
    await cluster.apply([
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
      { apiVersion: 'v1', kind: 'ConfigMap', metadata: metadata('argocd-cm') },
      {
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: metadata('argocd-secret'),
        stringData: { 'server.secretkey': 'x' },
      },
      {
        apiVersion: 'argoproj.io/v1alpha1',
        kind: 'AppProject',
        metadata: metadata('default'),
        spec: {
          sourceRepos: ['*'],
          destinations: [{ server: '*', namespace: '*' }],
          clusterResourceWhitelist: [{ group: '*', kind: '*' }],
        },
      },
    ]);
  },

  async start({ kubeconfig }) {
    if (!isLoopbackOnly()) {
      throw new Error("Argo CD's controller serves metrics on every interface. Run it under test/support/isolated.");
    }
    const { redis, address } = await startRedis();
    const port = await freePort();
    const repoServer = await startComponent('argocd-repo-server', kubeconfig, {
      redis: address,
      address: '127.0.0.1',
      port,
      'metrics-address': '127.0.0.1',
      'disable-tls': true,
      'client-ca-path': '',
    });
    const controller = await startComponent('argocd-application-controller', kubeconfig, {
      redis: address,
      namespace,
      'repo-server': `127.0.0.1:${port}`,
      'repo-server-plaintext': true,
    });
    return [controller, repoServer, redis];
  },

  addSpoke(hub, name, { url, token, caFile }) {
    // One Secret for each server, so that adding it again renames it.
    const labels = { 'argocd.argoproj.io/secret-type': 'cluster' };
    const metadata = { name: `cluster-${new URL(url).port}`, namespace, labels };
    const config = JSON.stringify({ bearerToken: token, tlsClientConfig: { caData: readFileSync(caFile, 'base64') } });
    return hub.apply([{ apiVersion: 'v1', kind: 'Secret', metadata, stringData: { name, server: url, config } }]);
  },

  notify: refresh,

  resync: refresh,

  async syncs(cluster) {
    const { items } = await cluster.request('GET', `${API}/applications`);
    return items.map(({ metadata, spec, operation, status = {} }) => {
      const { sync, conditions = [], operationState, resources = [] } = status;
      const isSynced = !operation && sync?.status === 'Synced' && sync.comparedTo.source.path === spec.source.path;
      const behind = resources.filter((resource) => resource.status !== 'Synced' && !resource.requiresPruning);
      const messages = [...conditions, operationState ?? {}].map(({ message }) => message);
      return {
        name: metadata.name,
        path: spec.source.path,
        commit: isSynced ? sync.revision : undefined,
        message: [...messages, ...behind.map(({ kind, name }) => `${kind} ${name} is out of sync`)].join('; '),
      };
    });
  },
};
