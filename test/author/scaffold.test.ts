import { join } from 'node:path';
import { scaffoldModule } from '../../src/author/scaffold.js';
import { verifyModules } from '../../src/author/verify/verify.js';
import { readYaml } from '../../src/yaml/read.js';
import { writeYaml } from '../../src/yaml/write.js';
import { writeFiles } from '../ocm/support.js';
import { tempDir } from '../support/cleanup.js';
import { cli, configMap, deployment, filesIn } from '../support/fleet.js';
import { corpusPath, describeWith } from '../support/optional.js';
import { run } from '../support/process.js';

const documents = (folder, file) => readYaml({ file, text: filesIn(folder)[file] }).map(({ value }) => value);
const summary = (folder) =>
  documents(folder, 'manifest.yaml').map(({ kind, metadata }) => [kind, metadata.namespace].join(' ').trim());
const passesOffline = async (source) =>
  (await verifyModules({ source, skip: ['install', 'upgrade', 'signatures', 'vulnerabilities'] })).passed;

let chart;
beforeAll(async () => {
  chart = join(tempDir(), 'greeter');
  await run('helm', ['create', chart]);
});

test.each(['greeter', 'kyma', '3scale', 'example.com/team/my-app', 'a'.repeat(63)])('an empty %s', async (name) => {
  const to = tempDir();
  await scaffoldModule(name, { to });
  expect(Object.keys(filesIn(to))).toEqual(['default-cr.yaml', 'manifest.yaml', 'module-config.yaml']);
  expect(await passesOffline(to)).toBe(true);
});

test('a chart, as a folder or packed, gives its objects in kyma-system and no test hook', async () => {
  const [to, packedTo, packed] = [tempDir(), tempDir(), tempDir()];
  await run('helm', ['package', chart, '--destination', packed]);
  expect((await scaffoldModule('greeter', { to, from: chart })).warnings).toEqual([]);
  await scaffoldModule('greeter', { to: packedTo, from: join(packed, 'greeter-0.1.0.tgz') });
  expect(filesIn(packedTo)).toEqual(filesIn(to));
  expect(summary(to)).toEqual([
    'CustomResourceDefinition',
    ...['ServiceAccount', 'Service', 'Deployment'].map((kind) => `${kind} kyma-system`),
  ]);
  expect(documents(to, 'module-config.yaml')[0].manager).toMatchObject({ kind: 'Deployment', name: 'greeter' });
  expect(await passesOffline(to)).toBe(true);
});

test('values and a namespace reach the chart, and the namespace is created', async () => {
  const to = tempDir();
  const values = join(writeFiles({ 'values.yaml': { replicaCount: 3, image: { tag: 'stable' } } }), 'values.yaml');
  const { warnings } = await scaffoldModule('greeter', { to, from: chart, values, namespace: 'greetings' });
  expect(summary(to)).toEqual(expect.arrayContaining(['Namespace', 'Deployment greetings']));
  expect(documents(to, 'manifest.yaml').at(-1).spec.replicas).toBe(3);
  expect(warnings).toEqual([{ code: 'moving-tag', message: expect.stringContaining('nginx:stable') }]);
});

test('an install hook becomes a plain object and a delete hook goes, each with a warning', async () => {
  const hook = (name, events) => ({ ...configMap(name), metadata: { name, annotations: { 'helm.sh/hook': events } } });
  const from = writeFiles({
    'Chart.yaml': { apiVersion: 'v2', name: 'hooked', version: '1.0.0' },
    'templates/all.yaml': [hook('set-up', 'pre-install'), hook('tear-down', 'pre-delete')],
  });
  const to = tempDir();
  const { warnings } = await scaffoldModule('hooked', { to, from });
  expect(warnings.map(({ message }) => message)).toEqual([
    expect.stringMatching(/set-up .* applied with the other objects/),
    expect.stringMatching(/tear-down .* left out/),
  ]);
  expect(summary(to)).toEqual(['CustomResourceDefinition', 'ConfigMap kyma-system']);
  expect(await passesOffline(to)).toBe(true);
});

test("a module that is there is kept, and --update leaves the author's edits", async () => {
  const to = tempDir();
  const from = (image) => join(writeFiles({ 'all.yaml': deployment('greeter', image) }), 'all.yaml');
  await scaffoldModule('greeter', { to, from: from('example.com/greeter:1.0.0') });
  const [crd] = documents(to, 'manifest.yaml');
  const grown = { ...crd, spec: { ...crd.spec, names: { ...crd.spec.names, shortNames: ['gm'] } } };
  const config = `# Mine.\n${filesIn(to)['module-config.yaml']}`;
  writeFiles({ 'module-config.yaml': config, 'manifest.yaml': writeYaml(grown), 'default-cr.yaml': '# Mine.\n' }, to);
  const before = filesIn(to);

  const next = from('example.com/greeter:2.0.0');
  await expect(scaffoldModule('greeter', { to, from: next })).rejects.toThrow('exists');
  await expect(scaffoldModule('other', { to, from: next, update: true })).rejects.toThrow('is not the module other');
  expect(filesIn(to)).toEqual(before);

  await scaffoldModule('greeter', { to, from: next, update: true, version: '0.2.0' });
  expect(filesIn(to)).toMatchObject({
    'module-config.yaml': config.replace('0.1.0', '0.2.0'),
    'default-cr.yaml': '# Mine.\n',
  });
  expect(documents(to, 'manifest.yaml')).toEqual([grown, deployment('greeter', 'example.com/greeter:2.0.0')]);
});

test.each([
  [['Greeter'], 1, 'cannot name a module'],
  [['../greeter'], 1, 'cannot name a module'],
  [['greeter', '--from', 'gone'], 1, 'There is no file gone'],
  [['greeter', '--module-version', '1.0'], 2, 'semantic version'],
  [['greeter', '--update'], 2, '--update needs --from'],
])('%j writes nothing', async (args, code, message) => {
  const cwd = tempDir();
  expect(await cli(['module', 'scaffold', ...args], { cwd })).toMatchObject({
    code,
    stderr: expect.stringContaining(message),
  });
  expect(filesIn(cwd)).toEqual({});
});

describeWith('corpus')("an operator's manifest", () => {
  test('keeps its own CRD for the default CR', async () => {
    const to = tempDir();
    await scaffoldModule('keda', { to, from: corpusPath('modules/keda/1.12.1/manifest.yaml') });
    expect(documents(to, 'default-cr.yaml')).toMatchObject([
      { apiVersion: 'operator.kyma-project.io/v1alpha1', kind: 'Keda' },
    ]);
    expect(summary(to).filter((kind) => kind === 'CustomResourceDefinition')).toHaveLength(1);
    expect(await passesOffline(to)).toBe(true);
  });
});
