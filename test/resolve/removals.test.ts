import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { configMap, deployment, git, TestFleet } from '../support/fleet.js';

const UNMANAGED = { name: 'keda', managed: false };

async function installed(options = {}) {
  const source = new TestFleet({}, options).module('keda', '1.0.0').cluster('one', ['keda']);
  await (options.inGit === false ? source.render() : source.deliver());
  return source;
}

const keda = (source, cluster = 'one') => source.entry(cluster, 'keda');
const HELD = { intent: 'install', hold: 'removal' };

test('a removed entry points its sync object at the marker, and its revision leaves', async () => {
  const source = await installed();
  await source.cluster('one', []).deliver();
  await source.deliver();
  const files = source.files();
  expect(files['clusters/one/sync/sync.yaml']).toContain('path: ./modules/keda/_remove');
  expect(Object.keys(files).filter((path) => path.startsWith('modules/'))).toEqual([
    'modules/keda/_remove/intent.yaml',
  ]);
});

test('a release stays when its entry goes', async () => {
  const source = await installed();
  await source.cluster('one', [UNMANAGED]).deliver();
  await source
    .cluster('one', [])
    .settings({ removals: [{ module: 'keda' }] })
    .deliver();
  expect(keda(source).intent).toBe('release');
});

describe('with no render between the commits', () => {
  test('unmanage and remove is a release', async () => {
    const source = await installed();
    await source.cluster('one', [UNMANAGED]).commit().cluster('one', []).deliver();
    expect(keda(source).intent).toBe('release');
  });

  test('unmanage, manage and remove is a removal with the last policy', async () => {
    const source = await installed();
    source.cluster('one', [UNMANAGED]).commit();
    await source
      .cluster('one', [{ name: 'keda', customResourcePolicy: 'Ignore' }])
      .commit()
      .cluster('one', [])
      .deliver();
    expect(keda(source)).toMatchObject({ intent: 'remove', policy: 'Ignore' });
  });

  test('an unmanage on a merged branch counts, also beside a later edit on main', async () => {
    const source = await installed();
    source.git('switch', '--quiet', '--create', 'side');
    source.cluster('one', [UNMANAGED]).commit().cluster('one', []).commit().git('switch', '--quiet', 'main');
    source
      .cluster('one', ['keda'], { labels: { a: 'b' } })
      .commit()
      .git('merge', '--quiet', '--no-edit', '-X', 'theirs', 'side');
    await source.deliver();
    expect(keda(source).intent).toBe('release');
  });

  test('an unmanage in a file that then moved counts', async () => {
    const source = await installed();
    source.cluster('one', [UNMANAGED]).commit().cluster('one', []).git('mv', 'clusters', 'moved');
    await source.deliver();
    expect(keda(source).intent).toBe('release');
  });

  test.each([
    ['invalid', (source) => source.cluster('one', [{ name: 'keda', manged: false }])],
    ['unreadable', (source) => source.write('clusters/one.yaml', 'managed: false\n[')],
  ])('an %s step holds the removal', async (_, edit) => {
    const source = await installed();
    await edit(source).commit().cluster('one', []).deliver();
    expect(keda(source)).toMatchObject(HELD);
  });
});

describe('without history a removal is held, run after run, until approved:', () => {
  test.each([
    ['a force-push', (source) => source.git('commit', '--quiet', '--all', '--amend', '--no-edit')],
    ['a deleted lock', (source) => rmSync(join(source.commit().out, 'render.lock'))],
    ['a corrupt lock', (source) => writeFileSync(join(source.commit().out, 'render.lock'), '<<<<<<< HEAD')],
    ['no git', (source) => source.remove('.git')],
    [
      'an untracked spec',
      (source) => source.git('rm', '--quiet', '--cached', 'clusters/one.yaml') + source.git('commit', '-m', 'x'),
    ],
  ])('%s', async (_, loseHistory) => {
    const source = await installed();
    loseHistory(source.cluster('one', []));
    for (let run = 0; run < 2; run++) {
      expect((await source.render()).errors).toEqual([]);
      expect(keda(source)).toMatchObject(HELD);
    }
    await source.settings({ removals: [{ module: 'keda', deleteVolumes: true }] }).render();
    expect(keda(source)).toMatchObject({ intent: 'remove', deleteVolumes: true });
  });

  test('a source that moved to another folder', async () => {
    const source = await installed();
    source.cluster('one', [UNMANAGED]).commit().cluster('one', []).write('fleet/notes.txt', '');
    source.git('mv', 'kyma-gitops.yaml', 'clusters', 'modules', 'fleet');
    await source.deliver({ source: join(source.source, 'fleet') });
    expect(keda(source)).toMatchObject(HELD);
  });

  test('a shallow clone, which a full one then settles', async () => {
    const source = await installed();
    source.cluster('one', [UNMANAGED]).commit().cluster('one', []).commit();
    git(source.root, 'clone', '--quiet', '--depth=1', `file://${source.source}`, 'shallow');
    await source.render({ source: join(source.root, 'shallow') });
    expect(keda(source)).toMatchObject(HELD);
    await source.render();
    expect(keda(source).intent).toBe('release');
  });
});

test.each([null, undefined])('modules: %s holds the removal', async (modules) => {
  const source = await installed();
  await source.cluster('one', modules).deliver();
  expect(keda(source)).toMatchObject(HELD);
  await source.module('nats', '1.0.0').cluster('one', ['nats']).deliver();
  expect(keda(source)).toMatchObject(HELD);
});

test.each([{ name: 'kdea' }, { name: 'kdea', managed: false }])('the typo %j uninstalls nothing', async (entry) => {
  const source = await installed();
  expect((await source.cluster('one', [entry]).commit().render()).errors).toHaveLength(1);
  expect(keda(source).intent).toBe('install');
});

test('nothing is removed while any file is unreadable', async () => {
  const source = await installed();
  await source.cluster('one', []).write('other.yaml', '[').commit().render();
  expect(keda(source)).toMatchObject({ intent: 'install', hold: 'source' });
  await source.remove('other.yaml').deliver();
  expect(keda(source).intent).toBe('remove');
});

describe('many removals', () => {
  async function emptied(size) {
    const names = Array.from({ length: size }, (_, index) => `c${index}`);
    const source = new TestFleet().module('keda', '1.0.0');
    for (const name of names) source.cluster(name, ['keda']);
    await source.deliver();
    for (const name of names) source.cluster(name, []);
    return source;
  }
  const removed = (source) =>
    source.rendered
      .modules()
      .filter(({ intent }) => intent === 'remove')
      .map(({ cluster }) => cluster);

  test('ten pass', async () => {
    const source = await emptied(10);
    await source.deliver();
    expect(removed(source)).toHaveLength(10);
  });

  test('eleven are held, also for a selection, and approving some frees no others', async () => {
    const source = await emptied(11);
    await source.deliver({ clusters: ['c0'] });
    expect(keda(source, 'c0')).toMatchObject(HELD);
    await source.deliver();
    await source
      .settings({ removals: [{ module: 'keda', selector: { matchLabels: { 'kyma-gitops/cluster': 'c3' } } }] })
      .deliver();
    expect(removed(source)).toEqual(['c3']);
  });
});

test('an approval serves one removal', async () => {
  const source = await installed();
  await source
    .settings({ removals: [{ module: 'keda', deleteVolumes: true }] })
    .cluster('one', [])
    .deliver();
  await source.cluster('one', ['keda']).deliver();
  await source.cluster('one', null).deliver();
  expect(keda(source)).toMatchObject(HELD);
  await source.cluster('one', []).deliver();
  expect(keda(source).intent).toBe('remove');
  expect(keda(source).deleteVolumes).toBeUndefined();
});

test('an approval that is older than the install deletes no volumes', async () => {
  const source = await installed();
  await source.settings({ removals: [{ module: 'nats', deleteVolumes: true }] }).deliver();
  await source.module('nats', '1.0.0').cluster('one', ['keda', 'nats']).deliver();
  await source.cluster('one', ['keda']).deliver();
  expect(source.entry('one', 'nats').intent).toBe('remove');
  expect(source.entry('one', 'nats').deleteVolumes).toBeUndefined();
});

test('an old approval removes nothing from a new cluster', async () => {
  const source = await installed();
  await source.settings({ removals: [{ module: 'keda' }] }).deliver();
  await source.cluster('two', ['keda']).deliver();
  await source.cluster('two', null).deliver();
  expect(keda(source, 'two')).toMatchObject(HELD);
});

test('a render of uncommitted edits does not hide a committed unmanage', async () => {
  const source = await installed();
  await source.cluster('one', [UNMANAGED]).commit().cluster('one', ['keda']).render();
  await source.cluster('one', []).deliver();
  expect(keda(source).intent).toBe('release');
});

test('a manifest that loses an object without a new version is held', async () => {
  const source = await installed();
  await source
    .module('keda', '1.0.0', { objects: [configMap('rest'), deployment('keda', 'example.com/keda:1')] })
    .deliver();
  const { revision } = keda(source);
  await source.module('keda', '1.0.0', { objects: configMap('rest') }).deliver();
  expect(keda(source)).toMatchObject({
    revision,
    hold: 'upgrade-check',
    message: expect.stringContaining('has lost Deployment'),
  });
  await source.settings({ accept: [{ module: 'keda', version: '1.0.0', risks: ['lost-object'] }] }).deliver();
  expect(source.rendered.manifests('one')).toMatchObject([{ kind: 'ConfigMap' }]);
});

test('a reverted rename is no fresh start', async () => {
  const source = await installed();
  const from = (name) => ({ annotations: { 'kyma-gitops/renamed-from': name } });
  await source.remove('clusters').cluster('two', [], from('one')).deliver();
  source.remove('clusters').cluster('one', []).commit();
  for (let run = 0; run < 2; run++) expect((await source.render()).errors).toMatchObject([{ code: 'invalid-rename' }]);
  await source.cluster('one', [], from('two')).deliver();
  expect(source.rendered.modules()).toMatchObject([{ cluster: 'one', intent: 'remove' }]);
});

test('a blocked removal can pause for an upgrade', async () => {
  const source = await installed();
  await source.cluster('one', []).deliver();
  await source
    .module('keda', '1.1.0')
    .settings({ removals: [{ module: 'keda', upgrade: true }] })
    .deliver();
  expect(keda(source)).toMatchObject({ intent: 'remove', revision: expect.stringMatching(/^1\.1\.0-/) });
  await source.settings({}).deliver();
  expect(source.files()['clusters/one/sync/sync.yaml']).toContain('keda/_remove');
});

describe('a cluster whose spec vanishes', () => {
  test('keeps its output with a warning until it is forgotten', async () => {
    const source = await installed();
    const forget = () => source.cli('cluster', 'forget', 'one', '--out', source.out);
    expect(await forget()).toMatchObject({ code: 1, stderr: expect.stringContaining('Delete the spec first') });
    expect(await source.remove('clusters').deliver()).toMatchObject({
      warnings: [{ code: 'spec-vanished' }],
      deleted: [],
    });
    expect(source.rendered.expectation('one')).toMatchObject({
      notice: { state: 'Warning' },
      modules: [{ intent: 'install' }],
    });
    expect((await forget()).code).toBe(0);
    expect(Object.keys(source.files())).toEqual(['render.lock']);
  });

  test('passes its history to a new name that was first rendered without the annotation', async () => {
    const source = await installed();
    await source
      .module('keda', '2.0.0')
      .module('nats', '1.0.0')
      .cluster('one', ['keda', { name: 'nats', managed: false }])
      .deliver();
    await source
      .remove('clusters/one.yaml')
      .remove('modules/keda/template-2.0.0.yaml')
      .cluster('two', ['keda'])
      .deliver();
    await source.cluster('two', ['keda'], { annotations: { 'kyma-gitops/renamed-from': 'one' } }).deliver();
    expect(source.rendered.modules()).toMatchObject([{ cluster: 'two', version: '2.0.0' }, { intent: 'release' }]);
  });

  test('passes its history to a new name, and sends its engine there', async () => {
    const source = await installed();
    const annotations = { 'kyma-gitops/renamed-from': 'one' };
    source.cluster('one', [UNMANAGED]).commit().cluster('two', [], { annotations });
    expect((await source.render()).errors).toMatchObject([{ code: 'invalid-rename' }]);
    await source.remove('clusters/one.yaml').deliver();
    expect(source.rendered.modules()).toMatchObject([{ cluster: 'two', intent: 'release', version: '1.0.0' }]);
    expect(source.files()['clusters/one/sync/sync.yaml']).toContain('./clusters/two/sync');
    expect((await source.deliver()).deleted).toEqual([]);
    expect((await source.cluster('two', []).deliver()).deleted).toEqual(['clusters/one/sync/sync.yaml']);
  });
});
