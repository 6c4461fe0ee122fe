import { basename, join } from 'node:path';
import { editFiles } from '../edit/edit-files.js';
import { namespaceToCreate, readObjects } from '../manifest/objects.js';
import { defaultComponentName } from '../model/template.js';
import { fail, type Problem } from '../problem/problem.js';
import { KYMA_NAMESPACE } from '../record/names.js';
import type { KubeObject } from '../record/object.js';
import { ComponentName, DnsLabel, FreeObject } from '../schema/schema.js';
import { validate } from '../schema/validate.js';
import { writeAtomically } from '../tool/write-atomically.js';
import { within } from '../yaml/origin.js';
import { readYaml } from '../yaml/read.js';
import { writeYaml, writeYamlStream } from '../yaml/write.js';
import { CONFIG_FILE, readModuleConfig } from './module-config.js';
import { foreseenProblems, objectsOf, parseDefaultCR } from './module.js';
import { type Manifest, readManifest } from './read-manifest.js';
import { configText, DEFAULT_CR_FILE, instanceOf, MANIFEST_FILE, ownCrd, starterCrd } from './scaffold-files.js';
import { upstreamWarnings } from './template-files.js';
import { readFileIfThere, readUserFile, readUserText } from './user-file.js';

const FIRST_VERSION = '0.1.0';

export interface ScaffoldOptions {
  /** Default: a folder with the module's name. */
  to?: string;
  /** A chart, a kustomization or a manifest: a path or a URL. Without it, the module is empty. */
  from?: string;
  /** A file of values for the chart. */
  values?: string;
  /** For objects that name none. Default for a chart: kyma-system. */
  namespace?: string;
  /** A file with the module's own default CR. */
  defaultCR?: string;
  version?: string;
  /** Replace the manifest of a module that is there, and set its version. Its other files stay. */
  update?: boolean;
}

export interface ScaffoldResult {
  written: string[];
  warnings: Problem[];
}

/** Starts a module. `name` is its own name, or its whole OCM component name. */
export async function scaffoldModule(name: string, options: ScaffoldOptions = {}): Promise<ScaffoldResult> {
  const module = basename(name);
  const component = name.includes('/') ? name : defaultComponentName(module);
  requireName(module, DnsLabel);
  requireName(component, ComponentName);
  const folder = options.to ?? module;
  const path = (file: string): string => join(folder, file);

  const given = await givenManifest(module, options);
  const givenCR = options.defaultCR === undefined ? undefined : await readUserText(options.defaultCR);
  const crd = ownCrd(module, objectsOf(given)) ?? starterCrd(module);
  // The author may have grown the starter CRD since, so an update keeps it as it is.
  const crds = options.update ? starterCrdIn(path(MANIFEST_FILE), module) : givenCR ? [] : [crd];
  const manifest = withObjects(given, [...namespaceFor(options), ...crds]);
  const defaultCR = givenCR && parseDefaultCR(givenCR);
  const warnings = [...manifest.warnings, ...foreseenProblems({ manifest, defaultCR })];

  if (options.update) return { written: update(folder, module, manifest, options.version), warnings };
  const config = configText(component, module, options.version ?? FIRST_VERSION, objectsOf(manifest));
  const files = new Map([
    [path(MANIFEST_FILE), manifest.text],
    [path(DEFAULT_CR_FILE), givenCR?.text ?? writeYaml(instanceOf(crd))],
    [path(CONFIG_FILE), config],
  ]);
  warnings.push(...upstreamWarnings(readModuleConfig({ file: path(CONFIG_FILE), text: config })));
  const taken = [...files].find(([file, text]) => (readFileIfThere(file)?.toString() ?? text) !== text);
  if (taken) fail('exists', `${taken[0]} exists. Name another folder with --to, or renew a module with --update.`);
  for (const [file, text] of files) writeAtomically(file, text);
  return { written: [...files.keys()], warnings };
}

function requireName(name: string, schema: typeof DnsLabel): void {
  if (name.length <= Number(schema.maxLength) && new RegExp(String(schema.pattern)).test(name)) return;
  fail(
    'invalid-name',
    `${JSON.stringify(name)} cannot name a module. Use ${schema.patternHint}, ${schema.maxLength} at most.`,
  );
}

async function givenManifest(module: string, { from, values, namespace }: ScaffoldOptions): Promise<Manifest> {
  if (from === undefined) {
    if (values !== undefined) fail('unused-values', 'Values are for a chart. Name it with --from.');
    return { text: '', documents: [], warnings: [] };
  }
  const [document] = values === undefined ? [] : readYaml(await readUserText(values));
  return readManifest(from, { name: module, namespace, values: document && validate(FreeObject, document) });
}

// Helm leaves the release's namespace to whoever installs the chart.
function namespaceFor({ namespace: name = KYMA_NAMESPACE }: ScaffoldOptions): KubeObject[] {
  return name === KYMA_NAMESPACE ? [] : namespaceToCreate(name);
}

function isSame(a: KubeObject, b: KubeObject): boolean {
  return a.kind === b.kind && a.metadata.name === b.metadata.name;
}

function starterCrdIn(file: string, module: string): KubeObject[] {
  return readObjects(readUserFile(file)).flatMap(({ object }) => (isSame(object, starterCrd(module)) ? object : []));
}

function withObjects(manifest: Manifest, objects: readonly KubeObject[]): Manifest {
  const added = objects.filter((object) => !objectsOf(manifest).some((other) => isSame(object, other)));
  if (added.length === 0) return manifest;
  const text = writeYamlStream([...added, ...objectsOf(manifest)]);
  return { ...manifest, text };
}

function update(folder: string, module: string, manifest: Manifest, version?: string): string[] {
  const { text } = readUserFile(join(folder, CONFIG_FILE));
  const config = readModuleConfig({ file: CONFIG_FILE, text }, version);
  if (config.module !== module || join(config.manifest) !== MANIFEST_FILE) {
    fail('not-scaffolded', `${folder} is not the module ${module} with a ${MANIFEST_FILE}. Check the name and --to.`);
  }
  writeAtomically(join(folder, MANIFEST_FILE), manifest.text);
  const edited = editFiles(folder, [{ action: 'set', at: within(config.origin, 'version'), value: config.version }]);
  return [MANIFEST_FILE, ...edited].map((file) => join(folder, file));
}
