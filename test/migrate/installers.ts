// What other installers and the engines do to a cluster, through its real API server.
import { KubeClient } from '../../src/kube/client.js';
import { ifNotFound } from '../../src/kube/error.js';
import { readObjects } from '../../src/manifest/objects.js';
import { applyRank } from '../../src/manifest/prepare.js';
import { synthesize } from '../../src/render/constructs.js';
import { KymaCrd } from '../../src/render/kyma-crd.js';
import { onCleanUp } from '../support/cleanup.js';
import { corpusFiles, readCorpus } from '../support/corpus.js';
import { eventually } from '../support/eventually.js';
import { configMap, deployment } from '../support/fleet.js';
import { OP } from './objects.js';

export const APPLIER = 'declarative.kyma-project.io/applier';
export const ENGINES = { flux: 'kustomize-controller', argo: 'argocd-controller' };

export const managersOf = (object) =>
  (object.metadata.managedFields ?? []).filter(({ subresource }) => !subresource).map(({ manager }) => manager);

export const objectsIn = (file) => readObjects({ file, text: readCorpus(file) }).map(({ object }) => object);
export const lifecycleManagerCRDs = () =>
  corpusFiles('crds')
    .filter((file) => file.startsWith('crds/operator.'))
    .flatMap(objectsIn);

export function installersOn(cluster) {
  const client = new KubeClient({ kubeconfig: cluster.kubeconfig });
  onCleanUp(() => client.close());
  const addressOf = (object) => client.discovery.addressOf({ ...object, ...object.metadata });
  const get = async (object) => addressOf(object).then((address) => client.get(address), ifNotFound);
  const patch = async (object, changes) => client.patch(await addressOf(object), changes);

  async function apply(objects, fieldManager) {
    for (const object of [...objects].sort((a, b) => applyRank(a) - applyRank(b))) {
      // A new CRD takes a moment to be served.
      await eventually(() => client.apply(object, { fieldManager, force: true }), { timeout: 15_000 });
    }
  }

  /** Writes one of lifecycle-manager's own objects, with its status. */
  async function put({ status, metadata: { uid, resourceVersion, creationTimestamp, ...metadata }, ...object }) {
    await apply([{ ...object, metadata }], 'lifecycle-manager');
    if (status) await client.patch(await addressOf({ ...object, metadata }), { status }, { subresource: 'status' });
  }

  const lifecycleManager = {
    put,

    /** Its namespace, and a Kyma CRD. */
    async start(crds = synthesize((chart) => new KymaCrd(chart, 'crd'))) {
      const labels = { [`${OP}/managed-by`]: 'kyma', 'istio-injection': 'enabled' };
      await apply(
        [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'kyma-system', labels } }],
        'kyma-sync-context',
      );
      await apply(crds, 'lifecycle-manager');
    },

    install(module, objects) {
      const instance = `default-${module}-2090752361`;
      const labels = {
        [`${OP}/managed-by`]: 'kyma',
        'app.kubernetes.io/part-of': 'Kyma',
        'app.kubernetes.io/component': instance,
      };
      const annotations = {
        [`${OP}/managed-by-reconciler-disclaimer`]: 'DO NOT EDIT',
        [`deprecated-${OP}/owned-by`]: `kcp-system/${instance}`,
      };
      const marked = ({ metadata, ...object }) => ({
        ...object,
        metadata: {
          ...metadata,
          labels: { ...metadata.labels, ...labels },
          annotations: { ...metadata.annotations, ...annotations },
        },
      });
      return apply(objects.map(marked), APPLIER);
    },

    /** All that `managed: false` does to a module's objects. */
    async letGo(objects) {
      for (const object of objects) await patch(object, { metadata: { labels: { [`${OP}/managed-by`]: null } } });
    },
  };

  return { client, get, getAll: (objects) => Promise.all(objects.map(get)), patch, apply, lifecycleManager };
}

/** What an adoption must leave as it is. */
export const essence = ({ metadata: { uid, name }, kind, status, ...content }) => ({ kind, name, uid, ...content });

/** Version 2 drops a variable, a label, a port and a key. */
export function objectsOf(name, major = 1) {
  const isOld = major === 1;
  const operator = deployment(name, `registry.example.com/${name}:${major}.0.0`);
  operator.metadata.labels = { app: name, ...(isOld && { legacy: 'yes' }) };
  Object.assign(operator.spec.template.spec.containers[0], {
    env: [{ name: 'KEPT', value: '1' }, ...(isOld ? [{ name: 'LEGACY', value: '1' }] : [])],
    ports: [{ containerPort: 8080 }],
    readinessProbe: { httpGet: { port: 8080 } },
  });
  const ports = [{ name: 'web', port: 80 }, ...(isOld ? [{ name: 'legacy', port: 81 }] : [])];
  const service = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name, namespace: 'kyma-system' },
    spec: { type: 'NodePort', ports },
  };
  return [configMap(name, { kept: '1', ...(isOld && { legacy: '1' }) }), service, operator];
}
