import { existsSync, statSync } from 'node:fs';
import { posix } from 'node:path';
import { Repository } from '../git/repository.js';
import { outputLocation } from '../model/delivery.js';
import { SETTINGS_FILE } from '../model/settings/settings.js';
import { fail } from '../problem/problem.js';
import { folderTree } from '../source/folder-tree.js';
import { childPath, readText, type Tree } from '../source/tree.js';
import { type Asset, assetsWith, sourcePath } from './assets.js';
import { editorSchemas } from './editor-schemas.js';
import { isOnGitLab } from './hosting.js';
import { type NewFiles, writeNewFiles, type Written } from './new-files.js';
import { packedCopy } from './packed-copy.js';
import { GITLAB_PIPELINE, type Provider, PROVIDERS } from './providers.js';
import {
  PLACEHOLDER_REGISTRY,
  PLACEHOLDER_URL,
  SCHEMA_FOLDER,
  type SettingsChoices,
  settingsText,
} from './settings-text.js';
import { type Surroundings, surroundingsOf } from './surroundings.js';

export interface InitOptions extends SettingsChoices {
  ci?: keyof typeof PROVIDERS;
  /** The branch that holds the reviewed source. */
  branch?: string;
  /** The fleet's folder in the repository. */
  source?: string;
  example?: boolean;
  /** The jobs that plan and render. Default: true. */
  fleetJobs?: boolean;
  /** Adds the submission process, with these code owners. */
  owners?: string[];
}

export interface InitResult extends Written {
  /** What is left for the user to do, in order. */
  steps: string[];
}

const TOOL_FILES = ['README.md', 'install.sh', 'use-https.sh', 'comment.mjs', 'compliance.mjs'];

const EXAMPLE = {
  'clusters/dev.yaml': 'example/cluster.yaml',
  'modules/hello/channels.yaml': 'example/channels.yaml',
  'modules/hello/template-1.0.0.yaml': 'example/template.yaml',
  'modules/hello/manifest-1.0.0.yaml': 'example/manifest.yaml',
};

/** Makes a fleet repository, or adds to one what it lacks. It overwrites nothing. */
export async function init(folder: string, options: InitOptions = {}): Promise<InitResult> {
  if (existsSync(folder) && !statSync(folder).isDirectory()) fail('no-source', `${folder} is a file. Name a folder.`);
  const { example = true, fleetJobs = true, owners = [] } = options;
  const source = sourcePath(options.source ?? '.');
  const found = await surroundingsOf(folder, source);
  const tree = folderTree(folder);

  const url = found.settings?.output.url ?? options.url ?? found.url;
  const schemas = posix.relative(`/${source}`, `/${SCHEMA_FOLDER}`);
  const branch = options.branch ?? found.branch ?? 'main';
  const outputBranch = found.settings ? outputLocation(found.settings).branch : 'rendered';
  const asset = assetsWith({ branch, outputBranch, source, schemas, owners });
  const usesGitLab = tree.read(GITLAB_PIPELINE) !== undefined || isOnGitLab(url ?? '');
  const provider: Provider = PROVIDERS[options.ci ?? (usesGitLab ? 'gitlab' : 'github')];

  const inSource = Object.entries({ '.gitignore': 'gitignore', ...(example && !found.hasFleet && EXAMPLE) });
  const assets = {
    ...Object.fromEntries(inSource.map(([path, name]) => [childPath(source, path), name])),
    'README.md': 'README.md',
    ...provider.shared,
    ...(fleetJobs && provider.fleetJobs),
    ...(owners.length > 0 && submissionAssets(provider, tree)),
  };
  const settingsPath = childPath(source, SETTINGS_FILE);
  const result = writeNewFiles(
    folder,
    new Map([
      [settingsPath, found.settings ? '' : settingsText({ ...options, url }, schemas)],
      ...Object.entries(assets).map(([path, name]) => [path, asset(name)] as const),
      ...toolFiles(asset),
    ]),
  );
  if (!found.repository) await new Repository(folder).run(['init', '--quiet', `--initial-branch=${branch}`]);

  const textOf = (path: string): string => readText(tree, path)?.text ?? '';
  const steps = [
    ...misplacedFolder(folder, found),
    ...settingsSteps(settingsPath, textOf(settingsPath), found.settings ? options : {}),
    ...Object.entries(assets).flatMap(([path, name]) => missingLines(path, textOf(path), name, asset)),
    ...(fleetJobs ? provider.fleetSteps : []),
    ...(owners.length > 0
      ? [`Name the keys that sign your images under verify: in ${settingsPath}.`, ...provider.submissionSteps]
      : []),
    `Commit, and push to ${branch}.`,
    ...(fleetJobs ? ['Connect each cluster: kyma-gitops bootstrap CLUSTER | kubectl apply --server-side -f -'] : []),
  ];
  return { ...result, steps };
}

function toolFiles(asset: Asset): NewFiles {
  return new Map<string, string | Buffer>([
    ['.kyma-gitops/kyma-gitops.tgz', packedCopy()],
    ...TOOL_FILES.map((name) => [`.kyma-gitops/${name}`, asset(`tool/${name}`)] as const),
    ...['gitignore', 'gitattributes'].map((name) => [`.kyma-gitops/.${name}`, asset(`tool/${name}`)] as const),
    ...[...editorSchemas()].map(([name, text]) => [`${SCHEMA_FOLDER}/${name}`, text] as const),
  ]);
}

// A second CODEOWNERS or template would silently take the place of the one that is there.
function submissionAssets(
  { submissionJob, codeOwners, requestTemplate }: Provider,
  tree: Tree,
): Record<string, string> {
  const placeAmong = (paths: [string, ...string[]]): string =>
    paths
      .flatMap((path) =>
        tree
          .list(posix.dirname(path))
          .map(({ name }) => childPath(posix.dirname(path), name))
          .filter((present) => present.toLowerCase() === path.toLowerCase()),
      )
      .at(0) ?? paths[0];
  return { ...submissionJob, [placeAmong(codeOwners)]: 'CODEOWNERS', [placeAmong(requestTemplate)]: 'pull-request.md' };
}

function misplacedFolder(folder: string, { repository }: Surroundings): string[] {
  const path = repository?.pathOf(folder) ?? '.';
  if (!repository || path === '.') return [];
  return [
    `CI reads only a repository's root, and this folder is inside ${repository.folder}. Run \`git init\` in it, or run \`init --source ${path}\` at that root.`,
  ];
}

function settingsSteps(path: string, text: string, unused: SettingsChoices): string[] {
  const { url, engine, topology, agentImage, gitSecret, pullSecret } = unused;
  const lacking = [url, engine, topology, agentImage, gitSecret, pullSecret].filter(
    (value) => value !== undefined && !text.replace(/#.*/g, '').includes(value),
  );
  return [
    lacking.length > 0 && `${path} was kept, so set this there yourself: ${lacking.join(', ')}.`,
    text.includes(PLACEHOLDER_URL) && `Set output.url in ${path} to this repository's URL.`,
    text.includes(`image: ${PLACEHOLDER_REGISTRY}/`) && `Set agent.image in ${path} to a name that CI may push.`,
  ].filter((step) => step !== false);
}

// These assets are a line or two that belong in a file which the user may have already.
const FRAGMENTS = new Set(['gitignore', 'CODEOWNERS', 'pull-request.md', 'gitlab/gitlab-ci.yml']);

function missingLines(path: string, text: string, name: string, asset: Asset): string[] {
  if (!FRAGMENTS.has(name)) return [];
  const lines = asset(name)
    .split('\n')
    .filter((line) => /^[^#<]/.test(line));
  if (text.includes(lines.at(-1)?.trim() ?? '')) return [];
  return [`${path} was kept. Add to it:\n${lines.map((line) => `       ${line}`).join('\n')}`];
}
