import { join } from 'node:path';
import { adopt } from '../../src/migrate/adopt/adopt.js';
import { handBack } from '../../src/migrate/adopt/hand-back.js';
import { readYaml } from '../../src/yaml/read.js';
import { writeYamlStream } from '../../src/yaml/write.js';
import { crd, instance } from '../engines/modules.js';
import { startCluster } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { cli, configMap, TestFleet } from '../support/fleet.js';
import { run } from '../support/process.js';
import { APPLIER, ENGINES, essence, installersOn, managersOf, objectsOf } from './installers.js';
import { kyma } from './objects.js';

let cluster, world, klm;
beforeAll(async () => {
  cluster = await startCluster();
  world = installersOn(cluster);
  klm = world.lifecycleManager;
  await klm.start();
  await listInKyma({});
});

const listInKyma = (modules) => klm.put(kyma('default', modules, { namespace: 'kyma-system' }));
const helm = (...args) => run('helm', [...args, '-n', 'kyma-system'], { env: { KUBECONFIG: cluster.kubeconfig } });

async function fleetWith(name, { objects = objectsOf(name), settings = {}, entry = {}, ...spec } = {}) {
  const fleet = new TestFleet({ kyma: { name: 'gitops', installCRD: false }, ...settings }, { inGit: false });
  fleet.module(name, '1.0.0', { objects, ...spec }).module(name, '2.0.0', { objects: objectsOf(name, 2) });
  fleet.channels(name, { regular: '1.0.0' }).cluster('one', [{ name, ...entry }]);
  expect((await fleet.render()).errors).toEqual([]);
  return fleet;
}

const access = ({ out }) => ({ cluster: 'one', context: 'test', kubeconfig: cluster.kubeconfig, out });
const adoptIn = (fleet, options = {}) => adopt({ ...access(fleet), ...options });
const sync = (fleet, engine = 'flux') => world.apply(fleet.rendered.manifests('one'), ENGINES[engine]);

async function upgrade(fleet, name, engine) {
  await fleet.channels(name, { regular: '2.0.0' }).render();
  await sync(fleet, engine);
}

function chart(name, objects) {
  const folder = new TestFleet({}, { inGit: false }).write('chart/templates/all.yaml', objects);
  return join(folder.write('chart/Chart.yaml', { apiVersion: 'v2', name, version: '1.0.0' }).source, 'chart');
}

const INSTALL = {
  'lifecycle-manager': (name, objects) => klm.install(name, objects).then(() => klm.letGo(objects)),
  helm: (name, objects) => helm('install', name, chart(name, objects)),
  'helm on the client side': (name, objects) => helm('install', name, chart(name, objects), '--server-side=false'),
  'kubectl apply': (_, objects) => cluster.kubectl(['apply', '-f', '-'], writeYamlStream(objects)),
  'kubectl create': (_, objects) => cluster.kubectl(['create', '-f', '-'], writeYamlStream(objects)),
  'kubectl on the server side': (_, objects) => cluster.apply(objects),
};

async function installed(name, objects = objectsOf(name)) {
  await INSTALL['lifecycle-manager'](name, objects);
  return objects;
}

/** Expects these errors, and that no object was written. */
async function refused(fleet, objects, codes, options = {}) {
  const before = await world.getAll(objects);
  const { errors } = await adoptIn(fleet, options);
  expect(errors.map(({ code }) => code)).toEqual(codes);
  expect(await world.getAll(objects)).toEqual(before);
  return errors.map(({ message }) => message).join('\n');
}

describe.each(Object.keys(ENGINES))('under %s', (engine) => {
  test.each(Object.keys(INSTALL))(
    'a module from %s stays as it is, and an upgrade then drops what it should',
    async (installer) => {
      const name = `${engine}-${installer.replaceAll(' ', '-')}`;
      const objects = objectsOf(name);
      await INSTALL[installer](name, objects);
      await cluster.kubectl(['rollout', 'restart', 'deployment', name, '-n', 'kyma-system']);
      const fleet = await fleetWith(name, { settings: { engine } });
      const before = await world.getAll(objects);

      await refused(fleet, objects, [], { dryRun: true });
      expect(await adoptIn(fleet)).toMatchObject({ errors: [], warnings: [], modules: [{ objects: 3 }] });
      const after = await world.getAll(objects);
      expect(after.map(essence)).toEqual(before.map(essence));
      expect(after.map(managersOf).map((names) => names.sort())).toEqual([
        [ENGINES[engine]],
        [ENGINES[engine]],
        [ENGINES[engine], 'kubectl-rollout'].sort(),
      ]);
      expect(JSON.stringify(after)).not.toMatch(/disclaimer|owned-by|part-of|helm\.sh|Helm|last-applied/);

      await sync(fleet, engine);
      expect((await adoptIn(fleet)).modules).toMatchObject([{ objects: 0, from: [] }]);
      expect((await world.getAll(objects)).map(({ metadata }) => metadata.generation)).toEqual(
        after.map(({ metadata }) => metadata.generation),
      );

      await upgrade(fleet, name, engine);
      const upgraded = JSON.stringify(await world.getAll(objects));
      expect(upgraded).not.toMatch(/legacy/i);
      expect(upgraded).toContain('restartedAt');
    },
  );
});

test('without adoption, an upgrade leaves the dropped fields behind', async () => {
  const objects = await installed('control');
  await upgrade(await fleetWith('control'), 'control', 'flux');
  expect(JSON.stringify((await world.getAll(objects)).map(essence))).toContain('LEGACY');
});

test('finishes where the engine, or an interrupted run, has applied some objects already', async () => {
  const objects = await installed('resumed');
  const fleet = await fleetWith('resumed');
  const [first] = fleet.rendered.manifests('one');
  const tracking = { 'kustomize.toolkit.fluxcd.io/name': 'one-resumed' };
  await world.apply(
    [{ ...first, metadata: { ...first.metadata, labels: { ...first.metadata.labels, ...tracking } } }],
    ENGINES.flux,
  );
  expect((await adoptIn(fleet)).errors).toEqual([]);
  expect((await world.getAll(objects)).flatMap(managersOf)).toEqual(objects.map(() => ENGINES.flux));
  expect((await world.get(first)).metadata.labels).toMatchObject(tracking);
});

test('can be repeated after a write fails half way', async () => {
  const objects = objectsOf('halfway');
  await INSTALL.helm('halfway', objects);
  const fleet = await fleetWith('halfway');
  const group = 'admissionregistration.k8s.io/v1';
  const rule = { operations: ['UPDATE'], apiGroups: [''], apiVersions: ['v1'], resources: ['services'] };
  const policy = {
    matchConstraints: { resourceRules: [rule] },
    validations: [{ expression: "request.dryRun || object.metadata.name != 'halfway'" }],
  };
  const binding = { policyName: 'outage', validationActions: ['Deny'] };
  await world.apply(
    [
      { apiVersion: group, kind: 'ValidatingAdmissionPolicy', metadata: { name: 'outage' }, spec: policy },
      { apiVersion: group, kind: 'ValidatingAdmissionPolicyBinding', metadata: { name: 'outage' }, spec: binding },
    ],
    'test',
  );
  await eventually(() => expect(world.patch(objects[1], {})).rejects.toThrow('outage'));
  await expect(adoptIn(fleet)).rejects.toThrow('outage');
  expect((await world.getAll(objects)).map(managersOf)).toEqual([[ENGINES.flux], ['helm'], ['helm']]);

  await cluster.kubectl(['delete', 'validatingadmissionpolicybinding', 'outage']);
  await eventually(() => world.patch(objects[1], {}));
  expect(await adoptIn(fleet)).toMatchObject({ errors: [], modules: [{ objects: 2 }] });
  expect((await world.getAll(objects)).flatMap(managersOf)).toEqual(objects.map(() => ENGINES.flux));
});

describe('stops, and writes nothing', () => {
  test('where lifecycle-manager has rewritten an image, until a mirror does the same', async () => {
    const objects = objectsOf('mirrored');
    objects[2].spec.template.spec.containers[0].image = 'mirror.example.com/mirrored:1.0.0';
    await installed('mirrored', objects);
    const message = await refused(await fleetWith('mirrored'), objects, ['pods-restart'], { acceptChanges: true });
    expect(message).toContain(
      'containers[manager].image would be registry.example.com/mirrored:1.0.0, not mirror.example.com/mirrored:1.0.0',
    );
    const settings = { mirrors: [{ from: 'registry.example.com', to: 'mirror.example.com' }] };
    expect((await adoptIn(await fleetWith('mirrored', { settings }))).errors).toEqual([]);
  });

  test.each(['lifecycle-manager', 'kubectl apply'])(
    'where only %s has a field of the pod template',
    async (installer) => {
      const name = `pull-${installer.slice(0, 4)}`;
      const objects = objectsOf(name);
      objects[2].spec.template.spec.imagePullSecrets = [{ name: 'registry' }];
      objects[2].spec.template.spec.containers[0].imagePullPolicy = 'Always';
      await INSTALL[installer](name, objects);
      const fleet = await fleetWith(name);
      expect(await refused(fleet, objects, ['pods-restart'])).toMatch(
        /imagePullPolicy would be changed\n.*imagePullSecrets\[registry\] would be removed/,
      );
      expect(await adoptIn(fleet, { acceptRestart: true })).toMatchObject({
        errors: [],
        warnings: [{ code: 'pods-restart' }],
      });
      expect((await world.get(objects[2])).spec.template.spec.imagePullSecrets).toBeUndefined();
    },
  );

  test('where a Secret would lose its data, which it does not show', async () => {
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'injected', namespace: 'kyma-system' } };
    const objects = await installed('injected', [{ ...secret, data: { key: btoa('hunter2') } }]);
    const message = await refused(await fleetWith('injected', { objects: [secret] }), objects, ['objects-change'], {
      acceptRestart: true,
    });
    expect(message).toContain('Secret kyma-system/injected: data would be removed');
    expect(message).not.toMatch(/hunter2|aHVudGVy/);
  });

  test('where an object is missing, or all are', async () => {
    const fleet = await fleetWith('partial');
    await refused(fleet, objectsOf('partial'), ['not-installed'], { acceptChanges: true });
    await installed('partial', objectsOf('partial').slice(1));
    expect(await refused(fleet, objectsOf('partial'), ['objects-change'])).toContain(
      'ConfigMap kyma-system/partial: it is missing',
    );
    expect((await adoptIn(fleet, { acceptChanges: true })).errors).toEqual([]);
  });

  test('where the API server refuses an object', async () => {
    const objects = objectsOf('selector');
    objects[2].spec.selector.matchLabels.old = objects[2].spec.template.metadata.labels.old = 'yes';
    await installed('selector', objects);
    expect(await refused(await fleetWith('selector'), objects, ['cluster-refused'])).toContain('immutable');
  });

  test("while lifecycle-manager's Kyma lists the module, or it still applies it", async () => {
    const objects = objectsOf('listed');
    const fleet = await fleetWith('listed');
    await klm.install('listed', objects);
    await listInKyma({ listed: '1.0.0' });
    expect(await refused(fleet, objects, ['overlap'])).toContain('also manages listed');
    await listInKyma({ listed: { managed: false, state: 'Ready' } });
    await refused(fleet, objects, ['overlap']);
    await listInKyma({});
    expect(await refused(fleet, objects, ['overlap'])).toContain('is mandatory');
    await klm.letGo(objects);
    expect((await adoptIn(fleet)).errors).toEqual([]);
  });

  test("where our Kyma CR would replace lifecycle-manager's", async () => {
    await refused(await fleetWith('same-name', { settings: { kyma: {} } }), await installed('same-name'), [
      'shared-kyma',
    ]);
  });

  test('in another cluster than the one that is named', async () => {
    const fleet = await fleetWith('astray');
    await installed('astray');
    await klm.put(kyma('gitops', {}, { namespace: 'kyma-system', annotations: { 'kyma-gitops/cluster': 'two' } }));
    await expect(adoptIn(fleet)).rejects.toThrow('leads to cluster two, not one');
    await cluster.kubectl(['delete', 'kyma', 'gitops', '-n', 'kyma-system']);
  });

  test('without a named context, or for a module that git does not manage', async () => {
    const fleet = await fleetWith('unasked', { entry: { managed: false } });
    const command = (...args) =>
      cli(['adopt', 'one', '--out', fleet.out, ...args], { env: { KUBECONFIG: cluster.kubeconfig } });
    expect(await command()).toMatchObject({ code: 2, stderr: expect.stringContaining('--context') });
    expect(await command('unasked', '--context', 'test')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('module enable unasked'),
    });
    expect(await command('unaskd', '--context', 'test')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Did you mean "unasked"'),
    });
    await expect(adoptIn(await fleetWith('unasked'), { context: '' })).rejects.toThrow('never assumed');
  });

  test("where the agent would create a second module CR beside the admin's", async () => {
    const objects = await installed('renamed', [crd('renamed')]);
    await world.apply([instance('renamed', 'mine')], 'admin');
    const data = instance('renamed', 'default');
    expect(await refused(await fleetWith('renamed', { objects, data }), objects, ['second-module-cr'])).toContain(
      'Renamed kyma-system/mine',
    );
    expect(
      (await adoptIn(await fleetWith('renamed', { objects, data, entry: { customResourcePolicy: 'Ignore' } }))).errors,
    ).toEqual([]);
  });
});

test("a Namespace keeps the labels that only the installer gave it, and an admin's", async () => {
  const namespace = (labels) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'spacious', labels } });
  const security = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await installed('spacious', [namespace({ shipped: 'yes', ...security }), ...objectsOf('spacious')]);
  await cluster.kubectl(['label', 'namespace', 'spacious', 'team=a']);
  const fleet = await fleetWith('spacious', { objects: [namespace({ shipped: 'yes' }), ...objectsOf('spacious')] });
  expect((await adoptIn(fleet)).errors).toEqual([]);
  await sync(fleet);
  const live = await world.get(namespace());
  expect(live.metadata.labels).toEqual({
    'kubernetes.io/metadata.name': 'spacious',
    shipped: 'yes',
    team: 'a',
    ...security,
  });
  expect(managersOf(live)).not.toContain(APPLIER);
});

test('releases any other field manager that is named', async () => {
  const objects = objectsOf('custom');
  await world.apply(objects, 'terraform');
  const fleet = await fleetWith('custom');
  expect((await adoptIn(fleet)).warnings).toMatchObject([
    { code: 'shared-fields', message: expect.stringContaining('terraform') },
  ]);
  expect(await adoptIn(fleet, { managers: ['terraform'] })).toMatchObject({
    warnings: [],
    modules: [{ from: ['terraform'] }],
  });
  expect((await world.getAll(objects)).flatMap(managersOf)).not.toContain('terraform');
});

test("a release is adopted by a module that links to the same chart, such as Helm's own sample", async () => {
  const fleet = await fleetWith('sample');
  const folder = join(fleet.source, 'modules/sample/chart');
  await helm('create', folder);
  await helm('install', 'sample', folder);
  fleet.module('sample', '1.0.0', { resources: [{ name: 'rawManifest', link: 'chart' }] });
  expect((await fleet.render()).errors).toEqual([]);
  const objects = fleet.rendered.manifests('one');
  const before = await world.getAll(objects);
  expect(await adoptIn(fleet)).toMatchObject({ errors: [], warnings: [], modules: [{ objects: 3 }] });
  expect((await world.getAll(objects)).map(essence)).toEqual(before.map(essence));
});

test('an object that the same engine applied for somebody else does not pass for adopted', async () => {
  const objects = objectsOf('foreign', 2);
  await world.apply(objects, ENGINES.flux);
  await refused(await fleetWith('foreign'), objects, ['pods-restart', 'objects-change']);
});

test('Helm can no longer uninstall an adopted module, and can again once it is handed back', async () => {
  const objects = objectsOf('charted');
  const withExtra = chart('charted', [...objects, configMap('charted-extra')]);
  await helm('install', 'charted', withExtra);
  await helm('upgrade', 'charted', withExtra);
  const fleet = await fleetWith('charted');
  expect(await refused(fleet, objects, ['objects-change'])).toContain('charted-extra: only the Helm release');
  expect(await helm('list', '--short')).toContain('charted');
  const { modules } = await adoptIn(fleet, { acceptChanges: true });
  expect(modules[0].from).toEqual(['helm', 'Helm release kyma-system/charted']);
  await expect(helm('uninstall', 'charted')).rejects.toThrow('not found');
  expect(await world.getAll(objects)).not.toContain(undefined);

  expect(await handBack({ ...access(fleet), module: 'charted', to: 'helm' })).toEqual({
    objects: 3,
    release: 'Helm release kyma-system/charted',
  });
  await helm('upgrade', 'charted', chart('charted', objectsOf('charted', 2)));
  expect(JSON.stringify(await world.getAll(objects))).not.toMatch(/legacy|kyma-gitops\/digest|kustomize/i);
  await helm('uninstall', 'charted');
  expect(await world.getAll(objects)).toEqual([undefined, undefined, undefined]);
});

test('a module is handed back once the engine has let go, apart from objects that another module has', async () => {
  const shared = configMap('shared');
  const objects = await installed('returned', [...objectsOf('returned'), shared]);
  const fleet = await fleetWith('returned', { objects });
  await fleet
    .module('staying', '1.0.0', { objects: [shared] })
    .cluster('one', ['returned', 'staying'])
    .render();
  expect((await adoptIn(fleet)).errors).toEqual([]);
  const applyFiles = (pattern) => {
    const files = Object.entries(fleet.files()).filter(([file]) => pattern.test(file));
    return world.apply(
      files.flatMap(([file, text]) => readYaml({ file, text }).map(({ value }) => value)),
      ENGINES.flux,
    );
  };
  await cluster.kubectl(['create', 'namespace', 'kyma-gitops']);
  await applyFiles(/control\.yaml$/);
  const giveBack = (options) => handBack({ ...access(fleet), module: 'returned', to: 'lifecycle-manager', ...options });
  await fleet.cluster('one', [{ name: 'returned', managed: false }, 'staying']).render();
  await expect(giveBack()).rejects.toThrow('still manages');

  await applyFiles(/_release\/intent\.yaml$/);
  const before = await world.getAll(objects);
  expect(await giveBack({ dryRun: true })).toEqual({ objects: 3 });
  expect(await world.getAll(objects)).toEqual(before);
  expect([await giveBack(), await giveBack()]).toEqual([{ objects: 3 }, { objects: 0 }]);
  expect((await world.getAll(objects)).map(essence)).toEqual(before.map(essence));
  expect(managersOf(await world.get(shared))).toEqual([ENGINES.flux]);

  await klm.install('returned', objectsOf('returned', 2));
  expect(JSON.stringify(await world.getAll(objectsOf('returned')))).not.toMatch(
    /legacy|kyma-gitops\/digest|kustomize/i,
  );
});
