import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runAgent } from '../../src/agent/run.js';
import { AGENT_NAME } from '../../src/record/control.js';
import { eventually } from '../support/eventually.js';
import { configMap, PROJECT } from '../support/fleet.js';
import { startAgent } from './support/agent-process.js';
import { type Call, startProxy } from './support/proxy.js';
import { crd } from './support/sample-module.js';
import { paths, setStage, type Stage } from './support/stage.js';

const FREEZE = paths.configMap('freeze', 'kyma-gitops');
const LEASE = `/apis/coordination.k8s.io/v1/namespaces/kyma-gitops/leases/${AGENT_NAME}`;
const command = [process.execPath, join(PROJECT, 'dist/agent.mjs'), 'agent'];

let stage: Stage;
let proxy;
const restart = async (options = {}) =>
  (stage.agent = await startAgent(stage.cluster, { command, kubeconfig: proxy.kubeconfig, ...options }));
const isWrite = ({ method, url }: Call) => method !== 'GET' && !/leases|events|\/status|selfsubjectreviews/.test(url);
const frozen = async () => Object.keys((await stage.get(FREEZE)).data ?? {});

beforeAll(async () => {
  stage = await setStage();
  proxy = await startProxy(stage.cluster, await stage.cluster.kubeconfigFor('kyma-gitops', AGENT_NAME));
  await restart();
  await stage.install('steady');
});
afterEach(() => proxy.reset());

test('killed after each write of an install and a removal, the agent finishes and loses nothing', async () => {
  const bystanders = [await stage.create('steady', 'Widget', 'mine'), paths.configMap('shared'), paths.cr('steady')];
  const sharing = (module) => module.objects.push(configMap('shared'));
  await stage.publish('steady', '1.1.0', sharing).deliver();
  await stage.until('steady', 'Ready');

  const survived = new Set();
  let restarted;
  proxy.after = async (call) => {
    const step = `${call.method} ${call.url} ${call.body}`;
    if (!isWrite(call) || survived.has(step)) return;
    survived.add(step);
    // Its first write can come before its probes have answered.
    await restarted;
    await stage.agent.stop();
    restarted = restart();
  };
  await stage.install('victim', sharing);
  const widget = await stage.create('victim', 'Widget', 'mine');
  await stage.unlist('victim').deliver();
  await stage.until('victim', 'Deleting', /blocked by 1/);
  expect(await stage.intact(widget, paths.cr('victim'))).toEqual([true, true]);
  await stage.delete(widget);
  await stage.until('victim', undefined);

  // The module CR, three CRDs, three other objects, the record and three parts of the grant.
  expect([...survived].filter((step) => step.startsWith('DELETE'))).toHaveLength(11);
  expect([await stage.controlObjects('victim'), await frozen(), await stage.get(paths.deployment('victim'))]).toEqual([
    [],
    [],
    undefined,
  ]);
  expect(await stage.intact(...bystanders)).toEqual([true, true, true]);
});

test('a failed list blocks, and a silent watch or a late object cannot get a CRD deleted', async () => {
  await stage.install('racy');
  const listsWidgets = ({ url }: Call) => url.startsWith('/apis/racy.example.com/v1/widgets');
  proxy.before = (call) => (listsWidgets(call) ? 500 : undefined);
  await stage.unlist('racy').deliver();
  await stage.until('racy', 'Deleting', /Cannot list Widget objects, so some may exist: an injected fault/);
  expect(await stage.intact(paths.cr('racy'))).toEqual([true]);

  let late;
  proxy.before = async (call) => {
    if (call.url === FREEZE) await (late ??= stage.create('racy', 'Widget', 'late'));
    return listsWidgets(call) && call.watch ? 'silence' : undefined;
  };
  await stage.until('racy', 'Deleting', /blocked by 1 object: Widget default\/late/);
  expect(await stage.intact(await late, paths.crd('racy', 'widgets'), paths.deployment('racy'))).toEqual([
    true,
    true,
    true,
  ]);

  proxy.reset();
  proxy.expireWatches();
  await eventually(async () => expect(await frozen()).toEqual([]));
  let lastMoment;
  proxy.before = async ({ method, url }) => {
    if (method === 'DELETE' && url === paths.crd('racy', 'widgets'))
      lastMoment = await stage.create('racy', 'Widget', 'too-late').catch((error) => error.message);
  };
  await stage.delete(await late);
  await stage.until('racy', undefined);
  expect(lastMoment).toContain('The Kyma module that defines this kind is removing it');
});

test('an order that was withdrawn is not carried out, however late the watches are', async () => {
  await stage.install('spared');
  const widget = await stage.create('spared', 'Widget', 'mine');
  await stage.unlist('spared').deliver();
  await stage.until('spared', 'Deleting', /blocked/);
  const isControl = ({ url }: Call) => /\/kymas\?|kyma-gitops\/configmaps\?/.test(url);
  const silenced = new Set();
  proxy.before = (call) =>
    call.watch && isControl(call) ? (silenced.add(call.url.split('?')[0]), 'silence') : undefined;
  proxy.expireWatches();
  await eventually(() => expect(silenced.size).toBe(2));
  await stage.list('spared', { managed: false }).deliver();
  proxy.calls.length = 0;
  await stage.delete(widget);
  await eventually(() =>
    expect(
      proxy.calls.filter(({ url }) => url.includes('labelSelector=kyma-gitops%2Fcontrol&')).length,
    ).toBeGreaterThan(0),
  );
  proxy.reset();
  proxy.expireWatches();
  await stage.until('spared', 'Unmanaged');
  expect(await stage.intact(paths.cr('spared'), paths.deployment('spared'))).toEqual([true, true]);
});

test('a removal goes on through paged lists, 429s and a restart of the API server', async () => {
  await stage.install('paged');
  const collection = '/apis/steady.example.com/v1/namespaces/kube-public/relics';
  await stage
    .publish(
      'paged',
      '1.1.0',
      (module) => (module.associatedResources = [{ group: 'steady.example.com', version: 'v1', kind: 'Relic' }]),
    )
    .deliver();
  await stage.cluster.apply([crd('steady.example.com', 'Relic')]);
  const create = (index) =>
    stage.cluster.request('POST', collection, {
      apiVersion: 'steady.example.com/v1',
      kind: 'Relic',
      metadata: { name: `r${index}` },
    });
  await eventually(() => create(0));
  for (let index = 1; index <= 520; index += 20)
    await Promise.all(Array.from({ length: 20 }, (_, offset) => create(index + offset)));
  const throttled = new Set();
  proxy.before = ({ url }) => (url.includes('/relics') && !throttled.has(url) && throttled.add(url) ? 429 : undefined);
  await stage.unlist('paged').deliver();
  await stage.until('paged', 'Deleting', /blocked by 521 objects: Relic kube-public\/r0, .*, and 511 more\./);
  expect([...throttled]).toContainEqual(expect.stringContaining('continue='));

  proxy.reset();
  await stage.cluster.stopApiServer();
  await stage.cluster.startApiServer();
  await stage.delete(`${collection}/r0`);
  await stage.until('paged', 'Deleting', /blocked by 520 objects/);
  await stage.delete(collection);
  await stage.until('paged', undefined);
  expect(await stage.get(paths.deployment('paged'))).toBeUndefined();
});

test('a rotated token is picked up', async () => {
  const account = `/api/v1/namespaces/kyma-gitops/serviceaccounts`;
  await stage.delete(`${account}/${AGENT_NAME}`);
  await stage.cluster.request('POST', account, { metadata: { name: AGENT_NAME } });
  await eventually(() => expect(stage.agent.output()).toContain('rejected the credentials'));
  const read = (file) => JSON.parse(readFileSync(file, 'utf8'));
  const { users } = read(await stage.cluster.kubeconfigFor('kyma-gitops', AGENT_NAME));
  const [{ user: old }] = read(proxy.kubeconfig).users;
  writeFileSync(proxy.kubeconfig, JSON.stringify({ ...read(proxy.kubeconfig), users }));
  await stage.publish('steady', '1.2.0').deliver();
  await stage.until('steady', 'Ready');
  expect(stage.agent.output()).not.toContain(old.token);
});

test('an idle agent makes no request but for its lease and heartbeat', async () => {
  await stage.agent.stop();
  await restart({ args: ['--heartbeat-seconds=1'] });
  await stage.settle();
  const before = await stage.report();
  proxy.calls.length = 0;
  await eventually(async () =>
    expect(Date.parse((await stage.report()).heartbeat) - Date.parse(before.heartbeat)).toBeGreaterThan(2000),
  );
  expect(proxy.calls.filter(({ url, watch }) => !watch && !/leases|kymas\/default\/status/.test(url))).toEqual([]);
  expect((await stage.report()).changedAt).toBe(before.changedAt);
});

test('a standby is ready but idle, and takes over after a shutdown or a crash', async () => {
  const holder = async () => (await stage.get(LEASE)).spec.holderIdentity;
  const second = await startAgent(stage.cluster, { command, identity: 'second', args: ['--lease-seconds=3'] });
  await eventually(async () => expect((await fetch(`${second.url}/readyz`)).status).toBe(200));
  expect([await second.metric('kyma_gitops_leader'), await second.metric('kyma_gitops_watches')]).toEqual([0, 0]);
  expect((await stage.agent.stop('SIGTERM')).code).toBe(0);
  expect(['', 'second']).toContain(await holder());
  await eventually(async () => expect(await holder()).toBe('second'));
  await second.stop();

  // In process and as the admin, whom the CRD guard does not know.
  const stopping = new AbortController();
  const running = runAgent({ kubeconfig: stage.cluster.kubeconfig, signal: stopping.signal });
  await stage.install('last');
  await stage.unlist('last').deliver();
  await stage.until('last', undefined);
  expect(await stage.get(paths.crd('last', 'widgets'))).toBeUndefined();
  stopping.abort();
  await running;
  expect(await holder()).toBe('');
});
