import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatProblem } from '../../src/problem/problem.js';
import { configMap, TestFleet } from '../support/fleet.js';

const KYMA = `apiVersion: operator.kyma-project.io/v1beta2
kind: Kyma
metadata:
  name: one
spec:
  channel: regular
  modules:
    - name: keda
`;
const AS_DATA = {
  apiVersion: 'operator.kyma-project.io/v1beta2',
  kind: 'Kyma',
  metadata: { name: 'one' },
  spec: { channel: 'regular', modules: [{ name: 'keda' }] },
};

const fleet = () => new TestFleet({}, { inGit: false }).module('keda', '1.0.0');
const errorsOf = async (source) => (await source.render()).errors.map(formatProblem);

describe('a spec as people save it', () => {
  let clean;
  beforeAll(async () => {
    const source = fleet().write('one.yaml', KYMA);
    await source.render();
    clean = source.files();
  });

  test.each([
    ['CRLF', 'one.yaml', KYMA.replaceAll('\n', '\r\n')],
    ['a byte order mark', 'one.yml', `\ufeff${KYMA}`],
    ['empty documents', 'one.yaml', `---\n# nothing\n---\n${KYMA}---\n`],
    ['JSON with tabs', 'one.json', JSON.stringify(AS_DATA, null, '\t')],
    ['a List', 'all.yaml', { apiVersion: 'v1', kind: 'List', items: [configMap('other'), AS_DATA] }],
    [
      'a typed list',
      'all.yaml',
      { ...AS_DATA, kind: 'KymaList', items: [{ metadata: AS_DATA.metadata, spec: AS_DATA.spec }] },
    ],
    [
      'a dump',
      'one.yaml',
      { ...AS_DATA, metadata: { name: 'one', uid: 'a', resourceVersion: '1' }, status: { state: 'Ready' } },
    ],
    [
      'an old version with retired fields',
      'one.yaml',
      `${KYMA.replace('v1beta2', 'v1alpha1')}  sync: {enabled: true}\n`,
    ],
    ['the name default, in a file', 'deep/one.YAML', KYMA.replace('name: one', 'name: default')],
    ['the name default, in a folder', 'one/kyma.yaml', KYMA.replace('name: one', 'name: default')],
    ['anchors', 'one.yaml', KYMA.replace('- name: keda', '- <<: &entry {name: keda}\n      managed: on')],
    ['Create', 'one.yaml', `${KYMA}      customResourcePolicy: Create\n`],
    ['two equal copies', 'one.yaml', `${KYMA}---\n${KYMA}`],
  ])('%s renders as the clean one does', async (_, path, content) => {
    const source = fleet().write(path, content);
    expect(await errorsOf(source)).toEqual([]);
    expect(source.files()).toEqual(clean);
  });
});

test.each([
  ['a misspelt field', `${KYMA}      manged: false\n`, /^one.yaml:9:7: .*no field "manged". Did you mean "managed"\?/],
  ['a field in the wrong case', KYMA.replace('modules', 'Modules'), /^one.yaml:7:3: .*Did you mean "modules"/],
  ['a misspelt required field', KYMA.replace('- name', '- nmae'), /^one.yaml:8:7: .*Did you mean "name"/],
  ['a duplicate module', `${KYMA}    - name: keda\n`, /^one.yaml:9:7: The module "keda" is already listed on line 8/],
  ['a duplicate key', `${KYMA}  modules: []\n`, /^one.yaml:9:3: The key "modules" is given twice/],
  ['a quoted boolean', `${KYMA}      managed: "false"\n`, /^one.yaml:9:7: .*without quotes/],
  ['a version that is a number', `${KYMA}      version: 1.10\n`, /^one.yaml:9:7: .*reads it as 1.1. Put it in quotes/],
  ['a policy in the wrong case', `${KYMA}      customResourcePolicy: ignore\n`, /Did you mean "Ignore"/],
  ['an unknown module', KYMA.replace('keda', 'kdea'), /^one.yaml:8:7: .*Did you mean "keda"/],
  [
    'a conflicting copy',
    `${KYMA}---\n${KYMA.replace('regular', 'fast')}`,
    /^one.yaml:10:1: .*also defined, differently, at one.yaml:1:1/,
  ],
  ['a misspelt kind', KYMA.replace('Kyma', 'Kmya'), /^one.yaml:2:1: This looks like a Kyma/],
  ['a misspelt group', KYMA.replace('operator.', 'operators.'), /^one.yaml:1:1: This looks like a Kyma/],
  ['an unknown version', KYMA.replace('v1beta2', 'v1'), /^one.yaml:1:1: This looks like a Kyma/],
  ['a stray ---', `${KYMA}---\n      managed: false\n`, /^one.yaml:10:7: .*Remove the --- above it/],
  ['a password that looks like an alias', 'a: *hunter2', /^(?!.*hunter2)one.yaml:1:4: /],
  ['a password that looks like a block', 'a: |hunter2', /^(?!.*hunter2)one.yaml:1:\d: /],
  ['a bare list', JSON.stringify([AS_DATA]), /items of a List/],
  ['tabs', KYMA.replace('  channel', '\tchannel'), /^one.yaml:6:1: .*Indent with spaces/],
  ['UTF-16', Buffer.from(`\ufeff${KYMA}`, 'utf16le'), /^one.yaml:1:1: .*Save it as UTF-8/],
  [
    'a name that leaves the output',
    KYMA.replace('name: one', 'name: ../../x'),
    /^one.yaml:4:3: .*cannot name a cluster/,
  ],
  ['a name in capitals', KYMA.replace('name: one', 'name: One'), /cannot name a cluster/],
])('%s is one error with its position', async (_, content, expected) => {
  expect(await errorsOf(fleet().write('one.yaml', content))).toEqual([expect.stringMatching(expected)]);
});

test('other files are left alone', async () => {
  const source = fleet()
    .write('one.yaml', KYMA)
    .write('keda-cr.yaml', {
      apiVersion: 'operator.kyma-project.io/v1alpha1',
      kind: 'Keda',
      metadata: { name: 'default' },
    })
    .write('values.yaml', 'a: 1\na: 2\n')
    .write('chart/Chart.yaml', 'name: x')
    .write('chart/templates/a.yaml', '{{- if .Values.a }}\n')
    .write('.hidden/two.yaml', KYMA.replace('one', 'two'))
    .write('scratch/broken.yaml', '[')
    .module('shipper', '1.0.0', { objects: KYMA.replace('one', 'three') })
    .settings({ ignore: ['scratch/'] });
  expect(await source.render()).toMatchObject({ errors: [], rendered: ['one'] });
});

test('output inside the source is not read as source', async () => {
  const source = fleet().write('one.yaml', KYMA);
  await source.render({ out: join(source.source, 'out') });
  expect(await source.render()).toMatchObject({ errors: [], rendered: ['one'] });
});

test.each([
  ['..', '../../../secret.yaml'],
  ['an absolute path', '/etc/hostname'],
  ['a symbolic link', 'link.yaml'],
])('a link cannot leave the source by %s, in the work tree or in a commit', async (_, link) => {
  const source = new TestFleet()
    .module('keda', '1.0.0', { resources: [{ name: 'rawManifest', link }] })
    .write('one.yaml', KYMA);
  writeFileSync(join(source.root, 'secret.yaml'), JSON.stringify(configMap('secret')));
  if (link === 'link.yaml') symlinkSync('../../../secret.yaml', join(source.source, 'modules/keda/link.yaml'));
  for (const ref of [undefined, 'HEAD']) {
    expect((await source.commit().render({ ref })).errors).toMatchObject([{ code: 'outside-source' }]);
  }
});

test('a revision renders as its work tree did, links included', async () => {
  const source = new TestFleet().module('keda', '1.0.0').write('.specs/one.yaml', KYMA);
  symlinkSync('.specs/one.yaml', join(source.source, 'one.yaml'));
  await source.deliver();
  source.git('tag', 'v1');
  source.module('keda', '2.0.0').commit().write('broken.yaml', '[');
  expect(await source.render({ ref: 'v1' })).toMatchObject({ errors: [], rendered: ['one'], written: [] });
  await expect(source.render({ ref: '--output=x' })).rejects.toThrow('has no git revision');
});

test.each([
  [{ engin: 'flux' }, /kyma-gitops.yaml:3:1: .*Did you mean "engine"/],
  [{ output: { url: 'https://git.example.com/a.git', path: '../x' } }, /a folder inside the repository/],
])('faulty settings %j stop the run', async (settings, expected) => {
  await expect(fleet().settings(settings).render()).rejects.toThrow(expected);
});

test.each(['bot:hunter2', 'hunter2', 'bot:a/hunter2', `bot:${'hunter2'.repeat(30)}`])(
  'a URL with credentials is refused, and not repeated: %#',
  async (user) => {
    const source = fleet().settings({ output: { url: `https://${user}@git.example.com/a.git` } });
    await expect(source.render()).rejects.toThrow(/^(?!.*hunter2).*without credentials/);
  },
);
