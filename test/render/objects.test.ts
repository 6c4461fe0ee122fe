import { readYaml } from '../../src/yaml/read.js';
import { configMap, deployment, TestFleet } from '../support/fleet.js';

const fleet = (modules, settings = {}) => {
  const source = new TestFleet(settings, { inGit: false }).cluster('one', Object.keys(modules));
  for (const [name, objects] of Object.entries(modules)) source.module(name, '1.0.0', { objects });
  return source;
};
const documents = (text) => readYaml({ file: 'x', text }).map(({ value }) => value);
const namespace = (name, labels) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });
const annotated = (annotations) => ({ ...configMap('a'), metadata: { name: 'a', annotations } });

test('what cdk8s would lose survives', async () => {
  const spec = {
    empty: {},
    none: [],
    nothing: null,
    constructor: 'x',
    words: ['yes', 'on', '2020-01-01', '0644', '='],
    big: 2n ** 62n,
  };
  const source = fleet({ odd: { apiVersion: 'example.com/v1', kind: 'Odd', metadata: { name: 'a' }, spec } });
  await source.render();
  expect(source.rendered.manifests('one')).toEqual([expect.objectContaining({ spec })]);
});

test('only top-level metadata changes, and only namespaced objects get a namespace', async () => {
  const workload = { ...deployment('a', 'example.com/a:1'), metadata: { name: 'a' } };
  const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name: 'a' } };
  const source = fleet({ keda: [workload, role] });
  await source.render();
  const [first, second] = source.rendered.manifests('one');
  expect(first.metadata).not.toHaveProperty('namespace');
  expect(second.metadata).toMatchObject({
    namespace: 'default',
    annotations: { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' },
  });
  expect(second.spec).toEqual(workload.spec);
});

test('key order, object order, equal copies and server fields change no byte', async () => {
  const plain = fleet({ keda: [configMap('a', { x: '1', z: '2' }), configMap('b')] });
  const dumped = { ...configMap('b'), metadata: { ...configMap('b').metadata, uid: 'u', resourceVersion: '7' } };
  const shuffled =
    'data: {z: "2", x: "1"}\nmetadata: {namespace: kyma-system, name: a}\nkind: ConfigMap\napiVersion: v1';
  const messy = fleet({ keda: [JSON.stringify(dumped), shuffled, shuffled].join('\n---\n') });
  await Promise.all([plain.render(), messy.render()]);
  expect(messy.files()).toEqual(plain.files());
});

test.each([
  [
    'two versions of an object in one module',
    { keda: [configMap('a'), configMap('a', { x: '1' })] },
    'duplicate-object',
  ],
  [
    'two versions of an object in two modules',
    { keda: configMap('a'), nats: configMap('a', { x: '1' }) },
    'module-conflict',
  ],
  [
    'Namespaces that disagree',
    { keda: namespace('a', { level: 'x' }), nats: namespace('a', { level: 'z' }) },
    'module-conflict',
  ],
  [
    "an object of the base's",
    {
      keda: {
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: 'kymas.operator.kyma-project.io' },
      },
    },
    'module-conflict',
  ],
  ['a hook', { keda: annotated({ 'helm.sh/hook': 'pre-delete' }) }, 'engine-switch'],
  ["Flux's force", { keda: annotated({ 'kustomize.toolkit.fluxcd.io/force': 'enabled' }) }, 'engine-switch'],
  [
    "Argo CD's replace",
    { keda: annotated({ 'argocd.argoproj.io/sync-options': 'Validate=false, Replace=true' }) },
    'engine-switch',
  ],
])('%s is refused with a position', async (_, modules, code) => {
  expect(await fleet(modules).render()).toMatchObject({
    errors: [{ code, position: { line: expect.any(Number) } }],
    written: [],
  });
});

test('an equal object may be shared, and Namespaces merge into the base', async () => {
  const source = fleet({
    keda: [configMap('shared'), namespace('kyma-system', { a: '1', 'app.kubernetes.io/name': 'keda' })],
    nats: [configMap('shared'), namespace('kyma-system', { b: '2', 'app.kubernetes.io/name': 'nats' })],
  });
  expect((await source.render()).errors).toEqual([]);
  expect(source.rendered.manifests('one')).toMatchObject([
    { kind: 'Namespace', metadata: { labels: { a: '1', b: '2', 'istio-injection': 'enabled' } } },
    { kind: 'ConfigMap' },
  ]);
});

test('a Secret with data needs to be allowed, and its value is never shown', async () => {
  const secret = { ...configMap('token', { key: 'aHVudGVyMg==' }), kind: 'Secret' };
  const refused = await fleet({ keda: secret }).render();
  expect(refused).toMatchObject({ errors: [{ code: 'secret-data' }], written: [] });
  expect(JSON.stringify(refused)).not.toContain('aHVudGVyMg');
  expect((await fleet({ keda: secret }, { allowSecrets: ['kyma-system/token'] }).render()).errors).toEqual([]);
});

test("a Secret's data counts in kubectl's copy of it too", async () => {
  const copy = { 'kubectl.kubernetes.io/last-applied-configuration': '{"stringData":{"key":"hunter2"}}' };
  expect((await fleet({ keda: { ...annotated(copy), kind: 'Secret' } }).render()).errors).toMatchObject([
    { code: 'secret-data' },
  ]);
});

test('names and labels that look like other types stay text', async () => {
  const source = fleet({ keda: configMap('a') }, { topology: 'hub', engine: 'argo' }).cluster('123', ['keda'], {
    labels: { on: 'no', v: '1.10', e: '' },
  });
  await source.render();
  const files = source.files();
  expect(documents(files['clusters/123/state/kyma.yaml'])[0].metadata.labels).toEqual({ on: 'no', v: '1.10', e: '' });
  expect(documents(files['clusters/123/sync/sync.yaml'])[0].spec.destination.name).toBe('123');
});

test('sync objects on a hub have short and distinct names', async () => {
  const long = 'x'.repeat(62);
  const modules = [`${long}a`, `${long}b`];
  const source = fleet(Object.fromEntries(modules.map((name) => [name, configMap(name)])), { topology: 'hub' });
  for (const name of modules) source.cluster(name, modules);
  expect((await source.render()).errors).toEqual([]);
  const names = Object.entries(source.files())
    .filter(([path]) => path.endsWith('/sync.yaml') || path.startsWith('hubs/'))
    .flatMap(([, text]) => documents(text).map(({ metadata }) => metadata.name));
  expect(new Set(names.filter((name) => name.length <= 63)).size).toBe(15);
});
