import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { render } from '../../src/fleet/render.js';
import { RenderedFleet } from '../../src/output/rendered-fleet.js';
import { writeYamlStream } from '../../src/yaml/write.js';
import { tempDir } from './cleanup.js';
import { tryRun } from './process.js';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(PROJECT, 'dist/bin/main.js');
export const DEMO = join(PROJECT, 'fixtures/fleet');

const API_VERSION = 'operator.kyma-project.io/v1beta2';

/** Runs the built command, and gives {code, stdout, stderr}. */
export const cli = (args, options = {}) => tryRun(process.execPath, [CLI, ...args], options);

export const git = (folder, ...args) =>
  execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
    cwd: folder,
    encoding: 'utf8',
    stdio: 'pipe',
  }).trim();

/** Every file under a folder, by relative path. */
export function filesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => relative(folder, join(entry.parentPath, entry.name))).sort();
  return Object.fromEntries(
    paths.filter((path) => !path.startsWith('.git/')).map((path) => [path, readFileSync(join(folder, path), 'utf8')]),
  );
}

export const configMap = (name, data = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, namespace: 'kyma-system' },
  data,
});

export const deployment = (name, image) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name, namespace: 'kyma-system' },
  spec: {
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: { containers: [{ name: 'manager', image }] } },
  },
});

/** A source folder in a git repository of its own, with an output folder beside it. */
export class TestFleet {
  root = tempDir();
  source = join(this.root, 'source');
  out = join(this.root, 'out');

  constructor(settings = {}, { inGit = true } = {}) {
    this.settings(settings);
    if (inGit) this.git('init', '--quiet', '--initial-branch=main');
  }

  /** Takes text, bytes, a document or a list of documents. */
  write(path, content) {
    const file = join(this.source, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(
      file,
      typeof content === 'string' || Buffer.isBuffer(content) ? content : writeYamlStream([content].flat()),
    );
    return this;
  }

  read(path) {
    return readFileSync(join(this.source, path), 'utf8');
  }

  remove(path) {
    rmSync(join(this.source, path), { recursive: true });
    return this;
  }

  /** Replaces all but the required settings. */
  settings(settings) {
    return this.write('kyma-gitops.yaml', {
      output: { url: 'https://git.example.com/fleet.git' },
      agent: { image: 'registry.example.com/agent:0.1.0' },
      ...settings,
    });
  }

  /** `objects` may be a manifest's text. Other keys go into the template's spec. */
  module(
    name,
    version,
    {
      objects = [deployment(name, `registry.example.com/${name}:${version}`)],
      labels,
      ...spec
    }: Record<string, never> = {},
  ) {
    const id = [version, spec.channel].filter(Boolean).join('-');
    return this.write(`modules/${name}/manifest-${id}.yaml`, objects).write(`modules/${name}/template-${id}.yaml`, {
      apiVersion: API_VERSION,
      kind: 'ModuleTemplate',
      metadata: { name: `${name}-${id}`, labels },
      spec: { moduleName: name, version, resources: [{ name: 'rawManifest', link: `manifest-${id}.yaml` }], ...spec },
    });
  }

  /** Writes the ModuleReleaseMeta, such as `channels('keda', {regular: '1.0.0'})`. */
  channels(name, versions, spec = {}) {
    const channels = versions && Object.entries(versions).map(([channel, version]) => ({ channel, version }));
    return this.write(`modules/${name}/release.yaml`, {
      apiVersion: API_VERSION,
      kind: 'ModuleReleaseMeta',
      metadata: { name },
      spec: { moduleName: name, channels, ...spec },
    });
  }

  /** A module is a name or an entry. Other keys go into the spec. */
  cluster(name, modules, { labels, annotations, ...spec }: Record<string, never> = {}) {
    return this.write(`clusters/${name}.yaml`, {
      apiVersion: API_VERSION,
      kind: 'Kyma',
      metadata: { name, labels, annotations },
      spec: {
        channel: 'regular',
        modules: modules && modules.map((entry) => (typeof entry === 'string' ? { name: entry } : entry)),
        ...spec,
      },
    });
  }

  git(...args) {
    return git(this.source, ...args);
  }

  commit(message = 'Change the fleet') {
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '-m', message);
    return this;
  }

  render(options = {}) {
    return render({ source: this.source, out: this.out, ...options });
  }

  /** Commits and renders, and throws on any error. */
  async deliver(options = {}) {
    const result = await this.commit().render(options);
    if (result.errors.length > 0) throw new Error(JSON.stringify(result.errors, null, 2));
    return result;
  }

  /** Runs the built command in the source folder. */
  cli(...args) {
    return cli(args, { cwd: this.source });
  }

  get rendered() {
    return new RenderedFleet(this.out);
  }

  /** One module's entry in the cluster's expectation. */
  entry(cluster, module) {
    return this.rendered.expectation(cluster).modules.find(({ name }) => name === module);
  }

  files() {
    return filesIn(this.out);
  }
}
