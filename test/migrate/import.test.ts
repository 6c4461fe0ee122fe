import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { importFleet } from '../../src/migrate/import/import.js';
import { readSource } from '../../src/model/source.js';
import { folderTree } from '../../src/source/folder-tree.js';
import { corpusFiles } from '../support/corpus.js';
import { cli, deployment, filesIn, TestFleet } from '../support/fleet.js';
import { corpusPath, describeWith } from '../support/optional.js';
import { kyma, list, manifest, OP, releaseMeta, template } from './objects.js';

const VERSIONS = ['1.0.0', '1.1.0', '1.2.0'];
const KEDA = [...VERSIONS.map((version) => template('keda', version)), releaseMeta('keda', { regular: '1.1.0' })];
const asKubectl = (value) =>
  stringify(value, { indentSeq: false, sortMapEntries: true, aliasDuplicateObjects: false, version: '1.1' });

const emptyFleet = () => new TestFleet({}, { inGit: false }).remove('kyma-gitops.yaml');

function dumpFile(fleet, content, name = 'dump.json') {
  const file = join(fleet.root, name);
  writeFileSync(file, Array.isArray(content) ? JSON.stringify(list(content)) : content);
  return file;
}

/** Imports, and puts a manifest behind each template's link. */
async function imported(objects, options = {}, fleet = emptyFleet()) {
  const result = await importFleet({ to: fleet.source, dumps: [dumpFile(fleet, objects)], ...options });
  for (const { kind, spec } of objects) {
    if (kind !== 'ModuleTemplate') continue;
    const { moduleName, version } = spec;
    fleet.write(`modules/${moduleName}/${version}.yaml`, deployment(moduleName, `registry.example.com/m:${version}`));
  }
  const codes = result.warnings.map(({ code }) => code).filter((code) => code !== 'relative-link');
  return { fleet, ...result, codes };
}

async function rendered(fleet) {
  expect((await fleet.render()).errors).toEqual([]);
  const modules = fleet.rendered.modules();
  return modules.map(
    ({ cluster, module, version, intent }) => `${cluster} ${module} ${intent === 'install' ? version : intent}`,
  );
}

const edit = (fleet, path, pattern, text = '') => fleet.write(path, fleet.read(path).replace(pattern, text));
const unpin = (fleet, cluster) => edit(fleet, `clusters/${cluster}.yaml`, /^ +version: .*\n/m);

describe('the first render', () => {
  test('gives every module its installed version, and never a lower one once the pins are gone', async () => {
    const version = fc.constantFrom(...VERSIONS);
    const cluster = fc.record({ keda: version, guard: version, extra: version });
    await fc.assert(
      fc.asyncProperty(
        fc.array(cluster, { minLength: 1, maxLength: 3 }),
        version,
        fc.boolean(),
        async (clusters, offered, rendersFirst) => {
          const { fleet, errors } = await imported([
            ...['keda', 'guard', 'extra'].flatMap((name) => VERSIONS.map((each) => template(name, each))),
            releaseMeta('keda', { regular: offered }),
            releaseMeta('guard', undefined, { mandatory: { version: offered } }),
            ...clusters.flatMap(({ guard, ...listed }, index) => [
              kyma(`c${index}`, listed),
              manifest(`c${index}`, 'guard', guard),
            ]),
          ]);
          const expected = (choose) =>
            clusters.flatMap((installed, index) =>
              ['extra', 'guard', 'keda'].map((name) => `c${index} ${name} ${choose(installed[name], name)}`),
            );
          expect(errors).toEqual([]);
          if (rendersFirst) expect(await rendered(fleet)).toEqual(expected((installed) => installed));

          clusters.forEach((_, index) => edit(fleet, `clusters/c${index}.yaml`, /^ +version: .*\n/gm));
          const highest = (installed, name) => (name === 'extra' ? '1.2.0' : [installed, offered].sort()[1]);
          expect(await rendered(fleet)).toEqual(expected(highest));
          expect((await fleet.render()).written).toEqual([]);
        },
      ),
      { seed: 6, numRuns: 12 },
    );
  });

  test('pins only what its channel would move, and keeps the spec and the labels', async () => {
    const labels = { tier: 'prod', [`${OP}/managed-by`]: 'lifecycle-manager', [`${OP}/watched-by`]: 'kyma' };
    const entry = { version: '1.0.0', channel: 'regular', customResourcePolicy: 'Ignore' };
    const { fleet, pins } = await imported([
      ...KEDA,
      kyma('behind', { keda: entry }, { labels, channel: 'fast' }),
      kyma('level', { keda: '1.1.0' }),
    ]);
    expect(pins).toBe(1);
    expect(fleet.read('clusters/level.yaml')).not.toContain('version: 1.1.0');
    expect(fleet.read('clusters/behind.yaml')).toBe(`apiVersion: ${OP}/v1beta2
kind: Kyma
metadata:
  name: behind
  annotations:
    kyma-gitops/imported-versions: keda=1.0.0
  labels:
    tier: prod
spec:
  channel: fast
  modules:
    - name: keda
      channel: regular
      customResourcePolicy: Ignore
      version: 1.0.0
`);
  });

  test("leaves lifecycle-manager's Kyma CR and CRD alone", async () => {
    const { fleet } = await imported([...KEDA, kyma('a', { keda: '1.1.0' }), manifest('a', 'keda', '1.1.0')]);
    await rendered(fleet);
    expect(fleet.files()['clusters/a/state/kyma.yaml']).toContain('name: gitops\n');
    expect(Object.values(fleet.files()).join()).not.toContain(`name: kymas.${OP}`);
    expect(fleet.read('kyma-gitops.yaml')).toContain('ocmRepository: registry.example.com/kyma\n');
  });

  test('applies nothing under --unmanaged, and the guard holds when the module is enabled later', async () => {
    const guard = [template('guard', '1.0.0'), releaseMeta('guard', undefined, { mandatory: { version: '1.0.0' } })];
    const { fleet } = await imported([...KEDA, ...guard, kyma('a', { keda: '1.2.0' })], { unmanaged: true });
    expect(await rendered(fleet)).toEqual(['a guard release', 'a keda release']);
    edit(unpin(fleet, 'a'), 'clusters/a.yaml', /^ +managed: false\n/m);
    expect(await rendered(fleet)).toEqual(['a guard release', 'a keda 1.2.0']);
    expect(fleet.entry('a', 'keda')).toMatchObject({
      hold: 'downgrade',
      message: expect.stringContaining('from 1.2.0 to 1.1.0'),
    });
    edit(fleet, 'clusters/a.yaml', '- name: keda', '- name: keda\n      allowDowngrade: 1.1.0');
    expect(await rendered(fleet)).toContain('a keda 1.1.0');
  });

  test('applies nothing in place of a downgrade where the installed version has no template', async () => {
    const { fleet, codes } = await imported([...KEDA, kyma('a', { keda: '2.0.0' })]);
    expect(codes).toEqual(['left-unmanaged']);
    expect(await rendered(fleet)).toEqual(['a keda release']);
    edit(unpin(fleet, 'a'), 'clusters/a.yaml', /^ +managed: false\n/m);
    expect(await rendered(fleet)).toEqual(['a keda release']);
    expect(fleet.entry('a', 'keda').hold).toBe('downgrade');
  });

  test('ignores any other pin on a mandatory module', async () => {
    const guard = [
      ...VERSIONS.map((each) => template('guard', each)),
      releaseMeta('guard', undefined, { mandatory: { version: '1.2.0' } }),
    ];
    const { fleet } = await imported([...guard, kyma('a', {}), manifest('a', 'guard', '1.0.0')]);
    edit(fleet, 'clusters/a.yaml', 'version: 1.0.0', 'version: 1.1.0');
    expect(await rendered(fleet)).toEqual(['a guard 1.2.0']);
  });

  test.each([
    ['an error wiped its version', { state: 'Error' }, [], 'release'],
    [
      'only its Manifest still has the version',
      { state: 'Error', channel: 'typo' },
      [manifest('a', 'keda', '1.0.0')],
      '1.0.0',
    ],
    ['its channel is gone', { version: '1.0.0', channel: 'gone' }, [], '1.0.0'],
    ['it is unmanaged', { version: '1.1.0', state: 'Unmanaged', managed: false }, [], 'release'],
    ['its channel never existed', { state: 'Error', channel: 'typo' }, [manifest('a', 'other', '1.0.0')], 'release'],
  ])('does not move a module where %s', async (_, keda, others, outcome) => {
    const { fleet } = await imported([...KEDA, kyma('a', { keda }), ...others]);
    expect(await rendered(fleet)).toEqual([`a keda ${outcome}`]);
  });

  test("does not trust an unmanaged module's status, which follows the channel", async () => {
    const { fleet } = await imported([
      ...KEDA,
      kyma('a', { keda: { version: '1.1.0', state: 'Unmanaged', managed: false } }),
    ]);
    expect(fleet.read('clusters/a.yaml')).not.toContain('1.1.0');
  });

  test('leaves out a mistyped module, a module that is being removed, and a Kyma that is being deleted', async () => {
    const removing = kyma('a', { keda: { version: '1.0.0', state: 'Deleting' }, kedda: { state: 'Error' } });
    removing.spec.modules.shift();
    const { fleet, codes } = await imported([
      ...KEDA,
      removing,
      kyma('b', {}, { deletionTimestamp: '2026-01-01T00:00:00Z' }),
    ]);
    expect(codes.sort()).toEqual(['being-deleted', 'not-listed', 'unknown-module']);
    expect(await rendered(fleet)).toEqual([]);
    expect(fleet.rendered.clusters).toEqual(['a']);
  });

  test("keeps a single cluster's beta module, though its Kyma lacks the label", async () => {
    const beta = template('keda', '1.1.0', {}, { labels: { [`${OP}/beta`]: 'true' } });
    const { fleet } = await imported(
      [beta, releaseMeta('keda', { regular: '1.1.0' }), kyma('default', { keda: '1.1.0' })],
      { name: 'shop' },
    );
    expect(await rendered(fleet)).toEqual(['shop keda 1.1.0']);
  });

  test('places a damaged annotation', async () => {
    const { fleet } = await imported([...KEDA, kyma('a', { keda: '1.1.0' })]);
    edit(fleet, 'clusters/a.yaml', 'keda=1.1.0', 'keda=1.1');
    expect((await fleet.render()).errors).toMatchObject([{ position: { file: 'clusters/a.yaml', line: 6 } }]);
  });
});

describe('an existing tree', () => {
  test('keeps every file, and its own channels decide the pins', async () => {
    const fleet = new TestFleet({}, { inGit: false })
      .module('keda', '1.2.0')
      .channels('keda', { regular: '1.2.0' })
      .cluster('old', ['keda']);
    const before = filesIn(fleet.source);
    const { written, codes } = await imported([...KEDA, kyma('old', {}), kyma('new', { keda: '1.1.0' })], {}, fleet);
    expect(filesIn(fleet.source)).toMatchObject(before);
    expect(written).toEqual([
      'modules/keda/template-1.0.0.yaml',
      'modules/keda/template-1.1.0.yaml',
      'clusters/new.yaml',
    ]);
    expect(codes).toEqual(['already-imported', 'shared-kyma']);
    expect(await rendered(fleet)).toEqual(['new keda 1.1.0', 'old keda 1.2.0']);
  });

  test('gets nothing from the same import again', async () => {
    const objects = [...KEDA, kyma('a', { keda: '1.0.0' })];
    const { fleet } = await imported(objects);
    expect(await imported(objects, {}, fleet)).toMatchObject({ written: [], errors: [] });
  });

  test('gets nothing where a name is taken by something else', async () => {
    const fleet = emptyFleet().write('clusters/a.yaml', 'notes: mine\n');
    await expect(imported([...KEDA, kyma('a', {})], {}, fleet)).rejects.toThrow('clusters/a.yaml:1:1');
    expect(filesIn(fleet.source)).toEqual({ 'clusters/a.yaml': 'notes: mine\n' });
  });
});

describe('a dump', () => {
  const filesFrom = async (text) => {
    const fleet = emptyFleet();
    const { errors } = await importFleet({ to: fleet.source, dumps: [dumpFile(fleet, text, 'dump.yaml')] });
    expect(errors).toEqual([]);
    return filesIn(fleet.source);
  };
  const noisy = (index) => {
    const object = kyma(
      `c${index}`,
      { keda: VERSIONS[index % 3] },
      { labels: { index: `${index}`, template: `t${index}`, resource: 'on' } },
    );
    object.metadata.annotations = {
      'kubectl.kubernetes.io/last-applied-configuration': `${'x'.repeat(9000)}\n\n- kind: Kyma\n`,
    };
    object.metadata.managedFields = [{ manager: 'kubectl', fieldsV1: { 'f:spec': {} } }];
    object.status.conditions = [{ type: 'Modules', message: 'first\n\nsecond' }];
    object.status.modules[0].template = { kind: 'ModuleTemplate', metadata: { name: 'keda' } };
    return object;
  };
  const large = [...KEDA, ...Array.from({ length: 130 }, (_, index) => noisy(index))];
  const small = large.map((object) => ({ ...object, metadata: { ...object.metadata, annotations: undefined } }));

  test.each([
    ['JSON', () => JSON.stringify(list(large), null, 4)],
    ['YAML', () => asKubectl(list(large))],
    ['YAML with CRLF and a BOM', () => `\ufeff${asKubectl(list(large)).replaceAll('\n', '\r\n')}`],
    ['an indented List', () => stringify(list(large), { version: '1.1' })],
    [
      'an indented List with comments',
      () => stringify(list(large), { version: '1.1' }).replace('items:\n', '$&\n  # all\n'),
    ],
    [
      'a List with aliases',
      () =>
        asKubectl(list(large))
          .replace('namespace: kcp-system', 'namespace: &kcp kcp-system')
          .replaceAll('namespace: kcp-system', 'namespace: *kcp'),
    ],
    ['Lists in both styles', () => `${stringify(list(KEDA))}---\n${asKubectl(list(large.slice(4)))}`],
    ['several Lists', () => [KEDA, [], large.slice(4)].map((items) => asKubectl(list(items))).join('---\n')],
    ['Lists with nothing between them', () => [KEDA, large.slice(4)].map((items) => asKubectl(list(items))).join('')],
    ['a stream with empty documents', () => `---\n# nothing\n---\n${large.map(asKubectl).join('---\n')}---\n`],
    ['JSON objects in a row', () => large.map((object) => JSON.stringify(object)).join('\n')],
    ['overlapping copies', () => JSON.stringify(list([...large, ...large]))],
  ])('that is large, as %s, gives the same files as a small one', async (_, text) => {
    expect(text().length).toBeGreaterThan(2 ** 20);
    const files = await filesFrom(text());
    expect(Object.keys(files)).toHaveLength(135);
    expect(files).toEqual(await filesFrom(JSON.stringify(list(small))));
  });

  test('keeps any label value', async () => {
    const values = [
      '',
      'on',
      'null',
      '1.10',
      '0644',
      '1e3',
      '2026-01-01',
      'eu-1',
      '889de0fa-b64c-462c-b640-e39fb942812a',
    ];
    const { fleet } = await imported(values.map((value, index) => kyma(`c${index}`, {}, { labels: { value } })));
    const { clusters } = readSource(folderTree(fleet.source));
    expect(values.map((_, index) => clusters.get(`c${index}`).labels.value)).toEqual(values);
  });

  test('that is large has its errors at their true lines', async () => {
    const fleet = emptyFleet();
    const text = asKubectl(list([...large, kyma('odd', {}, { channel: 'Fast' })]));
    const line = text.split('\n').indexOf('    channel: Fast') + 1;
    const run = (content) => importFleet({ to: fleet.source, dumps: [dumpFile(fleet, content, 'dump.yaml')] });
    await expect(run(text.replace('channel: Fast', 'channel: a: b'))).rejects.toThrow(`dump.yaml:${line}:`);
    expect(filesIn(fleet.source)).toEqual({});
    expect(await run(text)).toMatchObject({ clusters: 130, errors: [{ position: { line, column: 5 } }] });
  });

  test('with two different Kymas of one name imports neither', async () => {
    const { errors, written } = await imported([
      ...KEDA,
      kyma('a', {}),
      kyma('a', { keda: '1.0.0' }, { namespace: 'other' }),
      kyma('b', {}),
    ]);
    expect(errors).toMatchObject([{ code: 'duplicate-object' }]);
    expect(written.filter((path) => path.startsWith('clusters/'))).toEqual(['clusters/b.yaml']);
  });

  test('with an invalid release meta pins the module, which would else move once that is mended', async () => {
    const legacy = template('keda', '1.0.0', { channel: 'regular' });
    const { errors, pins } = await imported([
      legacy,
      releaseMeta('keda', { regular: '1.2' }),
      kyma('a', { keda: '1.0.0' }),
    ]);
    expect([errors.length, pins]).toEqual([1, 1]);
  });

  test('can be a folder with a file for each cluster', async () => {
    const fleet = emptyFleet();
    mkdirSync(join(fleet.root, 'dumps'));
    for (const name of ['eu', 'us'])
      dumpFile(fleet, [...KEDA, kyma('default', { keda: '1.0.0' })], `dumps/${name}.json`);
    const { written, errors } = await importFleet({ to: fleet.source, dumps: [join(fleet.root, 'dumps')] });
    expect([errors, written.slice(-2)]).toEqual([[], ['clusters/eu.yaml', 'clusters/us.yaml']]);
  });

  test('can come from standard input', async () => {
    const { root } = emptyFleet();
    const input = JSON.stringify(list([...KEDA, kyma('default', { keda: '1.0.0' })]));
    expect(await cli(['import', '-', '--to', 'a'], { cwd: root, input })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--name'),
    });
    expect(await cli(['import', '-', '--to', 'b', '--name', 'shop'], { cwd: root, input })).toMatchObject({ code: 0 });
    expect(existsSync(join(root, 'b/clusters/shop.yaml'))).toBe(true);
  });

  test.each([
    [['missing.yaml', '--to', 'new'], 1, 'There is no missing.yaml'],
    [['empty.json', '--to', 'new'], 1, 'Found no Kyma'],
    [['dump.json', '--to', '.'], 1, 'Move it out'],
    [['dump.json', '--to', 'empty.json'], 1, 'is not a folder'],
    [['dump.json', '--to', 'new', '--name', 'x'], 1, 'there are 2 Kymas'],
    [['dump.json', '--to', 'new', '--context', 'x'], 2, 'not both'],
  ])('is refused, and nothing is written: import %j', async (args, code, message) => {
    const fleet = emptyFleet();
    dumpFile(fleet, [], 'empty.json');
    dumpFile(fleet, [kyma('a', {}), kyma('b', {})]);
    expect(await cli(['import', ...args], { cwd: fleet.root })).toMatchObject({
      code,
      stderr: expect.stringContaining(message),
    });
    expect(Object.keys(filesIn(fleet.root))).toEqual(['dump.json', 'empty.json']);
  });
});

describeWith('corpus')('real objects', () => {
  const files = ['templates', 'kymas']
    .flatMap(corpusFiles)
    .filter((file) => !/\/(?:docs-|module-configs|maintenance)/.test(file));

  test.each(files)('%s gives a valid tree, with nothing taken for a credential', async (file) => {
    const { source } = emptyFleet();
    const { errors, warnings, written } = await importFleet({ to: source, dumps: [corpusPath(file)] });
    expect([errors, warnings.filter(({ code }) => code === 'credential-removed')]).toEqual([[], []]);
    const { unreadable, invalidClusters, clusters, catalog } = readSource(folderTree(source));
    expect([unreadable, invalidClusters.size, [...catalog.values()].flatMap(({ problems }) => problems)]).toEqual([
      [],
      0,
      [],
    ]);
    const objects = [...catalog.values()].flatMap(({ templates, release }) => [
      ...templates,
      ...(release ? [release] : []),
    ]);
    expect(clusters.size + objects.length).toBe(written.length - 1);
  });
});
