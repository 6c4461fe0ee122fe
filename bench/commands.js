// The other commands, on a fleet in git that has a channel bump pending.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { clusterName, generateFleet, kyma, writeChannels, writeFile } from './fleet.js';
import { cli, freshPath, git } from './measure.js';

function controlPlaneDump(source, size) {
  const catalog = readdirSync(join(source, 'modules'), { recursive: true })
    .filter((path) => /(?:template|channels)\.yaml$/.test(path))
    .map((path) =>
      parse(
        readFileSync(join(source, 'modules', path), 'utf8').replace(
          'manifest.yaml',
          'https://example.com/manifest.yaml',
        ),
      ),
    );
  const kymas = Array.from({ length: size }, (_, index) => {
    const cluster = kyma(index);
    const modules = cluster.spec.modules.map(({ name }) => ({
      name,
      state: 'Ready',
      version: '1.0.0',
      channel: 'regular',
    }));
    return { ...cluster, status: { state: 'Ready', modules } };
  });
  const folder = freshPath();
  writeFile(folder, 'dump.yaml', { apiVersion: 'v1', kind: 'List', items: [...catalog, ...kymas] });
  return join(folder, 'dump.yaml');
}

export function commandCases(size) {
  const [source, out] = [freshPath(), freshPath()];
  generateFleet(source, size);
  const inSource = (...args) => cli(args, source);
  const commitAll = () => [git(['add', '--all'], source), git(['commit', '--quiet', '-m', 'Change'], source)];
  git(['init', '--quiet'], source);
  commitAll();
  inSource('render', '--commit', '--out', out);
  git(['tag', 'before-bump', 'rendered'], source);
  const { name: module } = kyma(1).spec.modules[0];
  writeChannels(source, module, { regular: '1.1.0', fast: '1.1.0' });
  commitAll();
  git(['gc', '--quiet'], source);
  const dump = controlPlaneDump(source, size);
  const cluster = clusterName(1);

  return {
    'render, a channel bump': () => {
      const copy = freshPath();
      cpSync(out, copy, { recursive: true });
      return inSource('render', '--out', copy);
    },
    'render --ref': () => inSource('render', '--ref', 'HEAD', '--out', freshPath()),
    'render --commit, a first commit': () => {
      git(['update-ref', '-d', 'refs/heads/rendered'], source);
      git(['gc', '--quiet', '--prune=now'], source);
      return inSource('render', '--commit', '--out', freshPath());
    },
    'render --commit, a channel bump': () => {
      git(['update-ref', 'refs/heads/rendered', 'before-bump'], source);
      git(['gc', '--quiet', '--prune=now'], source);
      return inSource('render', '--commit', '--out', freshPath());
    },
    "Git's own add and commit of that output": () => {
      const gitDir = freshPath();
      git(['init', '--quiet', '--bare', gitDir]);
      const steps = [
        ['add', '--all'],
        ['commit', '--quiet', '-m', 'Render'],
      ];
      const times = steps.map((step) => git(['--git-dir', gitDir, '--work-tree', out, ...step], out).seconds);
      return { seconds: times[0] + times[1] };
    },
    'plan, a channel bump': () => inSource('plan', '--out', out),
    explain: () => inSource('explain', cluster, module, '--out', out),
    'get modules': () => inSource('get', 'modules', '--out', out),
    'get manifests': () => inSource('get', 'manifests', cluster, '--out', out),
    'get resources': () => inSource('get', 'resources', cluster, '--out', out),
    'get images': () => inSource('get', 'images', '--out', out),
    'module enable -l': () => {
      const result = inSource('module', 'enable', 'broker', '-l', 'tier');
      git(['checkout', '--quiet', '.'], source);
      return result;
    },
    import: () => inSource('import', dump, '--to', freshPath()),
    '--help': () => inSource('--help'),
  };
}
