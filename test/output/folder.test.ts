import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { compileFleet } from '../../src/fleet/compile.js';
import { decideFleet } from '../../src/fleet/decide.js';
import { openSource } from '../../src/fleet/source-checkout.js';
import { changesTo } from '../../src/output/changes.js';
import { readOutput } from '../../src/output/previous.js';
import { textOf } from '../../src/render/layout.js';
import { folderTree } from '../../src/source/folder-tree.js';
import { CLI, configMap, filesIn, TestFleet } from '../support/fleet.js';
import { start, tryRun } from '../support/process.js';

function fleet(size = 2) {
  const source = new TestFleet().module('keda', '1.0.0').module('nats', '1.0.0');
  for (let index = 0; index < size; index++)
    source.cluster(`c${index}`, ['keda', 'nats'], { labels: { even: String(index % 2 === 0) } });
  return source;
}

function put(folder, path, text) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text);
}

test("a source commit rewrites only the lock and its own cluster's files", async () => {
  const source = fleet();
  await source.deliver();
  const untouched = () => statSync(join(source.out, 'clusters/c0/state/kyma.yaml')).ino;
  const before = untouched();
  const { written } = await source.cluster('c1', ['keda', 'nats'], { labels: { a: 'b' } }).deliver();
  expect(written).toEqual(['clusters/c1/state/kyma.yaml', 'render.lock']);
  expect(untouched()).toBe(before);
});

test('a selection touches only its clusters, with the bytes of a full render', async () => {
  const source = fleet(3);
  await source.deliver();
  const full = join(source.root, 'full');
  cpSync(source.out, full, { recursive: true });
  await source.module('keda', '2.0.0').deliver({ out: full });
  await source.render({ selector: 'even=true' });
  expect(
    source.rendered
      .modules()
      .map(({ version }) => version)
      .join(),
  ).toBe('2.0.0,1.0.0,1.0.0,1.0.0,2.0.0,1.0.0');
  expect(source.rendered.manifests('c1')).toHaveLength(2);
  await source.render({ clusters: ['c1'] });
  expect(source.files()).toEqual(filesIn(full));
});

test('a selector does not hide an invalid cluster', async () => {
  const source = fleet(3).cluster('c2', [{ nme: 'keda' }]);
  expect(await source.render({ selector: 'even=true' })).toMatchObject({
    rendered: ['c0'],
    errors: [{ code: 'unknown-field' }],
  });
});

test('--check writes nothing, and names what is stale', async () => {
  const source = fleet();
  const check = () => source.cli('render', '--check', '--out', source.out);
  expect((await check()).code).toBe(1);
  expect(existsSync(source.out)).toBe(false);
  await source.deliver();
  source.write('notes.txt', 'x').commit();
  expect((await check()).code).toBe(0);
  put(source.out, 'clusters/c0/sync/sync.yaml', `${source.files()['clusters/c0/sync/sync.yaml']}# edited\n`);
  expect(await check()).toMatchObject({ code: 1, stdout: 'clusters/c0/sync/sync.yaml\n' });
});

test('foreign files are never deleted', async () => {
  const source = fleet();
  await source.deliver();
  const revision = `modules/keda/${source.entry('c0', 'keda').revision}`;
  const foreign = [
    'README.md',
    `${revision}/notes.yaml`,
    'modules/mine/1/manifest.yaml',
    'clusters/mine/state/kyma.yaml',
  ];
  for (const path of foreign) put(source.out, path, 'mine');
  const { deleted } = await source.module('keda', '2.0.0').deliver();
  expect(deleted).toContain(`${revision}/manifest.yaml`);
  for (const path of foreign) expect(source.files()[path]).toBe('mine');
});

test.each([
  ['a lock of another tool', (out) => put(out, 'render.lock', 'mine')],
  ['a file in place of a folder', (out) => put(out, 'modules', 'mine')],
  ['a link out of the folder', (out) => symlinkSync('../elsewhere', join(out, 'clusters'))],
])('%s in the way stops the run before it writes', async (_, obstruct) => {
  const source = fleet();
  for (const folder of ['out', 'elsewhere']) mkdirSync(join(source.root, folder));
  obstruct(source.out);
  const before = source.files();
  await expect(source.render()).rejects.toThrow('did not write what is there');
  expect(source.files()).toEqual(before);
  expect(readdirSync(join(source.root, 'elsewhere'))).toEqual([]);
});

test.each([
  ['deleted', (out) => rmSync(join(out, 'clusters/c0'), { recursive: true })],
  [
    'cut short',
    (out) => put(out, 'clusters/c0/state/kyma.yaml', filesIn(out)['clusters/c0/state/kyma.yaml'].slice(0, 500)),
  ],
])("a cluster's memory that is %s is an error, and not a fresh start", async (_, damage) => {
  const source = fleet();
  await source.deliver();
  damage(source.out);
  source.module('keda', '2.0.0');
  for (let run = 0; run < 2; run++) {
    expect(await source.render()).toMatchObject({
      errors: [{ code: 'damaged-output' }],
      rendered: ['c1'],
      deleted: [],
    });
  }
});

test("a foreign file in a cluster's folder stops that cluster alone, and an empty one stops none", async () => {
  const source = fleet();
  await source.deliver();
  put(source.out, 'clusters/c0/sync/sync.yaml', 'mine');
  put(source.out, 'clusters/c1/sync/sync.yaml', '');
  expect(await source.module('keda', '2.0.0').render()).toMatchObject({
    errors: [{ code: 'foreign-file' }],
    rendered: ['c1'],
  });
  expect(source.files()['clusters/c0/sync/sync.yaml']).toBe('mine');
  expect(source.entry('c0', 'keda').version).toBe('1.0.0');
});

test('output in a newer format is refused', async () => {
  const source = fleet();
  await source.deliver();
  put(source.out, 'render.lock', '{"format": 2}');
  await expect(source.render()).rejects.toThrow('Upgrade kyma-gitops');
});

test('output that git checked out with CRLF, or an editor saved with a byte order mark, is current', async () => {
  const source = fleet();
  await source.deliver();
  for (const [path, text] of Object.entries(source.files()))
    put(source.out, path, (path.endsWith('.yaml') ? '\ufeff' : '') + text.replaceAll('\n', '\r\n'));
  expect(await source.render()).toMatchObject({ errors: [], written: [], deleted: [] });
});

/** An upgrade, a removal and a release, with what a clean run makes of them. */
async function pendingChange(size) {
  const source = fleet(size);
  await source.deliver();
  source
    .module('keda', '2.0.0')
    .cluster('c0', ['keda', { name: 'nats', managed: false }])
    .commit();
  source.cluster('c0', ['keda']).cluster('c1', ['keda']).commit();
  const copy = (name) => {
    cpSync(source.out, join(source.root, name), { recursive: true });
    return join(source.root, name);
  };
  const clean = copy('clean');
  await source.render({ out: clean });
  return { source, copy, expected: filesIn(clean) };
}

test('a run that stops after any file is completed by the next', async () => {
  const { source, copy, expected } = await pendingChange(2);
  const previous = readOutput(folderTree(source.out));
  const { writes, deletes } = changesTo(
    compileFleet(await decideFleet(await openSource(source), previous, {})).wanted,
    previous,
  );
  const steps = [
    ...[...writes].map(
      ([path, text]) =>
        (out) =>
          put(out, path, textOf(text)),
    ),
    ...deletes.map((path) => (out) => rmSync(join(out, path))),
  ];
  expect(steps.length).toBeGreaterThan(15);
  for (let done = 1; done < steps.length; done++) {
    const out = copy(`stopped-${done}`);
    for (const step of steps.slice(0, done)) step(out);
    await source.render({ out });
    expect(filesIn(out)).toEqual(expected);
  }
});

test('a killed run leaves whole files, and blocks nobody', async () => {
  const { source, copy, expected } = await pendingChange(150);
  const old = source.files();
  for (const folder of ['.', 'modules/keda', 'clusters/c1/state', 'clusters/c50/sync']) {
    const out = copy(`killed-${folder.replaceAll('/', '-')}`);
    const run = start(process.execPath, [CLI, 'render', source.source, '--out', out]);
    const watcher = watch(join(out, folder), () => run.stop());
    await run.exited;
    watcher.close();
    const left = Object.entries(filesIn(out)).filter(([path]) => !path.startsWith('.'));
    expect(left.filter(([path, text]) => text !== old[path] && text !== expected[path])).toEqual([]);
    await source.render({ out });
    expect(filesIn(out)).toEqual(expected);
  }
});

test('a fleet that two threads write is whole, and a failure in either changes nothing', async () => {
  const source = fleet(700);
  const args = [process.execPath, CLI, 'render', source.source, '--out', source.out];
  expect((await tryRun('sh', ['-c', `trap '' XFSZ; ulimit -f 2; exec "$@"`, 'sh', ...args])).stderr).toContain(
    'Nothing is lost',
  );
  expect(existsSync(source.out)).toBe(false);
  expect((await source.render()).written.length).toBeGreaterThan(2100);
  expect((await source.render({ check: true })).written).toEqual([]);
});

test('folders that were made ahead stay out of the output if their files never come', async () => {
  const source = fleet(700).cluster('broken', ['unknown']);
  source.settings({ pins: [{ module: 'kedda', version: '1.0.0' }] });
  await expect(source.render()).rejects.toThrow('There is no module');
  expect(existsSync(source.out)).toBe(false);
  expect((await source.settings({}).render()).kept).toEqual(['broken']);
  expect(readdirSync(source.out)).toEqual(['base', 'clusters', 'modules', 'render.lock']);
  expect(readdirSync(join(source.out, 'clusters'))).toHaveLength(700);
});

test("a fault in a stored manifest is placed by the whole file's lines", async () => {
  const source = fleet(1).module('keda', '1.0.0', { objects: [configMap('a'), configMap('b')] });
  await source.deliver();
  const file = `modules/keda/${source.entry('c0', 'keda').revision}/manifest.yaml`;
  const text = source.files()[file];
  put(source.out, file, `${text}\tbroken: here\n`);
  const { errors } = await source.module('keda', '2.0.0').render();
  expect(errors).toMatchObject([{ position: { file, line: text.split('\n').length } }]);
});

test('runs at the same time take turns', async () => {
  const { source, expected } = await pendingChange(40);
  const runs = await Promise.all([1, 2, 3].map(() => source.cli('render', '--out', source.out)));
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(runs.filter(({ stderr }) => stderr.includes(': 0 files written'))).toHaveLength(2);
  expect(source.files()).toEqual(expected);
});

test('a write that runs out of room changes nothing', async () => {
  const { source, expected } = await pendingChange(2);
  const before = source.files();
  // A limit on file size fails a write part-way, as a full disk does, and needs no mount.
  const script = `trap '' XFSZ; ulimit -f 2; exec "$@"`;
  const { code, stderr } = await tryRun('sh', [
    '-c',
    script,
    'sh',
    process.execPath,
    CLI,
    'render',
    source.source,
    '--out',
    source.out,
  ]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('Nothing is lost') });
  expect(source.files()).toEqual(before);
  await source.render();
  expect(source.files()).toEqual(expected);
});
