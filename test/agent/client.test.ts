import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { KubeClient } from '../../src/kube/client.js';
import { loadContexts } from '../../src/kube/kubeconfig.js';
import { onCleanUp, tempDir } from '../support/cleanup.js';
import { type Cluster, startCluster } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { cli } from '../support/fleet.js';
import { startProxy } from './support/proxy.js';
import { crd } from './support/sample-module.js';

const MAPS = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespace: 'default' };
const fieldManager = 'test';
let cluster: Cluster;
let client: KubeClient;

function connect(options) {
  const connected = new KubeClient(options);
  onCleanUp(() => connected.close());
  return connected;
}

function file(text) {
  const path = join(tempDir(), 'kubeconfig');
  writeFileSync(path, text);
  return path;
}

beforeAll(async () => {
  cluster = await startCluster();
  client = connect({ kubeconfig: cluster.kubeconfig });
});

test('an apply keeps every field, and a dry run stores nothing', async () => {
  const spec = { podSelector: {}, ingress: [{ from: [{ podSelector: { matchLabels: { a: 'b' } } }] }] };
  const policy = { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', metadata: { name: 'p' }, spec };
  expect((await client.apply(policy, { fieldManager, dryRun: true })).spec).toMatchObject(spec);
  expect((await cluster.get('networkpolicies')).items).toEqual([]);
});

test('a delete spares another object of the same name, and an empty name never means the collection', async () => {
  const { metadata } = await client.create(MAPS, { metadata: { name: 'kept' }, data: { text: 'größe' } });
  await expect(client.delete({ ...MAPS, name: 'kept' }, 'another-uid')).rejects.toMatchObject({ status: 409 });
  for (const name of ['', '..'])
    await expect(client.delete({ ...MAPS, name }, undefined)).rejects.toThrow('cannot be empty');
  expect(await client.list({ ...MAPS, name: 'kept' })).toMatchObject([{ kind: 'ConfigMap', data: { text: 'größe' } }]);
  await client.delete({ ...MAPS, name: 'kept' }, metadata.uid);
  expect(await client.get({ ...MAPS, name: 'kept' })).toBeUndefined();
});

test('discovery finds a kind that came later, and many misses share one reload', async () => {
  const proxy = await startProxy(cluster, cluster.kubeconfig);
  const { discovery } = connect({ kubeconfig: proxy.kubeconfig });
  await discovery.find('late.example.com', 'Widget');
  expect(await Promise.all([1, 2, 3].map(() => discovery.find('late.example.com', 'Widget')))).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(proxy.calls).toHaveLength(2);
  await client.apply(crd('late.example.com', 'Widget'), { fieldManager });
  await eventually(async () =>
    expect(await discovery.find('late.example.com', 'Widget')).toMatchObject({ plural: 'widgets', namespaced: true }),
  );
});

test('a server that stalls times out', async () => {
  const proxy = await startProxy(cluster, cluster.kubeconfig);
  proxy.before = () => 'silence';
  await expect(connect({ kubeconfig: proxy.kubeconfig, timeout: 200 }).list(MAPS)).rejects.toThrow(
    'timed out after 0.2 s',
  );
});

test('contexts can be loaded once for many clients, and a client can act as another user', async () => {
  const config = loadContexts(cluster.kubeconfig).get('test')();
  await expect(connect({ config, impersonate: 'nobody' }).list(MAPS)).rejects.toThrow('User "nobody" cannot list');
});

test.each([
  ['a missing file', () => [join(tempDir(), 'none')], 'There is no kubeconfig at'],
  ['an empty file', () => [file('')], 'it is empty'],
  [
    'broken YAML',
    () => [file('users:\n- user:\n    token: hunter2\n   oops: [')],
    ':4:1: error: This is not valid YAML',
  ],
  ['a mistyped context', () => [cluster.kubeconfig, '--context=tset'], 'Did you mean "test"?'],
  [
    'a wrong token',
    () => [file(readFileSync(cluster.kubeconfig, 'utf8').replace(cluster.token, 'hunter2'))],
    'rejected the credentials',
  ],
  [
    'several files, and no Kyma CR',
    () => [[join(tempDir(), 'none'), cluster.kubeconfig, cluster.kubeconfig].join(delimiter)],
    'has no rendered Kyma CR',
  ],
])('a command explains %s', async (_, setUp, message) => {
  const [KUBECONFIG, ...args] = setUp();
  const { code, stderr } = await cli(['module', 'purge', 'any', ...args], { env: { KUBECONFIG } });
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
  expect(stderr).not.toMatch(/hunter2|KYMA_GITOPS_DEBUG/);
});
