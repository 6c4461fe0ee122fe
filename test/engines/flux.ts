import { readFileSync } from 'node:fs';
import { tempDir } from '../support/cleanup.js';
import type { Cluster } from '../support/cluster.js';
import { freePort } from '../support/ports.js';
import { flags, run, start } from '../support/process.js';
import { askAll, type Engine, installCRDs } from './engine.js';

const namespace = 'flux-system';
const SOURCES = `/apis/source.toolkit.fluxcd.io/v1/namespaces/${namespace}/gitrepositories`;
const KUSTOMIZATIONS = `/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/${namespace}/kustomizations`;

const loopback = async () => `127.0.0.1:${await freePort()}`;

async function startController(program: string, kubeconfig: string, options: Record<string, string>) {
  const health = await loopback();
  const args = flags({ 'health-addr': health, 'metrics-addr': 0, 'requeue-dependency': '1s', ...options });
  const controller = start(program, args, { env: { KUBECONFIG: kubeconfig, TMPDIR: tempDir() } });
  await controller.until(() => fetch(`http://${health}/readyz`));
  return controller;
}

function reconcile(cluster: Cluster, collection: string) {
  const now = new Date().toISOString();
  const request = { 'reconcile.fluxcd.io/requestedAt': now };
  return askAll(cluster, collection, request, ({ status }) => status?.lastHandledReconcileAt === now);
}

export const flux: Engine = {
  name: 'flux',
  needs: ['source-controller', 'kustomize-controller'],
  syncResource: 'kustomizations',
  namespace,

  async install(cluster) {
    // The CLI embeds its manifests. Their Deployments stay idle, since there is no kubelet.
    const components = '--components=source-controller,kustomize-controller';
    await installCRDs(cluster, await run('flux', ['install', '--export', components]));
  },

  async start(cluster) {
    const storage = await loopback();
    const source = await startController('source-controller', cluster.kubeconfig, {
      'storage-path': tempDir(),
      'storage-addr': storage,
      'storage-adv-addr': storage,
    });
    // After a restart, the sources still name the former address.
    await reconcile(cluster, SOURCES);
    return [source, await startController('kustomize-controller', cluster.kubeconfig, {})];
  },

  addSpoke: (hub, name, spoke) =>
    hub.request('POST', `/api/v1/namespaces/${namespace}/secrets`, {
      metadata: { name: `${name}-kubeconfig` },
      stringData: { value: readFileSync(spoke.kubeconfig, 'utf8') },
    }),

  notify: (cluster) => reconcile(cluster, SOURCES),

  resync: (cluster) => reconcile(cluster, KUSTOMIZATIONS),

  async syncs(cluster) {
    const { items } = await cluster.request('GET', KUSTOMIZATIONS);
    return items.map(({ metadata, spec, status }) => {
      const ready = status?.conditions?.find(({ type }) => type === 'Ready');
      const isSynced = ready?.status === 'True' && status.observedGeneration === metadata.generation;
      const commit = isSynced ? status.lastAppliedRevision.split(':').at(-1) : undefined;
      return { name: metadata.name, path: spec.path, commit, message: ready?.message };
    });
  },
};
