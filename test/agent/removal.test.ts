import { eventually } from '../support/eventually.js';
import { cli, configMap } from '../support/fleet.js';
import { KYMAS, startAgent } from './support/agent-process.js';
import { crd } from './support/sample-module.js';
import { paths, setStage, type Stage } from './support/stage.js';

let stage: Stage;

beforeAll(async () => {
  stage = await setStage();
  stage.agent = await startAgent(stage.cluster);
});

const core = (module) => [paths.cr(module), paths.crd(module, 'widgets'), paths.deployment(module)];
const purge = (args, input = '') =>
  cli(['module', 'purge', ...args], { env: { KUBECONFIG: stage.cluster.kubeconfig }, input });
const ownedBy = async (path) => {
  const { apiVersion, kind, metadata } = await stage.get(path);
  return { ownerReferences: [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }] };
};

async function createClaim(name, metadata = {}) {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  await stage.cluster.request('POST', paths.claims(), { metadata: { name, ...metadata }, spec });
  return `${paths.claims()}/${name}`;
}

async function expectRemoved(module) {
  await stage.until(module, undefined);
  expect(await Promise.all([...core(module), paths.configMap(module)].map(stage.get))).toEqual(
    Array(4).fill(undefined),
  );
  expect(await stage.controlObjects(module)).toEqual([]);
}

test("users' objects block by name, and the operator outlives every finalizer", async () => {
  const operator = await stage.install('alpha');
  const blockers = [
    await stage.create('alpha', 'Config', 'default'),
    await stage.create('alpha', 'Gadget', 'wide'),
    await stage.create('alpha', 'Widget', 'mine', { namespace: 'kube-public' }),
  ];
  await stage.unlist('alpha').deliver();
  const { blockers: named } = await stage.until('alpha', 'Deleting', /blocked by 3/);
  expect(named).toEqual({ count: 3, named: ['Config default/default', 'Gadget wide', 'Widget kube-public/mine'] });
  expect((await stage.report()).state).toBe('Processing');
  expect(await stage.agent.metric('kyma_gitops_removal_blockers{module_name="alpha"}')).toBe(3);

  operator.held.add('mine');
  for (const path of blockers) await stage.delete(path);
  await stage.until('alpha', 'Deleting', /blocked by 1 object: Widget kube-public\/mine/);
  expect(await stage.intact(...core('alpha'))).toEqual([true, true, true]);

  operator.held.add('default');
  operator.release('mine');
  await stage.until('alpha', 'Deleting', /Waiting for the deletion of Config kyma-system\/default/);
  await stage.settle();
  expect(await stage.intact(...core('alpha'))).toEqual([false, true, true]);
  operator.release('default');
  await expectRemoved('alpha');
  await eventually(async () => expect(await stage.events()).toContain('ModuleRemoved: alpha is removed.'));
  expect(await stage.agent.metrics()).not.toContain('alpha');
});

test("the operator's own objects do not block: shipped, owned, or exempt by selector", async () => {
  const shipped = {
    apiVersion: 'own.example.com/v1',
    kind: 'Widget',
    metadata: { name: 'shipped', namespace: 'kyma-system' },
  };
  await stage.install('own', (module) => module.objects.push(shipped));
  const create = async (name, metadata) =>
    stage.create('own', 'Widget', name, { namespace: 'kyma-system', ...(await metadata) });
  await create('grandchild', ownedBy(await create('child', ownedBy(paths.cr('own')))));
  await create('of-deployment', ownedBy(paths.deployment('own')));
  await create('labelled', { labels: { made: 'by-operator' } });
  await stage.cluster.apply([configMap('users')]);
  const users = await create('users', ownedBy(paths.configMap('users')));
  await stage
    .set('exemptions', { module: 'own', objects: { matchLabels: { made: 'by-operator' } } })
    .unlist('own')
    .deliver();
  await stage.until('own', 'Deleting', /blocked by 1 object: Widget kyma-system\/users\./);
  await stage.delete(users);
  await expectRemoved('own');
});

test('a CR that the agent did not create blocks: under policy Ignore, or made again by a user', async () => {
  await stage.install('ignore', undefined, { customResourcePolicy: 'Ignore' });
  await stage.install('remade');
  await stage.delete(paths.cr('remade'));
  for (const module of ['ignore', 'remade'])
    await eventually(() => stage.create(module, 'Config', 'default', { namespace: 'kyma-system' }));
  await stage.unlist('ignore').unlist('remade').deliver();
  for (const module of ['ignore', 'remade'])
    await stage.until(module, 'Deleting', /blocked by 1 object: Config kyma-system\/default/);
});

test('associated kinds block, also while they cannot be listed, and one without a CRD does not', async () => {
  const foreign = crd('elsewhere.example.com', 'Widget');
  const associatedResources = ['Widget', 'Phantom'].map((kind) => ({
    group: 'elsewhere.example.com',
    version: 'v1',
    kind,
  }));
  await stage.install('friend', (module) => Object.assign(module, { associatedResources }));
  await stage.cluster.apply([foreign]);
  const widget = await eventually(() => stage.create('elsewhere', 'Widget', 'mine'));
  const serve = (served) =>
    stage.patch(paths.crd('elsewhere', 'widgets'), { spec: { versions: [{ ...foreign.spec.versions[0], served }] } });
  await serve(false);
  await stage.unlist('friend').deliver();
  await stage.until('friend', 'Deleting', /Cannot list Widget objects, so some may exist: .* serves no version/);
  await serve(true);
  await stage.until('friend', 'Deleting', /blocked by 1 object: Widget default\/mine/);
  await stage.delete(widget);
  await expectRemoved('friend');
  expect(await stage.intact(paths.crd('elsewhere', 'widgets'))).toEqual([true]);
});

test('volume claims block until the removal says deleteVolumes, and the agent deletes none', async () => {
  await stage.install('store');
  const claims = [
    await createClaim('labelled', { labels: { 'app.kubernetes.io/name': 'store' } }),
    await createClaim('unrelated'),
  ];
  const owned = await createClaim('owned', await ownedBy(paths.cr('store')));
  await stage.unlist('store').deliver();
  const { blockers } = await stage.until('store', 'Deleting', /deleteVolumes: true/);
  expect(blockers.named).toEqual([
    'PersistentVolumeClaim kyma-system/labelled',
    'PersistentVolumeClaim kyma-system/owned',
  ]);
  await stage.delete(owned);
  await stage.set('removals', { module: 'store', deleteVolumes: true }).deliver();
  await expectRemoved('store');
  expect(await stage.intact(...claims)).toEqual([true, true]);
});

test('the operator can be upgraded while removal is blocked, across API versions', async () => {
  await stage.install('slow');
  const widget = await stage.create('slow', 'Widget', 'mine');
  await stage.unlist('slow').deliver();
  await stage.until('slow', 'Deleting', /blocked/);
  stage.publish(
    'slow',
    '2.0.0',
    ({ objects }) => (objects[1] = crd('slow.example.com', 'Widget', { versions: ['v1', 'v2'] })),
  );
  await stage.unset('removals').set('removals', { module: 'slow', upgrade: true }).deliver();
  const upgraded = await stage.until('slow', 'Deleting', /blocked by 1.*The operator is upgraded/);
  expect(upgraded).toMatchObject({ version: '2.0.0', revision: stage.fleet.entry('one', 'slow').revision });
  await stage.delete(widget);
  await stage.until('slow', 'Deleting', /^The operator is upgraded/);
  expect(await stage.intact(...core('slow'))).toEqual([true, true, true]);
  await stage.unset('removals').deliver();
  await expectRemoved('slow');
});

test('a module that is added again in mid-removal recovers, with a new default CR', async () => {
  const operator = await stage.install('back');
  const { uid } = (await stage.get(paths.cr('back'))).metadata;
  operator.held.add('default');
  await stage.unlist('back').deliver();
  await stage.until('back', 'Deleting', /Waiting for the deletion of Config/);
  await stage.list('back').deliver();
  await stage.until('back', 'Processing', /is being deleted, and will then be created again/);
  operator.release('default');
  await stage.until('back', 'Ready');
  expect((await stage.get(paths.cr('back'))).metadata.uid).not.toBe(uid);

  await stage.unlist('back').deliver();
  await eventually(async () =>
    expect((await stage.get(paths.configMap('freeze', 'kyma-gitops'))).data).toHaveProperty([
      'widgets.back.example.com',
    ]),
  );
  await stage.list('back').deliver();
  await stage.until('back', 'Ready');
  await eventually(() => stage.create('back', 'Widget', 'thawed'));
});

test('nothing is deleted on the marker alone, on the Kyma CR alone, while paused, or for an orphan', async () => {
  await stage.install('marker');
  await stage.install('entry');
  await stage.unlist('marker').render();
  await stage.sync('marker');
  await stage.until('marker', 'Processing', /Waiting for the engine/);

  stage.labels = { 'operator.kyma-project.io/skip-reconciliation': 'true' };
  await stage.deliver();
  await stage.until('marker', 'Deleting', /Nothing is deleted for now/);
  await stage.settle();
  expect(await stage.intact(...core('marker'))).toEqual([true, true, true]);

  stage.labels = {};
  await stage.unlist('entry').render();
  await stage.sync('state');
  await stage.until('entry', 'Deleting', /Waiting for the engine to apply the removal marker/);
  const { modules, ...rest } = stage.expectation;
  const reverted = JSON.stringify({ ...rest, modules: modules.filter(({ name }) => name !== 'entry') });
  await stage.patch(`${KYMAS}/default`, { metadata: { annotations: { 'kyma-gitops/expect': reverted } } });
  await stage.sync('entry');
  await stage.until('entry', 'Warning', /the Kyma CR does not list it, so it is left alone/);
  await stage.settle();
  expect(await stage.intact(...core('entry'))).toEqual([true, true, true]);
  await stage.apply(['clusters/one/state/kyma.yaml']);
  await expectRemoved('entry');
  await expectRemoved('marker');
});

test('unmanage leaves everything and gives up the rights, also when the cluster skips it; managing again works', async () => {
  const shared = (module) => module.objects.push(configMap('shared'));
  await stage.install('free', shared);
  await stage.install('sharer', shared);
  const { uid } = (await stage.get(paths.cr('free'))).metadata;
  await stage.list('free', { managed: false }).deliver();
  await stage.until('free', 'Unmanaged');
  expect(await stage.controlObjects('free')).toEqual([expect.stringContaining('record-free')]);
  await stage.publish('free', '2.0.0', shared).list('free').deliver();
  await stage.until('free', 'Ready');
  expect(await stage.controlObjects('free')).toHaveLength(4);

  await stage.list('free', { managed: false }).render();
  await stage.unlist('free').unlist('sharer').deliver();
  await expectRemoved('sharer');
  await stage.until('free', undefined);
  expect(await stage.intact(...core('free'), paths.configMap('shared'))).toEqual([true, true, true, true]);
  expect((await stage.get(paths.cr('free'))).metadata.uid).toBe(uid);
  expect((await purge(['free', '--yes'])).stderr).toContain('free is unmanaged');
});

test('a cluster that saw a release, and then only a removal, deletes nothing and says what to do', async () => {
  await stage.install('missed');
  await stage.list('missed', { managed: false }).deliver();
  await stage.until('missed', 'Unmanaged');
  await stage.list('missed').render();
  await stage.unlist('missed').deliver();
  await stage.until('missed', 'Warning', /Enable it in git, let it sync, and then remove it/);
  expect(await stage.intact(...core('missed'))).toEqual([true, true, true]);
});

test("a module that lifecycle-manager's Kyma CR also manages shows as an overlap, and is not removed", async () => {
  await stage.install('both');
  const spec = { channel: 'regular', modules: [{ name: 'both' }] };
  await stage.cluster.apply([
    {
      apiVersion: 'operator.kyma-project.io/v1beta2',
      kind: 'Kyma',
      metadata: { name: 'theirs', namespace: 'kyma-system' },
      spec,
    },
  ]);
  await stage.until('both', 'Warning', /The Kyma CR "theirs" also manages both/);
  await stage.patch(`${KYMAS}/theirs/status`, { status: { modules: [{ name: 'both', state: 'Ready' }] } });
  await stage.patch(`${KYMAS}/theirs`, { spec: { modules: [{ name: 'both', managed: false }] } });
  await stage.unlist('both').deliver();
  await stage.until('both', 'Warning', /also manages.*Nothing is deleted/);
  await stage.settle();
  expect(await stage.intact(...core('both'))).toEqual([true, true, true]);
  expect(await purge(['both', '--yes'])).toMatchObject({ code: 1, stderr: expect.stringContaining('also manages') });
  await stage.patch(`${KYMAS}/theirs/status`, { status: { modules: [{ name: 'both', state: 'Unmanaged' }] } });
  await expectRemoved('both');
});

describe('module purge', () => {
  test('lists, asks, and deletes only the blockers of a module that git has removed', async () => {
    const rules = [{ apiGroups: [''], resources: ['persistentvolumeclaims'], verbs: ['delete'] }];
    const role = {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRole',
      metadata: { name: 'doomed' },
      rules,
    };
    await stage.install('doomed', (module) => module.objects.push(role));
    await stage.delete(`${paths.claims()}/labelled`);
    const objects = [
      await stage.create('doomed', 'Widget', 'mine'),
      await createClaim('data', { labels: { 'kyma-project.io/module': 'doomed' } }),
    ];
    expect(await purge(['doomed', '--yes'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('doomed is enabled'),
    });
    expect((await purge(['dooned'])).stderr).toContain('Did you mean "doomed"?');
    expect([(await purge([])).code, (await purge(['doomed', '--all'])).code]).toEqual([2, 2]);

    await stage.unlist('doomed').deliver();
    await stage.until('doomed', 'Deleting', /blocked by 3/);
    const unanswered = await purge(['doomed']);
    expect(unanswered.stdout).toMatch(
      /doomed +Widget +default +mine\ndoomed +PersistentVolumeClaim +kyma-system +data\n$/,
    );
    expect(unanswered.stderr).toMatch(
      /kyma-system\/unrelated blocks doomed, but may belong to something else[^]*from cluster one/,
    );
    expect([
      unanswered.code,
      (await purge(['doomed'], 'no\n')).code,
      (await purge(['doomed', '--dry-run', '--yes'])).code,
    ]).toEqual([1, 1, 0]);
    expect(await stage.intact(...objects)).toEqual([true, true]);

    expect((await purge(['doomed'], 'yes\n')).code).toBe(0);
    await stage.until('doomed', 'Deleting', /blocked by 1 object: PersistentVolumeClaim kyma-system\/unrelated/);
    await stage.delete(`${paths.claims()}/unrelated`);
    await expectRemoved('doomed');
  });

  test('--all --yes empties every managed module, and no unmanaged one', async () => {
    const kept = await stage.create('free', 'Widget', 'mine');
    const { code, stdout } = await purge(['--all', '--yes']);
    expect([
      code,
      stdout
        .trim()
        .split('\n')
        .slice(1)
        .map((line) => line.split(' ')[0])
        .sort(),
    ]).toEqual([0, ['back', 'ignore', 'remade']]);
    await expectRemoved('ignore');
    await expectRemoved('remade');
    expect(await stage.intact(kept, paths.cr('back'))).toEqual([true, true]);
  });
});

test("only the agent may delete a module's CRD, unless an admin annotates it", async () => {
  await expect(stage.delete(paths.crd('free', 'gadgets'))).rejects.toThrow('This CRD belongs to a Kyma module');
  await stage.patch(paths.crd('free', 'gadgets'), {
    metadata: { annotations: { 'kyma-gitops/allow-delete': 'true' } },
  });
  await stage.delete(paths.crd('free', 'gadgets'));
  await stage.delete(paths.crd('elsewhere', 'widgets'));
});

test('the agent has rights on the named objects of managed modules, and no others', async () => {
  const allowed = async (verb, group, resource, name = '', namespace = 'kyma-system') => {
    const spec = {
      user: 'system:serviceaccount:kyma-gitops:kyma-gitops-agent',
      resourceAttributes: { verb, group, resource, name, namespace },
    };
    return (await stage.cluster.request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec })).status
      .allowed;
  };
  expect([
    await allowed('delete', 'apps', 'deployments', 'back'),
    await allowed('delete', 'back.example.com', 'configs', 'default'),
  ]).toEqual([true, true]);
  for (const request of [
    ['delete', 'apps', 'deployments', 'free'],
    ['delete', 'apps', 'deployments', 'back', 'default'],
    ['patch', 'apps', 'deployments', 'back'],
    ['list', 'apps', 'deployments'],
    ['delete', 'back.example.com', 'configs', 'default', 'default'],
    ['delete', 'back.example.com', 'widgets', 'thawed', 'default'],
    ['delete', 'apiextensions.k8s.io', 'customresourcedefinitions', 'widgets.free.example.com', ''],
    ['delete', '', 'persistentvolumeclaims', 'data'],
    ['delete', '', 'namespaces', 'kyma-system'],
    ['list', '', 'secrets'],
    ['patch', 'operator.kyma-project.io', 'kymas', 'default'],
    ['create', 'rbac.authorization.k8s.io', 'clusterroles', '', ''],
  ]) {
    expect([request, await allowed(...request)]).toEqual([request, false]);
  }
  const roles = await stage.cluster.get('clusterroles,roles', '-A');
  const rules = roles.items.filter(({ metadata }) => metadata.name.startsWith('kyma-gitops')).map((role) => role.rules);
  expect(JSON.stringify(rules)).not.toMatch(/\*|escalate|bind"|impersonate/);
});
