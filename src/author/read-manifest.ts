import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { realPath, Repository } from '../git/repository.js';
import { expand, type Expanded, expandFiles, type ExpandOptions } from '../manifest/expand.js';
import { type ObjectDocument, readObjects, requireObjects } from '../manifest/objects.js';
import { inNamespace, kindsOf } from '../manifest/prepare.js';
import { isGzip, isTar } from '../ocm/files.js';
import { unpackFiles } from '../ocm/tar.js';
import { fail, type Problem } from '../problem/problem.js';
import { redactUrls } from '../problem/redact.js';
import { describeObject } from '../record/object.js';
import { folderTree, relativePath } from '../source/folder-tree.js';
import { decodeText } from '../yaml/decode.js';
import { writeYamlStream } from '../yaml/write.js';
import { readUserBytes } from './user-file.js';

const HOOK = 'helm.sh/hook';

export interface Manifest {
  /** Plain YAML. A manifest that was plain already keeps its text. */
  text: string;
  documents: ObjectDocument[];
  warnings: Problem[];
}

/** Reads a YAML file, a chart or a kustomization, from a path or a URL. */
export async function readManifest(place: string, options: ExpandOptions): Promise<Manifest> {
  if (statSync(place, { throwIfNoEntry: false })?.isDirectory()) return flattened(await expandFolder(place, options));
  const [content, title] = [await readUserBytes(place), redactUrls(place)];
  if (isGzip(content) || isTar(content)) {
    const files = unpackFiles(content, title, 'manifest.yaml');
    return flattened(await expandFiles(files, { ...options, prefix: `${title}/` }));
  }
  if (options.values)
    fail('unused-values', `${title} is not a Helm chart, so values would do nothing. Leave them out.`);
  const source = decodeText(title, content);
  const documents = requireObjects(readObjects(source), title);
  const { namespace } = options;
  return namespace ? flattened({ documents, namespace }) : { text: source.text, documents, warnings: [] };
}

// A kustomization may build on folders beside it, anywhere in its repository.
function expandFolder(folder: string, options: ExpandOptions): Promise<Expanded> {
  const root = Repository.holding(folder)?.folder ?? dirname(realPath(folder));
  const prefix = `${relativePath(realPath('.'), root)}/`.replace(/^\.\/$/, '');
  return expand(folderTree(root), relativePath(root, realPath(folder)), { ...options, prefix });
}

function flattened({ documents, namespace }: Expanded): Manifest {
  const kinds = kindsOf(
    documents.map(({ object }) => object),
    {},
  );
  const warnings: Problem[] = [];
  const plain = documents
    .flatMap((document) => withoutHook(document, warnings))
    .map(({ object, origin }) => ({ object: namespace ? inNamespace(object, kinds, namespace) : object, origin }));
  return { text: writeYamlStream(plain.map(({ object }) => object)), documents: plain, warnings };
}

/** Engines only apply. So what Helm would run on the way in becomes a plain object, and the rest has no place. */
function withoutHook({ object, origin }: ObjectDocument, warnings: Problem[]): ObjectDocument[] {
  const events = object.metadata.annotations?.[HOOK];
  if (events === undefined) return [{ object, origin }];
  const isKept = /install|upgrade/.test(events);
  const fate = isKept ? 'It is now applied with the other objects, and stays.' : 'It is left out.';
  const message = `${describeObject({ kind: object.kind, ...object.metadata })} is a Helm hook (${events}), and modules have no hooks. ${fate}`;
  warnings.push({ code: 'helm-hook', message });
  const annotations = Object.entries(object.metadata.annotations ?? {}).filter(([key]) => !key.startsWith(HOOK));
  const metadata = { ...object.metadata, annotations: Object.fromEntries(annotations) };
  return isKept ? [{ object: { ...object, metadata }, origin }] : [];
}
