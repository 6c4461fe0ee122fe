import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, cli, filesIn, git, TestFleet } from '../support/fleet.js';
import { startGitServer } from '../support/git-server.js';

function fleet(output = {}, options = {}) {
  const source = new TestFleet({}, options).module('keda', '1.0.0').cluster('one', ['keda']);
  const remote = join(source.root, 'remote.git');
  git(source.root, 'init', '--quiet', '--bare', remote);
  source.settings({ output: { url: remote, ...output } });
  return { source, remote };
}

function pushed({ source, remote }, branch = 'rendered') {
  const clone = join(source.root, 'pushed');
  rmSync(clone, { recursive: true, force: true });
  git(source.root, 'clone', '--quiet', '--branch', branch, remote, clone);
  return filesIn(clone);
}

test('--commit makes a branch that names the source commit, and leaves the work tree alone', async () => {
  const { source } = fleet();
  await source.deliver({ commit: true });
  await source.render({ commit: true });
  expect(source.git('rev-list', '--count', 'rendered')).toBe('1');
  expect(source.git('log', '--format=%B', 'rendered')).toContain(`Source-Commit: ${source.git('rev-parse', 'main')}`);
  expect(source.git('ls-tree', '-r', '--name-only', 'rendered').split('\n')).toEqual(Object.keys(source.files()));
  expect(source.git('status', '--porcelain')).toBe('');
  expect(source.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main\nrefs/heads/rendered');
});

test.each([false, true])(
  '--commit builds on a commit that another run makes meanwhile (first: %s)',
  async (isFirst) => {
    const { source } = fleet();
    source.commit();
    if (!isFirst) await source.render({ commit: true });
    source.cluster('two', []).commit();
    let rivals;
    const progress = () => {
      if (rivals) return;
      const args = ['render', source.source, '--commit', '--out', join(source.root, 'other'), '--cluster', 'two'];
      execFileSync(process.execPath, [CLI, ...args], { stdio: 'pipe' });
      rivals = source.git('rev-parse', 'rendered');
    };
    await source.render({ commit: true, progress });
    expect(source.git('rev-list', 'rendered')).toContain(rivals);
    expect(source.git('ls-tree', '--name-only', 'rendered:clusters')).toBe('one\ntwo');
  },
);

test('a .git file that leads nowhere is named, with what to do', async () => {
  const { source } = fleet({}, { inGit: false });
  const { code, stderr } = await source.write('.git', 'gitdir: ../gone\n').cli('render', '--out', source.out);
  expect({ code, stderr }).toEqual({
    code: 1,
    stderr: expect.stringContaining('.git leads to no git repository. Repair'),
  });
});

test('a commit says if its source had uncommitted changes', async () => {
  const { source } = fleet();
  await source.deliver({ commit: true });
  await source.cluster('two', []).render({ commit: true });
  expect(source.git('log', '--format=%s', 'rendered')).toMatch(/^Render \w+ with uncommitted changes\nRender \w+$/);
});

test('--push takes its memory from the remote, on a machine that has none', async () => {
  const setup = fleet();
  const { source } = setup;
  await source.module('keda', '2.0.0').deliver({ push: true });
  rmSync(source.out, { recursive: true });
  await source.remove('modules/keda/template-2.0.0.yaml').deliver({ push: true });
  expect(source.entry('one', 'keda')).toMatchObject({ version: '2.0.0', hold: 'downgrade' });
  expect(pushed(setup)).toEqual(source.files());
});

test('the first push keeps what was rendered locally', async () => {
  const setup = fleet();
  await setup.source.deliver();
  await setup.source.cluster('one', []).deliver({ push: true });
  expect(pushed(setup)).toHaveProperty(['modules/keda/_remove/intent.yaml']);
});

test('a source outside git can be pushed', async () => {
  const setup = fleet({}, { inGit: false });
  await setup.source.render({ push: true });
  expect(pushed(setup)).toEqual(setup.source.files());
});

test('--commit in a clone of one branch builds on the output that origin has', async () => {
  const { source, remote } = fleet();
  await source.deliver({ push: true });
  source.cluster('one', []).commit().git('push', '--quiet', remote, 'main');
  const clone = join(source.root, 'clone');
  git(source.root, 'clone', '--quiet', '--single-branch', '--branch=main', `file://${remote}`, clone);
  await source.render({ commit: true, source: clone, out: join(clone, 'out') });
  expect(git(clone, 'ls-tree', '-r', '--name-only', 'rendered')).toContain('keda/_remove');
});

test('a new output.path is no first render', async () => {
  const { source, remote } = fleet();
  await source.deliver({ push: true });
  rmSync(source.out, { recursive: true });
  source.settings({ output: { url: remote, path: 'fleet' } });
  await expect(source.deliver({ push: true })).rejects.toThrow('has the output of one in "."');
});

test('a branch whose lock is lost and whose only cluster is damaged is no first render', async () => {
  const setup = fleet();
  const { source } = setup;
  await source.deliver({ push: true });
  const state = 'clusters/one/state/kyma.yaml';
  const clone = join(source.root, 'pushed');
  writeFileSync(join(clone, state), pushed(setup)[state].slice(0, 400));
  git(clone, 'rm', '--quiet', 'render.lock');
  git(clone, 'commit', '--quiet', '--all', '-m', 'Damage the output');
  git(clone, 'push', '--quiet');
  rmSync(source.out, { recursive: true });
  expect(await source.render({ push: true })).toMatchObject({ errors: [{ code: 'damaged-output' }], rendered: [] });
});

test('a failed fetch is fatal', async () => {
  const { source, remote } = fleet();
  rmSync(remote, { recursive: true });
  await expect(source.deliver({ push: true })).rejects.toThrow('cannot be fetched');
  expect(existsSync(source.out)).toBe(false);
});

test('a rejected push renders again on top of the winner', async () => {
  const setup = fleet();
  const { source } = setup;
  await source.cluster('two', ['keda']).deliver({ push: true });
  source.cluster('one', []).cluster('two', []).commit();
  const hook = join(source.source, '.git/hooks/pre-push');
  const rival = `"${process.execPath}" "${CLI}" render --push --cluster two --out ../rival`;
  writeFileSync(hook, `#!/bin/sh\nrm "$0"\n${rival}\n`, { mode: 0o755 });
  await source.render({ push: true, clusters: ['one'] });
  expect(git(setup.remote, 'rev-list', '--count', 'rendered')).toBe('3');
  expect(source.rendered.modules().map(({ intent }) => intent)).toEqual(['remove', 'remove']);
  expect(pushed(setup)).toEqual(source.files());
});

test('a refused push is an error, and not a race', async () => {
  const { source, remote } = fleet();
  writeFileSync(join(remote, 'hooks/pre-receive'), '#!/bin/sh\necho protected\nexit 1\n', { mode: 0o755 });
  await expect(source.deliver({ push: true })).rejects.toThrow(/cannot be pushed[^]*protected/);
});

test('a slow job does not undo a later one', async () => {
  const { source } = fleet();
  await source.deliver({ push: true });
  const slow = join(source.root, 'slow');
  git(source.root, 'clone', '--quiet', `file://${source.source}`, slow);
  await source.cluster('one', []).deliver({ push: true });
  await expect(source.render({ push: true, source: slow })).rejects.toThrow('newer than this checkout');
});

test.each(['main', '--detach'])(
  "another repository's main gets the output alone, from git checkout %s",
  async (checkout) => {
    const setup = fleet({ branch: 'main' });
    const { source } = setup;
    source.commit().git('checkout', '--quiet', checkout);
    await source.render({ push: true });
    await source.cluster('one', []).deliver({ push: true });
    expect(pushed(setup, 'main')).toEqual(source.files());
    expect(git(setup.remote, 'rev-list', '--count', 'main')).toBe('2');
  },
);

test("output on the source's own branch commits only itself, and settles", async () => {
  const setup = fleet({ branch: 'main', path: 'deploy' });
  const { source } = setup;
  const options = { push: true, out: join(source.source, 'deploy') };
  source.git('remote', 'add', 'origin', setup.remote);
  source.commit().write('staged.txt', 'mine').git('add', 'staged.txt');
  await source.render(options);
  expect((await source.render(options)).written).toEqual([]);
  expect(source.git('status', '--porcelain')).toBe('A  staged.txt');
  expect(Object.keys(pushed(setup, 'main'))).toEqual(
    expect.arrayContaining(['deploy/render.lock', 'kyma-gitops.yaml']),
  );
  expect(pushed(setup, 'main')['deploy/clusters/one/sync/sync.yaml']).toContain('./deploy/clusters/one/state');
  await expect(source.render({ push: true })).rejects.toThrow('Give --out that folder');

  const shallow = join(source.root, 'shallow');
  git(source.root, 'clone', '--quiet', '--depth=1', '--branch=main', `file://${setup.remote}`, shallow);
  expect((await source.render({ push: true, source: shallow, out: join(shallow, 'deploy') })).written).toEqual([]);
});

test('a clone of the output repository is brought up to date, and keeps its own files', async () => {
  const setup = fleet();
  const { source, remote } = setup;
  await source.deliver({ push: true });
  const clone = join(source.root, 'clone');
  git(source.root, 'clone', '--quiet', '--branch', 'rendered', remote, clone);
  await source.cluster('two', ['keda']).deliver({ push: true });
  writeFileSync(join(clone, 'notes.txt'), 'mine');
  git(clone, 'add', 'notes.txt');
  await source.cluster('one', []).deliver({ push: true, out: clone });
  expect(git(clone, 'status', '--porcelain')).toBe('A  notes.txt');
  expect(filesIn(clone)).toEqual({ ...pushed(setup), 'notes.txt': 'mine' });
});

test("credentials come from git's environment or --remote, and are never shown", async () => {
  const server = await startGitServer({ credentials: 'bot:hunter2' });
  const { url } = await server.createRepository('fleet');
  const { source } = fleet({ url });
  const push = (env, ...args) =>
    cli(['render', '--push', '--out', source.out, ...args], {
      cwd: source.commit().source,
      env: { GIT_TERMINAL_PROMPT: '0', ...env },
    });

  const refused = await push({}, '--remote', url.replace('//', '//bot:wrong-token@'));
  expect(refused.code).toBe(1);
  expect(refused.stderr).not.toContain('wrong-token');
  const header = `Authorization: Basic ${Buffer.from('bot:hunter2').toString('base64')}`;
  expect(
    await push({ GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'http.extraHeader', GIT_CONFIG_VALUE_0: header }),
  ).toMatchObject({ code: 0 });
});
