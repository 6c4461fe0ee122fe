import { cpSync, existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../support/cleanup.js';
import { filesIn, git, PROJECT } from '../support/fleet.js';
import { run } from '../support/process.js';

// These fetch the dependencies with npm, as a user's install does.
const SLOW = 600_000;

const npm = (cwd: string, ...args: string[]) =>
  run('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd, env: { NODE_OPTIONS: undefined } });

/** The work tree as a fresh clone would have it. Packing builds, which must not touch the dist that other tests run. */
function freshClone() {
  const folder = tempDir();
  const files = git(PROJECT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((path) => path && existsSync(join(PROJECT, path)))) {
    cpSync(join(PROJECT, file), join(folder, file));
  }
  git(folder, 'init', '--quiet');
  git(folder, 'add', '--all');
  git(folder, 'commit', '--quiet', '-m', 'Copy the project');
  return folder;
}

/** Gives the new fleet's folder. */
async function initAndRender(command: string) {
  const cwd = tempDir();
  await run(command, ['init'], { cwd });
  await run(command, ['render'], { cwd });
  expect(await run(command, ['get', 'modules'], { cwd })).toMatch(/dev +hello +1\.0\.0/);
  return cwd;
}

test(
  'from npm pack, and again from the packed copy that its init leaves for the CI job',
  async () => {
    const [clone, prefix, tool] = [freshClone(), tempDir(), tempDir()];
    symlinkSync(join(PROJECT, 'node_modules'), join(clone, 'node_modules'));
    const tarball = (await npm(clone, 'pack', '--silent')).trim().split('\n').at(-1);
    await npm(clone, 'install', '--global', '--prefix', prefix, `./${tarball}`);
    const first = await initAndRender(join(prefix, 'bin/kyma-gitops'));

    await run('sh', ['.kyma-gitops/install.sh', tool], { cwd: first, env: { npm_config_prefer_offline: 'true' } });
    const second = await initAndRender(join(tool, 'bin/kyma-gitops'));
    expect(filesIn(join(second, 'out'))).toEqual(filesIn(join(first, 'out')));
  },
  SLOW,
);

test(
  'from a git URL',
  async () => {
    const project = tempDir();
    writeFileSync(join(project, 'package.json'), '{}');
    await npm(project, 'install', `git+file://${freshClone()}`);
    await initAndRender(join(project, 'node_modules/.bin/kyma-gitops'));
  },
  SLOW,
);
