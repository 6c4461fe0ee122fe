import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readYaml } from '../../src/yaml/read.js';
import { deployment, filesIn, TestFleet } from '../support/fleet.js';
import { startRegistry } from '../support/registry.js';
import {
  chartFiles,
  configData,
  imageDigest,
  imageOf,
  kustomizeFiles,
  messagesOf,
  ours,
  pushImage,
  refusal,
  workloadOf,
  writeFiles,
} from './support.js';

const BROKER = { name: 'kyma-project.io/kcp/broker', version: '1.0.0', manifest: 'chart' };

describe('ocm build', () => {
  test.each([
    [{ name: 'example.com/broker' }, 'Name a module kyma-project.io/module/NAME'],
    [{ manifest: 'plain.yaml' }, 'a folder with a kustomization.yaml or a Chart.yaml'],
    [{ manifest: 'absent' }, 'There is no absent'],
    [{ manifest: undefined }, 'needs the field "manifest"'],
    [{ defaultCR: 'plain.yaml' }, 'has no default CR'],
    [{ images: { broker: 'Not An Image' } }, 'is not an image reference'],
    [{ localization: 'plain.yaml' }, 'kind cannot be "Deployment"'],
    [{ localization: 'rules.yaml', images: { broker: 'a.io/b:1' } }, 'no image "brocker" in a registry. Did you mean'],
  ])('refuses %j', async (fields, reason) => {
    const cwd = writeFiles({
      ...chartFiles('chart', 'a.io/broker', '1'),
      'plain.yaml': deployment('a', 'a.io/a:1'),
      'rules.yaml': configData({
        localization: [{ resource: { name: 'brocker' }, file: 'values.yaml', tag: 'image.tag' }],
      }),
      'component.yaml': { ...BROKER, ...fields },
    });
    const stderr = await refusal(['ocm', 'build'], { cwd });
    expect(stderr).toMatch(/^\w+\.yaml:\d+:\d+: error/);
    expect(stderr).toContain(reason);
  });

  test('gives equal bytes, packs no stray file, and replaces no version unasked', async () => {
    const files = {
      ...chartFiles('chart', 'a.io/broker', '1'),
      ...kustomizeFiles('config/base', 'watcher', 'a.io/watcher:1'),
      'config/default/kustomization.yaml': { resources: ['../base'] },
      ...{ 'chart/.helmignore': 'local.yaml', 'chart/local.yaml': 'stray', 'config/default/stray.env': 'stray' },
      'component.yaml': [BROKER, { ...BROKER, name: 'kyma-project.io/kcp/watcher', manifest: 'config/default' }],
    };
    const [first, second] = [writeFiles(files), writeFiles(files)];
    for (const cwd of [first, second, first]) await ours(['ocm', 'build', '--to', 'all.tar'], { cwd });
    const archive = readFileSync(join(first, 'all.tar'));
    expect(archive.equals(readFileSync(join(second, 'all.tar')))).toBe(true);
    expect(['a.io/watcher:1', 'stray'].map((text) => archive.includes(text))).toEqual([true, false]);

    writeFiles(chartFiles('chart', 'a.io/broker', '2'), first);
    expect(await refusal(['ocm', 'build', '--to', 'all.tar'], { cwd: first })).toContain('already has another');
    expect(await refusal(['ocm', 'build', '--to', 'config'], { cwd: first })).toContain('is not a CTF archive');
    expect(archive.equals(readFileSync(join(first, 'all.tar')))).toBe(true);
    await ours(['ocm', 'build', '--to', 'all.tar', '--overwrite'], { cwd: first });
  });
});

describe('landscapes', () => {
  let host, digest, project;
  beforeAll(async () => {
    ({ host } = await startRegistry());
    digest = await pushImage(`${host}/images/broker:1`);
    await pushImage(`${host}/images/watcher:1`);
    const rule = {
      resource: { name: 'server' },
      file: 'values.yaml',
      fullyQualifiedRepository: 'image.repository',
      tag: 'image.tag',
    };
    const broker = { ...BROKER, localization: 'rules.yaml', images: { server: `${host}/images/broker:1` } };
    project = writeFiles({
      ...chartFiles('chart', 'placeholder', 'none'),
      ...kustomizeFiles('watcher', 'watcher', `${host}/images/watcher:1`),
      'rules.yaml': configData({ localization: [rule] }),
      'module.yaml': deployment('broker-module', `${host}/images/broker:1`),
      'cr.yaml': { apiVersion: 'example.com/v1', kind: 'Broker', metadata: { name: 'default' } },
      'component.yaml': [
        broker,
        { ...broker, version: '1.1.0' },
        { ...BROKER, name: 'kyma-project.io/kcp/watcher', manifest: 'watcher' },
        { ...BROKER, name: 'kyma-project.io/module/broker', manifest: 'module.yaml', defaultCR: 'cr.yaml' },
      ],
    });
    await ours(['ocm', 'build'], { cwd: project });
    await ours(['ocm', 'push', 'components.ctf', '--to', `${host}/dev`], { cwd: project });
    await ours(['ocm', 'mirror', `${host}/dev//${BROKER.name}:1.0.0`, '--to', `${host}/prod`]);
  });

  const landscape = (name, components, more = {}) => ({ name, registry: `${host}/${name}`, components, ...more });
  const broker = (version, more = {}) => ({ name: 'broker', version, ...more });
  const WATCHER = { name: 'watcher', version: '1.0.0' };

  test.each(['flux', 'argo'])('each has its own versions, values and registry under %s', async (engine) => {
    const fleet = new TestFleet({
      engine,
      ocmRepository: `${host}/dev`,
      landscapes: [
        landscape('dev', [broker('1.1.0'), { ...WATCHER, namespace: 'watchers' }]),
        landscape('prod', [broker('1.0.0', { values: { replicas: 3 } })], { pullSecret: 'login' }),
      ],
    });
    fleet
      .module('broker', '1.0.0', { resources: [] })
      .module('warden', '1.0.0', { mandatory: true })
      .cluster('runtime', ['broker']);
    await ours(['vendor', fleet.source]);
    await fleet.deliver();

    expect(fleet.rendered.modules().map(({ cluster, module, version }) => `${cluster} ${module} ${version}`)).toEqual([
      ...['dev broker 1.1.0', 'dev watcher 1.0.0', 'prod broker 1.0.0', 'runtime broker 1.0.0', 'runtime warden 1.0.0'],
    ]);
    expect(imageOf(fleet, 'dev', 'broker')).toBe(`${host}/images/broker:1`);
    expect(imageOf(fleet, 'prod')).toBe(`${host}/prod/images/broker:1`);
    expect(await imageDigest(imageOf(fleet, 'prod'))).toBe(digest);
    expect(workloadOf(fleet, 'prod')).toMatchObject({
      metadata: { namespace: 'kcp-system' },
      spec: { replicas: 3, template: { spec: { imagePullSecrets: [{ name: 'login' }] } } },
    });
    expect(fleet.rendered.manifests('dev', 'watcher').map(({ metadata }) => metadata.name)).toEqual([
      'watchers',
      'watcher',
    ]);
    expect(workloadOf(fleet, 'runtime', 'broker').metadata.name).toBe('broker-module');
    const namesIn = (cluster, component) =>
      fleet.rendered.resources(cluster).flatMap((resource) => (resource.component === component ? resource.name : []));
    expect(namesIn('prod', BROKER.name)).toEqual(['raw-manifest', 'server']);
    expect(namesIn('runtime', 'kyma-project.io/module/broker')).toEqual(['raw-manifest', 'default-cr', 'broker']);
  });

  test('plan and explain cover them, and nothing leaves one without approval', async () => {
    const fleet = new TestFleet();
    const change = async (components, settings = {}) => {
      fleet.settings({ landscapes: [landscape('dev', components)], ...settings });
      await ours(['vendor', fleet.source]);
      return fleet.commit();
    };
    const ask = (...args) => ours([...args, '--out', fleet.out], { cwd: fleet.source });
    await (await change([broker('1.0.0'), WATCHER])).deliver();
    await change([broker('1.1.0')]);
    expect(await ask('plan')).toMatch(/broker.*1\.0\.0.*1\.1\.0/);
    expect(await ask('explain', 'dev', 'broker')).toMatch(/kyma-gitops.yaml:\d+/);
    await fleet.deliver();
    expect(fleet.entry('dev', 'watcher')).toMatchObject({ intent: 'install', hold: 'removal' });

    await fleet.settings({}).deliver();
    expect(fleet.rendered.modules('dev').map(({ intent }) => intent)).toEqual(['install', 'install']);
    await (await change([broker('1.1.0', { managed: false })], { removals: [{ module: 'watcher' }] })).deliver();
    expect(fleet.rendered.modules('dev').map(({ intent }) => intent)).toEqual(['release', 'remove']);
  });

  test('a mistake stops only its own landscape', async () => {
    const fleet = new TestFleet({
      landscapes: [
        landscape('dev', [WATCHER], { registry: join(project, 'components.ctf') }),
        landscape('prod', [broker('1.0.1')]),
        landscape('stage', [WATCHER, WATCHER]),
      ],
    });
    expect(await refusal(['vendor', fleet.source])).toMatch(/kyma-gitops.yaml:\d+:\d+: .*Did you mean "1.0.0"/);
    const result = await fleet.render();
    expect(result.rendered).toEqual(['dev']);
    expect(messagesOf(result)).toMatch(/is not vendored[^]*already listed|already listed[^]*is not vendored/);
  });

  test("a template's inline descriptor finds its blobs in its last registry", async () => {
    const first = new TestFleet({ ocmRepository: `${host}/dev` }).module('broker', '1.0.0', { resources: [] });
    await ours(['vendor', first.source]);
    const text = Object.values(filesIn(join(first.source, 'vendor/blobs'))).find((blob) =>
      blob.includes('schemaVersion'),
    );
    const descriptor = readYaml({ file: 'descriptor', text })[0].value;
    const fleet = new TestFleet().module('broker', '1.0.0', { resources: [], descriptor }).cluster('one', ['broker']);
    await ours(['vendor', fleet.source]);
    await fleet.deliver();
    expect(workloadOf(fleet, 'one').metadata.name).toBe('broker-module');
  });
});
