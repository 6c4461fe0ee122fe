import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const CACHE = fileURLToPath(new URL('../../.cache/tools', import.meta.url));

/** The programs that the tests cannot do without, and the conda-forge packages of each. */
const PACKAGES = {
  actionlint: 'actionlint',
  cosign: 'cosign',
  crane: 'crane',
  etcd: 'etcd',
  flux: 'flux=2',
  helm: 'kubernetes-helm',
  // A fetched API server brings its own kubectl, since the machine's may be too old for it.
  'kube-apiserver': ['kubernetes-server=1.34', 'kubernetes-client=1.34'],
  'kube-controller-manager': 'kubernetes-server=1.34',
  kubectl: 'kubernetes-client=1.34',
  kustomize: 'kustomize',
};

export function findTool(name) {
  return process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
}

/** Puts every required program on PATH, fetching those that the machine lacks. */
export function provideTools() {
  const { KUBEBUILDER_ASSETS, PATH } = process.env;
  process.env.PATH = [KUBEBUILDER_ASSETS, join(CACHE, 'bin'), PATH].filter(Boolean).join(delimiter);

  const missing = Object.keys(PACKAGES).filter((tool) => !findTool(tool));
  if (missing.length === 0) return;
  const packages = [...new Set(missing.flatMap((tool) => PACKAGES[tool]))];
  if (!findTool('micromamba')) {
    throw new Error(
      `The tests need ${missing.join(', ')}. Put them on PATH or in KUBEBUILDER_ASSETS, ` +
        `or install micromamba, and the tests fetch them from conda-forge (${packages.join(' ')}).`,
    );
  }
  console.error(`\nFetching ${packages.join(', ')} from conda-forge into ${CACHE}`);
  const verb = existsSync(join(CACHE, 'conda-meta')) ? 'install' : 'create';
  execFileSync('micromamba', [verb, '--yes', '--quiet', '--prefix', CACHE, '--channel', 'conda-forge', ...packages], {
    stdio: ['ignore', 2, 2],
  });
}
