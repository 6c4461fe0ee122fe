import { devNull } from 'node:os';
import type { HelmSettings } from '../model/settings/ocm.js';
import type { Files } from '../ocm/files.js';
import { fail } from '../problem/problem.js';
import { childPath, startOf, type Tree } from '../source/tree.js';
import { writeYaml } from '../yaml/write.js';
import { FileGatherer, runOnFiles } from './folder.js';

export const CHART_FILE = 'Chart.yaml';
// Helm's own default changes with its version, and with it the output.
const DEFAULT_KUBE_VERSION = '1.34.0';
const MAX_RELEASE_NAME = 53;

export interface Release extends HelmSettings {
  name: string;
  namespace: string;
  values?: Record<string, unknown>;
}

/** The chart's files under `chart/`. */
export function gatherChart(tree: Tree, folder: string): Files {
  const gatherer = new FileGatherer(tree);
  gatherer.addFolder(folder, (name) => name === '.helmignore' || !name.startsWith('.'));
  const start = childPath(folder, '').length;
  return new Map([...gatherer.files].map(([path, content]) => [`chart/${path.slice(start)}`, content]));
}

/** Renders twice, since output that changes by itself would make a new revision in every run. */
export async function runHelm(tree: Tree, folder: string, title: string, release: Release): Promise<Buffer> {
  const { name, namespace, values = {}, kubeVersion = DEFAULT_KUBE_VERSION, apiVersions = [] } = release;
  const files = gatherChart(tree, folder);
  const position = startOf(title);
  for (const [path, content] of files) {
    if (path.endsWith('values.schema.json') && /"\$ref"\s*:\s*"(?:https?|file):/i.test(content.toString())) {
      const message = `${path} refers to a schema by URL, and rendering fetches nothing. Copy that schema into it.`;
      fail('remote-schema', message, position);
    }
  }
  const args = [
    ...['template', name.slice(0, MAX_RELEASE_NAME).replace(/-+$/, ''), './chart', '--values=-', '--include-crds'],
    ...['--skip-tests', `--namespace=${namespace}`, `--kube-version=${kubeVersion}`],
    ...apiVersions.map((version) => `--api-versions=${version}`),
  ];
  const env = { KUBECONFIG: devNull, HELM_NO_PLUGINS: '1', TZ: 'UTC' };
  const run = (chart: Files): Promise<Buffer> =>
    runOnFiles(chart, 'helm', args, { env, position, input: writeYaml(values) });
  const [first, second] = await Promise.all([run(files), run(withLaterClock(files))]);
  if (first.equals(second)) return first;
  const fault = `This chart's output differs from run to run, in ${firstDifference(first, second)}`;
  const remedy = 'Give it values that fix the field, or that name an existing Secret.';
  return fail('unstable-chart', `${fault}: it uses random values, new certificates or the time. ${remedy}`, position);
}

/** Two runs in the same second would not show that a template reads the clock. */
function withLaterClock(files: Files): Files {
  const tokens = /"(?:[^"\\]|\\.)*"|`[^`]*`|\/\*.*?\*\/|(?<![.$\w])now\b/gs;
  const shift = (action: string): string =>
    action.replace(tokens, (token) => (token === 'now' ? '(dateModify "9999h1m1s" now)' : token));
  const later = (content: Buffer): Buffer =>
    Buffer.from(content.toString().replace(/\{\{(?:(?!\{\{).)*?\}\}/gs, shift));
  return new Map(
    [...files].map(([path, content]) => [
      path,
      path.includes('/templates/') && content.includes('now') ? later(content) : content,
    ]),
  );
}

// Names the template and the field, but not the value, which may be a password.
function firstDifference(first: Buffer, second: Buffer): string {
  const [lines, others] = [first.toString().split('\n'), second.toString().split('\n')];
  const upTo = lines.slice(0, lines.findIndex((line, index) => line !== others[index]) + 1);
  const template = upTo.findLast((line) => line.startsWith('# Source: '))?.replace('# Source: ', '') ?? 'its output';
  const [, field] = /^[\s-]*([\w./-]+): /.exec(upTo.at(-1) ?? '') ?? [];
  return field ? `"${field}" of ${template}` : template;
}
