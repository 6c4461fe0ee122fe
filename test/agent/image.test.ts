import { chmodSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_BASE, ENTRYPOINT, IMAGE_PATH, IMAGE_USER } from '../../src/image/layout.js';
import { packFiles } from '../../src/ocm/tar.js';
import { tempDir } from '../support/cleanup.js';
import { cli, PROJECT, TestFleet } from '../support/fleet.js';
import { run } from '../support/process.js';
import { startRegistry } from '../support/registry.js';
import { startAgent } from './support/agent-process.js';
import { setStage } from './support/stage.js';

let host, base;
const crane = async (...args) => (await run('crane', args)).trim();
const push = (...args) => cli(['image', 'push', '--base', base, ...args]);

beforeAll(async () => {
  ({ host } = await startRegistry());
  const layer = join(tempDir(), 'base.tar');
  writeFileSync(layer, packFiles(new Map([['etc/base', Buffer.from('base')]])));
  const plain = await crane('append', '--oci-empty-base', '-f', layer, '-t', `${host}/base:plain`);
  const variants = [];
  for (const platform of ['linux/amd64', 'linux/arm64'])
    variants.push(await crane('mutate', plain, '--cmd=node', '--set-platform', platform));
  base = `${host}/base:1`;
  await crane('index', 'append', ...variants.flatMap((variant) => ['-m', variant]), '-t', base);
});

test("the image's own files and command run the agent from a read-only folder", async () => {
  const tag = `${host}/team/agent:1`;
  const { code, stdout } = await push('--tag', tag);
  expect([code, stdout]).toEqual([0, `${host}/team/agent@${await crane('digest', tag)}\n`]);
  const { manifests } = JSON.parse(await crane('manifest', tag));
  expect(manifests.map(({ platform }) => platform.architecture)).toEqual(['amd64', 'arm64']);
  const { config } = JSON.parse(await crane('config', tag));
  expect(config).toEqual({ Entrypoint: ENTRYPOINT, User: IMAGE_USER, Env: [`PATH=${IMAGE_PATH}`] });

  const root = join(tempDir(), 'root');
  mkdirSync(root);
  await crane('export', tag, `${root}.tar`);
  await run('tar', ['-xpf', `${root}.tar`, '-C', root]);
  // Readable under any UID.
  expect(statSync(join(root, 'agent.mjs')).mode & 0o777).toBe(0o644);
  symlinkSync(process.execPath, join(root, 'node'));
  chmodSync(root, 0o555);

  const stage = await setStage();
  const [program, ...args] = config.Entrypoint;
  // Node's permission model refuses every write, even to root.
  const readOnly = [
    process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission',
    '--allow-fs-read=*',
  ];
  const network = process.allowedNodeEnvironmentFlags.has('--allow-net') ? ['--allow-net'] : [];
  const command = [
    join(root, program),
    ...readOnly,
    ...network,
    ...args.map((arg) => (arg.startsWith('/') ? root + arg : arg)),
  ];
  stage.agent = await startAgent(stage.cluster, { command }).finally(() => chmodSync(root, 0o755));
  await stage.install('alpha');
  expect((await stage.agent.stop('SIGTERM')).code).toBe(0);

  const { spec } = await stage.cluster.get('deployment', 'kyma-gitops-agent', '-n', 'kyma-gitops');
  const pod = (spec) => ({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'agent' }, spec });
  const admit = (spec) => stage.cluster.request('POST', '/api/v1/namespaces/kyma-gitops/pods?dryRun=All', pod(spec));
  await admit(spec.template.spec);
  await expect(admit({ ...spec.template.spec, securityContext: {} })).rejects.toThrow(
    'violates PodSecurity \\"restricted',
  );
});

test('it pushes to the image of the settings, once with --if-missing, and always the same bytes', async () => {
  const fleet = new TestFleet({ agent: { image: `${host}/fleet/agent:2` } });
  const first = await push('--source', fleet.source, '--if-missing');
  const second = await push('--source', fleet.source, '--if-missing');
  expect([first.stderr, second.stderr]).toEqual([
    expect.stringContaining('Pushed'),
    expect.stringContaining('exists already'),
  ]);
  expect(second.stdout).toBe(first.stdout);
  expect((await push('--source', fleet.source)).stdout).toBe(first.stdout);
});

test('a bad reference or a missing base is a plain error', async () => {
  expect(await push('--tag', `user:secret@${host}/agent:1`)).toMatchObject({
    code: 1,
    stderr: expect.not.stringContaining('secret@'),
  });
  expect((await push('--tag', `${host}/agent@sha256:${'0'.repeat(64)}`)).stderr).toContain('pinned to a digest');
  expect(await push('--tag', `${host}/agent:1`, '--base', `${host}/none:1`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('crane failed'),
  });
});

test('the Dockerfile builds the same', () => {
  const lines = readFileSync(join(PROJECT, 'Dockerfile'), 'utf8').split('\n');
  const entrypoint = `ENTRYPOINT ${JSON.stringify(ENTRYPOINT).replaceAll(',', ', ')}`;
  expect(lines).toEqual(
    expect.arrayContaining([`ARG BASE=${DEFAULT_BASE}`, `ENV PATH=${IMAGE_PATH}`, `USER ${IMAGE_USER}`, entrypoint]),
  );
});
