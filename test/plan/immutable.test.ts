import { KubeClient } from '../../src/kube/client.js';
import { schemaProblems } from '../../src/manifest/cr-schema.js';
import { refusedFields } from '../../src/manifest/immutable.js';
import { obstaclesBetween } from '../../src/resolve/obstacles.js';
import { leftOverVersions, mayBeStored } from '../../src/resolve/stored-versions.js';
import { readYaml } from '../../src/yaml/read.js';
import { startCluster } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { changed, clusterRoleBinding, crd, object, operator, relabelled, ROLES, scaler } from './objects.js';

// Each case is put to the rules and to a real API server, which must agree.

let cluster, client;
beforeAll(async () => {
  cluster = await startCluster();
  client = new KubeClient({ kubeconfig: cluster.kubeconfig });
  await apply([object('v1', 'Namespace', 'kyma-system', {}, '')]);
}, 120_000);

/** On the server side, as both engines do it. */
const apply = (objects) =>
  Promise.all(objects.map((one) => client.apply(one, { fieldManager: 'engine', force: true })));
const refusalOf = (objects) => apply(objects).then(() => undefined, String);
const established = (name) =>
  eventually(async () => {
    const { status } = await cluster.request('GET', `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${name}`);
    expect(status.conditions).toContainEqual(expect.objectContaining({ type: 'Established', status: 'True' }));
  });

const workload = (kind) => ({ ...operator('1'), kind });
const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
const deployment = workload('Deployment');
const statefulSet = changed(workload('StatefulSet'), {
  'spec.serviceName': 'a',
  'spec.volumeClaimTemplates': [{ metadata: { name: 'data' }, spec: claim }],
});
const job = object('batch/v1', 'Job', 'x', {
  spec: { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'a', image: 'a:1' }] } } },
});
const indexedJob = changed(job, { 'spec.completionMode': 'Indexed', 'spec.completions': 2, 'spec.parallelism': 2 });
const service = object('v1', 'Service', 'x', { spec: { selector: { a: 'b' }, ports: [{ port: 80 }] } });
const headless = changed(service, { 'spec.clusterIP': 'None' });
const balancer = changed(service, { 'spec.type': 'LoadBalancer' });
const localBalancer = changed(balancer, { 'spec.externalTrafficPolicy': 'Local', 'spec.healthCheckNodePort': 30010 });
const configMap = object('v1', 'ConfigMap', 'x', { data: { a: '1' } });
const secret = object('v1', 'Secret', 'x', { stringData: { a: '1' } });
const sealed = (value) => ({ ...value, immutable: true });
const pvc = object('v1', 'PersistentVolumeClaim', 'x', { spec: claim });
const volume = (source) =>
  object(
    'v1',
    'PersistentVolume',
    'x',
    { spec: { accessModes: claim.accessModes, capacity: { storage: '1Gi' }, ...source } },
    '',
  );
const hostVolume = volume({ hostPath: { path: '/a' } });
const nodeAffinity = { required: { nodeSelectorTerms: [{ matchExpressions: [{ key: 'a', operator: 'Exists' }] }] } };
const quota = object('v1', 'ResourceQuota', 'x', {
  spec: { hard: { pods: '9' }, scopes: ['BestEffort', 'Terminating'] },
});
const binding = clusterRoleBinding('view');
const roleBinding = { ...binding, kind: 'RoleBinding', metadata: { namespace: 'kyma-system' } };
const priority = object('scheduling.k8s.io/v1', 'PriorityClass', 'x', { value: 1 }, '');
const storage = object('storage.k8s.io/v1', 'StorageClass', 'x', { provisioner: 'a.example.com' }, '');
const driver = object('storage.k8s.io/v1', 'CSIDriver', 'x', { spec: { podInfoOnMount: false } }, '');
const CLAIM = 'spec.volumeClaimTemplates.0.spec';
const ROLLING = { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } };

// The object, the change, and the field that is refused, if any.
const CASES = [
  ...['Deployment', 'DaemonSet', 'ReplicaSet', 'StatefulSet'].map((kind) => [
    workload(kind),
    relabelled,
    'spec.selector',
  ]),
  [deployment, { 'spec.template.spec.containers.0.image': 'b:2', 'spec.template.metadata.labels.more': 'x' }],
  [deployment, { 'spec.selector.matchExpressions': [] }],
  [deployment, { 'spec.strategy.type': 'Recreate' }, 'spec.strategy.type'],
  [
    changed(deployment, { 'spec.strategy.type': 'RollingUpdate' }),
    { 'spec.strategy.type': 'Recreate' },
    'spec.strategy.type',
  ],
  [changed(deployment, { 'spec.strategy.rollingUpdate.maxSurge': 1 }), { 'spec.strategy': { type: 'Recreate' } }],
  [changed(deployment, { 'spec.strategy': ROLLING }), { 'spec.strategy': { type: 'Recreate' } }],
  [changed(deployment, { 'spec.strategy.type': 'Recreate' }), { 'spec.strategy': undefined }],
  [statefulSet, { 'spec.serviceName': 'b' }, 'spec.serviceName'],
  [statefulSet, { 'spec.podManagementPolicy': 'Parallel' }, 'spec.podManagementPolicy'],
  [statefulSet, { 'spec.podManagementPolicy': 'OrderedReady', 'spec.replicas': 3, 'spec.revisionHistoryLimit': 2 }],
  [statefulSet, { [`${CLAIM}.resources.requests.storage`]: '2Gi' }, 'spec.volumeClaimTemplates'],
  [statefulSet, { 'spec.volumeClaimTemplates.0.metadata.labels.version': '2' }, 'spec.volumeClaimTemplates'],
  [statefulSet, { [`${CLAIM}.resources.requests.storage`]: '1024Mi', [`${CLAIM}.volumeMode`]: 'Filesystem' }],
  [
    statefulSet,
    { 'spec.volumeClaimTemplates.0.kind': 'PersistentVolumeClaim', 'spec.volumeClaimTemplates.0.apiVersion': 'v1' },
  ],
  [job, { 'spec.template.spec.containers.0.image': 'a:2' }, 'spec.template'],
  [changed(job, { 'spec.completions': 1 }), { 'spec.completionMode': 'Indexed' }, 'spec.completionMode'],
  [job, { 'spec.completions': 2 }, 'spec.completions'],
  [job, { 'spec.completions': 1, 'spec.backoffLimit': 1, 'spec.template.metadata.creationTimestamp': null }],
  [indexedJob, { 'spec.completions': 3, 'spec.parallelism': 3 }],
  [indexedJob, { 'spec.backoffLimitPerIndex': 1 }, 'spec.backoffLimitPerIndex'],
  [indexedJob, { 'spec.successPolicy.rules': [{ succeededCount: 1 }] }, 'spec.successPolicy'],
  [
    job,
    { 'spec.podFailurePolicy.rules': [{ action: 'Ignore', onExitCodes: { operator: 'In', values: [1] } }] },
    'spec.podFailurePolicy',
  ],
  [job, { 'spec.managedBy': 'example.com/queue' }, 'spec.managedBy'],
  [service, { 'spec.clusterIP': 'None' }, 'spec.clusterIP'],
  [headless, { 'spec.clusterIP': '10.96.0.20' }, 'spec.clusterIP'],
  [headless, { 'spec.clusterIP': undefined }],
  [service, { 'spec.type': 'NodePort' }],
  [service, { 'spec.type': 'ExternalName', 'spec.externalName': 'a.example.com' }],
  [balancer, { 'spec.loadBalancerClass': 'example.com/a' }, 'spec.loadBalancerClass'],
  [service, { 'spec.type': 'LoadBalancer', 'spec.loadBalancerClass': 'example.com/a' }],
  [localBalancer, { 'spec.healthCheckNodePort': 30011 }, 'spec.healthCheckNodePort'],
  [configMap, { 'data.a': '2', immutable: true }],
  [sealed(configMap), { 'data.a': '2' }, 'data'],
  [sealed(configMap), { 'binaryData.b': 'MQ==' }, 'binaryData'],
  [sealed(configMap), { immutable: undefined }, 'immutable'],
  [sealed(configMap), { 'metadata.labels.a': 'b' }],
  [secret, { type: 'example.com/other' }, 'type'],
  [secret, { type: 'Opaque', 'stringData.a': '2' }],
  [sealed(secret), { 'stringData.a': '2' }, 'data'],
  [sealed(secret), { immutable: false }, 'immutable'],
  [sealed(secret), { stringData: undefined, 'data.a': 'MQ==' }],
  [pvc, { 'spec.accessModes': ['ReadWriteMany'] }, 'spec.accessModes'],
  [pvc, { 'spec.volumeMode': 'Block' }, 'spec.volumeMode'],
  [pvc, { 'spec.selector.matchLabels.a': 'b' }, 'spec.selector'],
  [pvc, { 'spec.resources.requests.storage': '1G' }, 'spec.resources.requests.storage'],
  [pvc, { 'spec.storageClassName': 'a', 'spec.volumeName': 'a' }],
  [changed(pvc, { 'spec.storageClassName': 'a' }), { 'spec.storageClassName': 'b' }, 'spec.storageClassName'],
  [changed(pvc, { 'spec.volumeName': 'a' }), { 'spec.volumeName': 'b' }, 'spec.volumeName'],
  [hostVolume, { 'spec.hostPath.path': '/b' }, 'spec.hostPath'],
  [hostVolume, { 'spec.volumeMode': 'Block' }, 'spec.volumeMode'],
  [hostVolume, { 'spec.capacity.storage': '2Gi' }],
  [volume({ csi: { driver: 'a', volumeHandle: 'a' } }), { 'spec.csi.volumeHandle': 'b' }, 'spec.csi'],
  [volume({ nfs: { server: 'a', path: '/a' } }), { 'spec.nfs.path': '/b' }, 'spec.nfs'],
  [volume({ local: { path: '/a' }, nodeAffinity }), { 'spec.local.path': '/b' }, 'spec.local'],
  [quota, { 'spec.scopes': ['BestEffort'] }, 'spec.scopes'],
  [quota, { 'spec.scopes': ['Terminating', 'BestEffort'] }],
  [binding, { 'roleRef.name': 'edit' }, 'roleRef'],
  [binding, { 'roleRef.apiGroup': '', 'subjects.0.name': 'other' }],
  [roleBinding, { roleRef: { apiGroup: ROLES, kind: 'Role', name: 'view' } }, 'roleRef'],
  [priority, { value: 2 }, 'value'],
  [priority, { preemptionPolicy: 'Never' }, 'preemptionPolicy'],
  [priority, { preemptionPolicy: 'PreemptLowerPriority', description: 'a' }],
  [storage, { provisioner: 'b.example.com' }, 'provisioner'],
  [storage, { 'parameters.a': 'b' }, 'parameters'],
  [storage, { reclaimPolicy: 'Retain' }, 'reclaimPolicy'],
  [storage, { volumeBindingMode: 'WaitForFirstConsumer' }, 'volumeBindingMode'],
  [storage, { reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate', allowVolumeExpansion: true }],
  [driver, { 'spec.attachRequired': false }, 'spec.attachRequired'],
  [driver, { 'spec.volumeLifecycleModes': ['Ephemeral'] }, 'spec.volumeLifecycleModes'],
  [driver, { 'spec.attachRequired': true, 'spec.podInfoOnMount': true }],
  [
    object('networking.k8s.io/v1', 'IngressClass', 'x', { spec: { controller: 'a.io/a' } }, ''),
    { 'spec.controller': 'a.io/b' },
    'spec.controller',
  ],
  [object('node.k8s.io/v1', 'RuntimeClass', 'x', { handler: 'a' }, ''), { handler: 'b' }, 'handler'],
  [
    object('discovery.k8s.io/v1', 'EndpointSlice', 'x', { addressType: 'IPv4' }),
    { addressType: 'IPv6' },
    'addressType',
  ],
].map(([given, change, field], index) => {
  const before = changed(given, { 'metadata.name': `case-${index}` });
  const after = typeof change === 'function' ? change(before) : changed(before, change);
  return {
    before,
    after,
    field,
    title: `${before.kind}: ${field ? `refuses ${field}` : `takes ${Object.keys(change)}`} (${index})`,
  };
});

describe('built-in kinds', () => {
  test.each(CASES)('$title', async ({ before, after, field }) => {
    await apply([before]);
    const refusal = await refusalOf([after]);
    if (field) expect(refusal).toMatch(/immutable|Forbidden|may not change|cannot change/);
    else expect(refusal).toBeUndefined();
    expect(refusedFields(before, after, [])).toEqual(field ? [field] : []);
  });
});

describe('CRDs', () => {
  async function install(definition) {
    await apply([definition]);
    await established(definition.metadata.name);
    return definition;
  }

  test.each([
    ['spec.scope', 'Cluster'],
    ['spec.names.kind', 'Other'],
  ])('%s is fixed', async (field, value) => {
    const before = await install(crd(undefined, undefined, `${value.toLowerCase()}.example.com`));
    const after = changed(before, { [field]: value });
    expect(await refusalOf([after])).toContain(`${field}: Invalid value`);
    expect(refusedFields(before, after, [])).toEqual([field]);
  });

  test('a CR keeps the fields that its CRD freezes', async () => {
    const frozen = { type: 'string', 'x-kubernetes-validations': [{ rule: 'self == oldSelf' }] };
    const spec = { type: 'object', properties: { zone: frozen, late: frozen, size: { type: 'integer' } } };
    const definition = await install(crd(undefined, spec, 'frozen.example.com'));
    const before = scaler({ zone: 'a', size: 1 }, 'default', 'frozen.example.com');
    await eventually(() => apply([before]));
    const [moved, grown] = [
      changed(before, { 'spec.zone': 'b' }),
      changed(before, { 'spec.size': 2, 'spec.late': 'a' }),
    ];
    expect(await refusalOf([moved])).toContain('spec.zone');
    expect(await refusalOf([grown])).toBeUndefined();
    expect([moved, grown].map((after) => refusedFields(before, after, [definition]))).toEqual([['spec.zone'], []]);
  });

  test.each([
    ['the storage version', [['v1*'], ['v2*']], true],
    ['one that was the storage version two revisions ago', [['v1*'], ['v1', 'v2*'], ['v2*']], true],
    ['a newer one that was the storage version for a while', [['v1*'], ['v1', 'v2*'], ['v1*', 'v2'], ['v1*']], true],
    ['a newer one that was only served', [['v1*'], ['v1*', 'v2alpha1'], ['v1*']], false],
  ])('to drop %s', async (title, history, isRefused) => {
    const revisions = history.map((versions) => [crd(versions, undefined, `n${title.length}.example.com`)]);
    const last = revisions.pop();
    let stored = new Map();
    for (const objects of revisions) {
      await install(objects[0]);
      stored = mayBeStored(objects, leftOverVersions(stored, objects));
    }
    expect(await refusalOf(last)).toEqual(isRefused ? expect.stringContaining('storedVersions') : undefined);
    expect(obstaclesBetween(revisions.at(-1), last, stored).map(({ risk }) => risk)).toEqual(
      isRefused ? ['crd-version'] : [],
    );
  });

  describe('the schema check agrees with the server', () => {
    const properties = {
      mode: { type: 'string', enum: ['a', 'b'], default: 'a' },
      size: { type: 'integer', minimum: 0, exclusiveMinimum: true },
      port: { 'x-kubernetes-int-or-string': true, anyOf: [{ type: 'integer' }, { type: 'string' }] },
      name: { type: 'string', pattern: '^[a-z]+$' },
      loose: { type: 'string', pattern: '(?i)^abc$', format: 'password' },
      free: { 'x-kubernetes-preserve-unknown-fields': true, nullable: true },
      labels: { type: 'object', additionalProperties: { type: 'string' } },
      list: {
        type: 'array',
        maxItems: 1,
        items: { type: 'object', required: ['a'], properties: { a: { type: 'string' } } },
      },
    };
    const definition = crd(undefined, { type: 'object', required: ['mode', 'size'], properties }, 'schema.example.com');
    beforeAll(async () => {
      await install(definition);
      await eventually(() => apply([scaler({ size: 1 }, 'first', 'schema.example.com')]));
    });

    test.each([
      [{}, true],
      [{ port: 'http', loose: 'ABC', free: { a: [null] }, labels: { a: 'b' }, name: null, list: [{ a: 'a' }] }, true],
      [{ port: 80 }, true],
      [{ size: undefined }, false],
      [{ size: 0 }, false],
      [{ size: '1' }, false],
      [{ mode: 'c' }, false],
      [{ port: true }, false],
      [{ name: 'A' }, false],
      [{ nmae: 'a' }, false],
      [{ labels: { a: 1 } }, false],
      [{ list: [{}] }, false],
      [{ list: [{ a: 'a' }, { a: 'b' }] }, false],
    ])('on %j', async (spec, isValid) => {
      const text = JSON.stringify(scaler({ size: 1, ...spec }, 'default', 'schema.example.com'));
      const [{ value, origin }] = readYaml({ file: 'cr.yaml', text });
      const path = '/apis/schema.example.com/v1/namespaces/kyma-system/scalers?dryRun=All&fieldValidation=Strict';
      const status = await cluster.request('POST', path, value).then(
        () => 201,
        (error) => error.status,
      );
      expect(isValid ? [201] : [400, 422]).toContain(status);
      expect(schemaProblems(value, [definition], origin)).toHaveLength(isValid ? 0 : 1);
    });
  });
});
