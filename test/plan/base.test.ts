import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../support/fleet.js';
import { startGitServer } from '../support/git-server.js';
import { run } from '../support/process.js';
import { ReleasingFleet } from './fleets.js';

let server;
let repositories = 0;
beforeAll(async () => (server = await startGitServer()));

/** A fleet whose output is to live on a server. */
async function hosted() {
  const remote = await server.createRepository(`fleet-${repositories++}`);
  const fleet = new ReleasingFleet({ output: { url: remote.url, path: 'live' } })
    .release('keda', '1.0.0')
    .cluster('a', ['keda']);
  fleet.commit().git('remote', 'add', 'origin', remote.url);
  const push = async () => {
    await fleet.deliver({ push: true });
    rmSync(fleet.out, { recursive: true });
    return git(remote.folder, 'rev-parse', 'rendered');
  };
  const steps = async (options) => (await fleet.plan(options)).groups.map(({ from, to }) => [from, to]);
  return { fleet, remote, push, steps };
}

test('the branch is fetched first, however stale the local refs are', async () => {
  const { fleet, push, steps } = await hosted();
  const first = await push();
  await run('git', ['fetch', '--quiet', 'origin', 'rendered:rendered'], { cwd: fleet.source });
  fleet.release('keda', '1.1.0');
  await push();
  fleet.release('keda', '1.2.0');
  const refs = fleet.git('for-each-ref', 'refs/heads');
  for (const base of ['rendered', 'origin/rendered', 'refs/heads/rendered'])
    expect(await steps({ base })).toEqual([['1.1.0', '1.2.0']]);
  expect(await steps({ base: first })).toEqual([['1.0.0', '1.2.0']]);
  expect(fleet.git('for-each-ref', 'refs/heads')).toBe(refs);
  expect((await fleet.run('explain', 'a', 'keda', '--base', 'rendered')).stdout).toMatch(/rendered +1\.1\.0/);
});

test('only an output branch that provably does not exist means a first render', async () => {
  const { fleet, push } = await hosted();
  expect((await fleet.plan({ base: 'rendered' })).isFirstRender).toBe(true);
  await push();
  await expect(fleet.plan({ base: 'renderd' })).rejects.toThrow('names no branch or commit');
  await expect(fleet.plan({ base: 'main' })).rejects.toThrow('has no rendered output');
  const unreachable = await fleet.run('plan', '--base', 'rendered', '--remote', join(fleet.root, 'nowhere.git'));
  expect(unreachable).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('cannot be fetched') });
});
