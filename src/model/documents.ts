import { posix } from 'node:path';
import { type Problem, problemsOf } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import { isUnder, type Scan } from '../source/scan.js';
import { flattenLists, type YamlDocument } from '../yaml/read.js';
import { ShapeReader } from '../yaml/shapes.js';
import type { SourceText } from '../yaml/syntax.js';
import { classify, type DocumentKind, refuseFragment } from './classify.js';
import { readSnapshotText } from './snapshot-text.js';
import { linksOf } from './template.js';

export interface FoundDocuments {
  documents: Record<Exclude<DocumentKind, 'foreign'>, YamlDocument[]>;
  /** Faults that cannot be put down to one cluster or module. */
  unreadable: Problem[];
}

export interface ParsedFile {
  documents: { kind: Exclude<DocumentKind, 'foreign'>; document: YamlDocument }[];
  problems: Problem[];
}

/** A file's objects of our kinds. A near miss does not hide its neighbours; a syntax error does. */
export function parseFile(source: SourceText, reader: ShapeReader): ParsedFile {
  const parsed: ParsedFile = { documents: [], problems: [] };
  try {
    const documents = flattenLists(readSnapshotText(source) ?? reader.read(source));
    for (const document of documents) {
      try {
        const kind = classify(document);
        if (kind !== 'foreign') parsed.documents.push({ kind, document });
      } catch (error) {
        parsed.problems.push(...problemsOf(error));
      }
    }
    if (parsed.documents.length > 0) documents.forEach(refuseFragment);
    return parsed;
  } catch (error) {
    return { documents: [], problems: problemsOf(error) };
  }
}

/** Templates are parsed first, since what they link to is not source and need not be parsed at all. */
export function findDocuments({ files, unreadable }: Scan, progress?: Progress): FoundDocuments {
  const reader = new ShapeReader();
  const early = new Map(
    files.filter(({ text }) => text.includes('ModuleTemplate')).map((file) => [file, parseFile(file, reader)]),
  );
  const linked = new Set([...early].flatMap(([{ file }, parsed]) => linkedPaths(file, parsed)));

  const found: FoundDocuments = {
    documents: { Kyma: [], ModuleTemplate: [], ModuleReleaseMeta: [], own: [] },
    unreadable: [...unreadable].flatMap(([path, problems]) => (isUnder(path, linked) ? [] : problems)),
  };
  files.forEach((file, index) => {
    progress?.('Reading files', index, files.length);
    if (isUnder(file.file, linked)) return;
    const { documents, problems } = early.get(file) ?? parseFile(file, reader);
    for (const { kind, document } of documents) found.documents[kind].push(document);
    found.unreadable.push(...problems);
  });
  return found;
}

function linkedPaths(file: string, { documents }: ParsedFile): string[] {
  return documents
    .flatMap(({ kind, document }) => (kind === 'ModuleTemplate' ? linksOf(document) : []))
    .map((link) => posix.join(posix.dirname(file), link).replace(/\/$/, ''))
    .filter((path) => !isUnder(file, new Set([path])));
}
