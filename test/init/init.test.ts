import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { Ajv } from 'ajv';
import { parse } from 'yaml';
import { render } from '../../src/fleet/render.js';
import { init } from '../../src/init/init.js';
import { tempDir } from '../support/cleanup.js';
import { cli, filesIn, git, TestFleet } from '../support/fleet.js';
import { run } from '../support/process.js';

const owners = ['@example/platform'];
const settingsIn = (folder) => parse(readFileSync(join(folder, 'kyma-gitops.yaml'), 'utf8'));

test('a new repository renders as it stands, and says what is left to set', async () => {
  const folder = join(tempDir(), 'new fleet');
  const { code, stdout, stderr } = await cli(['init', folder]);
  expect(code).toBe(0);
  expect(stderr).toMatch(/Set output.url[^]*Set agent.image[^]*push to main[^]*bootstrap/);
  expect(await cli(['render'], { cwd: folder })).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^Rendered 1/),
  });
  git(folder, 'add', '--all');
  expect(git(folder, 'ls-files').split('\n')).toEqual(stdout.trim().split('\n').sort());
  expect(Object.values(filesIn(folder)).filter((text) => /__[A-Z_]+__/.test(text))).toEqual([]);
});

test.each([{}, { source: 'infra/fleet', branch: 'release/1.x' }])(
  'actionlint passes the workflows: %j',
  async (options) => {
    const folder = tempDir();
    await init(folder, { owners, ...options });
    expect(await run('actionlint', [], { cwd: folder })).toBe('');
    for (const name of readdirSync(join(folder, '.github/workflows'))) {
      const { permissions, jobs } = parse(readFileSync(join(folder, '.github/workflows', name), 'utf8'));
      expect(permissions).toEqual({});
      for (const { steps, concurrency } of Object.values(jobs)) {
        expect(concurrency.group).toBeDefined();
        // An expression in a script is pasted in as code.
        expect(steps.filter((step) => step.run?.includes('${{'))).toEqual([]);
        for (const { uses } of steps.filter((step) => step.uses)) expect(uses).toMatch(/@[0-9a-f]{40}$/);
      }
    }
  },
);

test('each example names an editor schema that accepts it, and refuses a misspelt field', async () => {
  const folder = tempDir();
  await init(folder, { source: 'fleet', gitSecret: 'git', pullSecret: 'pull' });
  const files = filesIn(folder);
  const linked = Object.entries(files).flatMap(([path, text]) => {
    const [, link] = /^# yaml-language-server: \$schema=(.*)/.exec(text) ?? [];
    return link ? [{ value: parse(text), schema: JSON.parse(files[posix.join(path, '..', link)]) }] : [];
  });
  expect(linked).toHaveLength(4);
  for (const { value, schema } of linked) {
    const accepts = new Ajv({ strict: false, validateFormats: false }).compile(schema);
    expect([accepts(value), accepts({ ...value, sepc: {} })]).toEqual([true, false]);
  }
});

test('a second run changes nothing, and the tool folder comes back as it was', async () => {
  const folder = tempDir();
  const first = await init(folder);
  writeFileSync(join(folder, '.github/workflows/kyma-gitops.yml'), 'mine');
  rmSync(join(folder, 'modules'), { recursive: true });
  const before = filesIn(folder);
  const second = await init(folder, { engine: 'argo' });
  expect(second.written).toEqual([]);
  expect(second.steps[0]).toBe('kyma-gitops.yaml was kept, so set this there yourself: argo.');
  rmSync(join(folder, '.kyma-gitops'), { recursive: true });
  expect((await init(folder)).written).toEqual(first.written.filter((path) => path.startsWith('.kyma-gitops/')));
  expect(filesIn(folder)).toEqual(before);
});

test('an existing repository gets the submission process, and keeps its own files', async () => {
  const fleet = new TestFleet({ output: { url: 'https://gitlab.example.com/a/b.git', branch: 'live' } });
  const own = { CODEOWNERS: '* @old\n', '.gitlab-ci.yml': 'job: {}\n', '.gitignore': '*.tgz\n' };
  for (const [path, text] of Object.entries(own)) fleet.write(path, text);
  fleet.commit().git('checkout', '-b', 'add-the-gate');
  const { written, steps } = await init(fleet.source, { owners });
  expect(filesIn(fleet.source)).toMatchObject(own);
  expect(written.filter((path) => /CODEOWNERS|hello|github/.test(path))).toEqual([]);
  expect(steps.join('\n')).toMatch(/gitignore was kept[^]*local: .gitlab\/ci\/[^]*\* @example\/platform/);
  expect(fleet.read('.gitlab/ci/kyma-gitops-fleet.yml')).toMatch(/--base 'live'[^]*== "main"/);
  expect(fleet.commit().git('ls-files')).toContain('kyma-gitops.tgz');
});

test('specs that are there get settings and no example', async () => {
  const fleet = new TestFleet().module('keda', '1.0.0').cluster('dev', ['keda']).remove('kyma-gitops.yaml');
  expect((await init(fleet.source)).written.join()).not.toContain('hello');
  expect(await render(fleet)).toMatchObject({ rendered: ['dev'], errors: [] });
});

test.each([
  ['https://me:secret@github.com/Org/Fleet.git', 'https://github.com/Org/Fleet.git', 'ghcr.io/org/fleet', '.github'],
  ['git@gitlab.com:a/b/c.git', 'git@gitlab.com:a/b/c.git', 'registry.gitlab.com/a/b/c', '.gitlab'],
  ['ssh://git@git.example.com:22/a', 'ssh://git@git.example.com:22/a', 'registry.example.com', '.github'],
])('the remote %s gives the defaults', async (remote, url, registry, ciFolder) => {
  const folder = tempDir();
  git(folder, 'init');
  git(folder, 'remote', 'add', 'origin', remote);
  await init(folder);
  expect(settingsIn(folder)).toMatchObject({
    output: { url },
    agent: { image: expect.stringContaining(`${registry}/kyma-gitops-agent:`) },
  });
  expect(readdirSync(folder)).toContain(ciFolder);
});

test('a folder inside another repository is told that CI will not see it', async () => {
  const { source } = new TestFleet();
  expect((await init(join(source, 'fleet'))).steps[0]).toContain('run `init --source fleet` at that root');
});

test.each([
  [['--url', 'https://me:secret@example.com/a.git'], 1, 'without credentials'],
  [['--agent-image', 'a\nengine: argo'], 1, 'Use an image reference'],
  [['--branch', "main'; id; '"], 1, 'cannot be the branch'],
  [['--branch', 'rendered'], 1, 'is for the output'],
  [['--source', '../elsewhere'], 1, 'cannot be the source folder'],
  [['--submission', '--owners', 'platform team'], 1, 'cannot be an owner'],
  [['--submission'], 2, 'go together'],
])('init %j is refused, and writes nothing', async (args, code, message) => {
  const folder = tempDir();
  const result = await cli(['init', folder, ...args]);
  expect(result).toMatchObject({ code, stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toContain('secret');
  expect(readdirSync(folder)).toEqual([]);
});

test('nothing is written where a link leads outside, or a file stands in the way', async () => {
  const [folder, outside] = [tempDir(), tempDir()];
  symlinkSync(outside, join(folder, '.github'));
  await expect(init(folder)).rejects.toThrow('leads outside the folder');
  expect(readdirSync(outside)).toEqual([]);

  rmSync(join(folder, '.github'));
  mkdirSync(join(folder, '.github'));
  writeFileSync(join(folder, '.github/workflows'), '');
  await expect(init(folder)).rejects.toThrow('cannot be written');
  expect(filesIn(folder)).toEqual({ '.github/workflows': '' });
});
