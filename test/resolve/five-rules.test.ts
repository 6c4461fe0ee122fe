import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { filesIn, TestFleet } from '../support/fleet.js';

const CLUSTERS = ['one', 'two'];
const MODULES = ['keda', 'nats'];
const VERSIONS = ['1.0.0', '1.1.0', '1.2.0'];

const cluster = fc.constantFrom(...CLUSTERS);
const module = fc.constantFrom(...MODULES);
const edit = (kind, weight, fields = {}) => ({ weight, arbitrary: fc.record({ kind: fc.constant(kind), ...fields }) });
const step = fc.record({
  edit: fc.oneof(
    edit('enable', 2, { cluster, module }),
    edit('unmanage', 3, { cluster, module }),
    edit('drop', 4, { cluster, module }),
    edit('release', 2, { module, version: fc.constantFrom(...VERSIONS) }),
    edit('accident', 3, { cluster, fault: fc.constantFrom('typo', 'syntax', 'deleted', 'null', 'field', 'channel') }),
    edit('repair', 2, { cluster }),
    edit('lose-release', 1, { module }),
    edit('lose-lock', 1),
    edit('squash', 1),
  ),
  renders: fc.boolean(),
});

/** What the user did and meant, kept apart from how the renderer works it out. */
class User {
  entries = Object.fromEntries(CLUSTERS.map((name) => [name, new Map(MODULES.map((module) => [module, true]))]));
  faults = {};
  /** `cluster module` for each entry that was managed when the user dropped it. */
  removals = new Set();
  fleet = new TestFleet();

  constructor() {
    for (const name of MODULES) {
      for (const version of VERSIONS) this.fleet.module(name, version);
      this.fleet.channels(name, { regular: VERSIONS[1] });
    }
    for (const name of [...CLUSTERS, 'bystander']) this.fleet.cluster(name, MODULES);
  }

  apply({ kind, cluster, module, version, fault }) {
    const { fleet } = this;
    if (kind === 'release') return fleet.channels(module, { regular: version }).commit();
    if (kind === 'lose-release') return fleet.write(`modules/${module}/release.yaml`, '').commit();
    if (kind === 'lose-lock') return rmSync(join(fleet.out, 'render.lock'), { force: true });
    if (kind === 'squash')
      return fleet.git(
        'reset',
        '--quiet',
        fleet.git('commit-tree', 'HEAD^{tree}', '-m', `Squash ${fleet.git('rev-parse', 'HEAD')}`),
      );
    const entries = this.entries[cluster];
    this.faults[cluster] = fault;
    if (kind === 'drop' && entries.get(module)) this.removals.add(`${cluster} ${module}`);
    if (kind === 'drop') entries.delete(module);
    if (kind === 'enable' || kind === 'unmanage') {
      entries.set(module, kind === 'enable');
      this.removals.delete(`${cluster} ${module}`);
    }
    return this.save(cluster).commit();
  }

  save(name) {
    const fault = this.faults[name];
    const modules = [...this.entries[name]].map(([module, managed]) => ({
      name: fault === 'typo' ? `${module}x` : module,
      managed,
    }));
    const spec = { field: { chanel: 'fast' }, channel: { channel: 'typo' } }[fault];
    this.fleet.cluster(name, fault === 'null' ? null : modules, spec);
    if (fault === 'syntax') this.fleet.write(`clusters/${name}.yaml`, 'spec: [');
    return fault === 'deleted' ? this.fleet.remove(`clusters/${name}.yaml`) : this.fleet;
  }
}

async function renderAndCheck({ fleet, removals, entries, faults }) {
  const before = fleet.rendered.modules();
  const twin = join(fleet.root, 'twin');
  rmSync(twin, { recursive: true, force: true });
  cpSync(fleet.out, twin, { recursive: true });
  const { errors, warnings, kept, rendered } = await fleet.render();
  const after = fleet.rendered.modules();

  // 1. A pure function: the same from the commit as from the work tree, and nothing left to write.
  await fleet.render({ out: twin, ref: 'HEAD' });
  const files = fleet.files();
  expect(filesIn(twin)).toEqual(files);
  expect(await fleet.render()).toMatchObject({ written: [], deleted: [] });

  // 2. What is in git is what is applied: every path of every sync object is there.
  for (const [, path] of Object.values(files)
    .join('')
    .matchAll(/^ {2}path: "?\.\/([^"\n]+)/gm)) {
    expect(existsSync(join(fleet.out, path))).toBe(true);
  }

  // 3. Absence never deletes, and nothing downgrades.
  for (const old of before) {
    const now = after.find(({ cluster, module }) => cluster === old.cluster && module === old.module);
    expect(now.version >= old.version).toBe(true);
    if (now.intent === 'remove' && old.intent !== 'remove') expect(removals).toContain(`${now.cluster} ${now.module}`);
    if (rendered.includes(now.cluster) && !faults[now.cluster] && entries[now.cluster]?.has(now.module)) {
      expect(now.intent).not.toBe('remove');
    }
    if (kept.includes(old.cluster)) expect({ ...now, message: '' }).toEqual({ ...old, message: '' });
  }

  // 4. One bad cluster stops no other.
  expect(rendered).toContain('bystander');

  // 5. Whatever is held or kept says why, in the output as in the result.
  const told = [...errors, ...warnings].map(({ message }) => message.replace(/ \((?:cluster |\d+ clusters).*\)$/, ''));
  for (const name of fleet.rendered.clusters) {
    const { notice, modules } = fleet.rendered.expectation(name);
    const reasons = kept.includes(name)
      ? [notice.message]
      : modules.filter(({ hold }) => hold).map(({ message }) => message);
    for (const reason of reasons) expect(told.some((message) => reason.includes(message))).toBe(true);
  }
  return after;
}

test('the five rules hold over random histories', async () => {
  const intents = new Set();
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 5, maxLength: 12 }), async (steps) => {
      const user = new User();
      await user.fleet.deliver();
      for (const [index, { edit, renders }] of steps.entries()) {
        user.apply(edit);
        if (renders || index === steps.length - 1)
          for (const { intent } of await renderAndCheck(user)) intents.add(intent);
      }
    }),
    { seed: 2027, numRuns: Number(process.env.HISTORIES ?? 30), endOnFailure: true },
  );
  expect(intents).toEqual(new Set(['install', 'remove', 'release']));
}, 3_600_000);
