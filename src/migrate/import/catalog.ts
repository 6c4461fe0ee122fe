import { isUrl } from '../../manifest/vendored.js';
import { append } from '../../memo/memo.js';
import { type Catalog, catalogModule } from '../../model/catalog.js';
import { conflictBetween } from '../../model/duplicates.js';
import { readReleaseMeta, type ReleaseMeta } from '../../model/release-meta.js';
import { moduleNameOf, readTemplate, type Template } from '../../model/template.js';
import { sameVersion } from '../../model/version.js';
import { ProblemError } from '../../problem/problem.js';
import { KYMA_API_VERSION, KYMA_GROUP } from '../../record/names.js';
import { isRecord, type KubeObject, valueAt } from '../../record/object.js';
import type { Files } from '../../render/layout.js';
import type { YamlDocument } from '../../yaml/read.js';
import { writeYaml } from '../../yaml/write.js';
import { withoutCredentials } from './credentials.js';
import type { Inventory } from './inventory.js';
import { ownLabels } from './labels.js';
import type { Report } from './report.js';

export interface ImportedCatalog {
  /** What the tree will have: its own objects, and the new ones. */
  catalog: Catalog;
  /** Modules with an object that was left out, so that their channels cannot be relied on. */
  incomplete: Set<string>;
  added: Template[];
  files: Files;
}

/** What the tree has already wins over the dump. */
export function importCatalog(inventory: Inventory, existing: Catalog, report: Report): ImportedCatalog {
  const templates = new Map([...existing].map(([name, module]) => [name, [...module.templates]]));
  const releases = new Map<string, ReleaseMeta>();
  const imported: ImportedCatalog = { catalog: new Map(), incomplete: new Set(), added: [], files: new Map() };

  const addTemplate = (document: YamlDocument): void => {
    const template = readTemplate(document);
    const { module, version, channel, link } = template;
    const isSame = (other: Template): boolean => sameVersion(other.version, version) && other.channel === channel;
    if (existing.get(module)?.templates.some(isSame)) return;
    const isCopy = templates.get(module)?.some(isSame);
    const { problems } = catalogModule(module, [...(templates.get(module) ?? []), template], [], []);
    if (problems.length > 0) throw new ProblemError(...problems);
    if (isCopy) return;
    append(templates, module, template);
    imported.added.push(template);
    const file = `modules/${module}/template-${[version, channel].filter(Boolean).join('-')}.yaml`;
    imported.files.set(file, writeYaml(document.value));
    if (link && !isUrl(link.target)) {
      report.warn(
        'relative-link',
        `${file} links to ${link.target}, which is not in the dump. Copy it beside that file.`,
      );
    }
  };

  const addRelease = (document: YamlDocument): void => {
    const release = readReleaseMeta(document);
    const { module } = release;
    if (existing.get(module)?.release) return;
    const first = releases.get(module);
    const conflict = first && conflictBetween(first, release, `The ModuleReleaseMeta of ${module}`);
    if (conflict) throw new ProblemError(conflict);
    releases.set(module, release);
    imported.files.set(`modules/${module}/release-meta.yaml`, writeYaml(document.value));
  };

  for (const [documents, add] of [
    [inventory.ModuleTemplate, addTemplate],
    [inventory.ModuleReleaseMeta, addRelease],
  ] as const) {
    for (const document of documents) {
      const clean = forGit(document, report);
      if (!report.attempt(() => (add(clean), true))) imported.incomplete.add(moduleNameOf(clean) ?? '');
    }
  }
  for (const name of new Set([...templates.keys(), ...releases.keys()])) {
    const release = existing.get(name)?.release ?? releases.get(name);
    imported.catalog.set(name, catalogModule(name, templates.get(name) ?? [], release ? [release] : [], []));
  }
  return imported;
}

function forGit({ value, origin }: YamlDocument, report: Report): YamlDocument {
  const { kind, spec } = value as KubeObject;
  const [name, namespace, labels, annotations] = ['name', 'namespace', 'labels', 'annotations'].map((key) =>
    valueAt(value, 'metadata', key),
  );
  // Other annotations are tools' notes, and may hold a copy of the whole object.
  const kymas = Object.entries(isRecord(annotations) ? annotations : {}).filter(([key]) =>
    key.startsWith(`${KYMA_GROUP}/`),
  );
  const metadata = {
    name,
    namespace,
    labels: ownLabels(labels),
    annotations: kymas.length > 0 ? Object.fromEntries(kymas) : undefined,
  };
  const clean = withoutCredentials({ apiVersion: KYMA_API_VERSION, kind, metadata, spec }, (path) =>
    report.warn(
      'credential-removed',
      `${kind} ${String(name)}: left out what looks like a credential, at ${path.join('.')}. If it is none, put it back.`,
    ),
  );
  return { value: clean, origin };
}
