import type { Layout } from './layout.js';

/** A registry or an archive: it holds OCI artifacts, by repository and tag. */
export interface Store {
  /** Set where crane can reach it: the options that it needs for that. */
  craneOptions?: string[];
  /** The digest behind a tag or a digest. Undefined only if it provably is not there. */
  resolve(repository: string, version: string): Promise<string | undefined>;
  /** As `resolve`, before a write. Many registries deny access to a repository that does not exist yet. */
  occupant(repository: string, version: string): Promise<string | undefined>;
  tags(repository: string): Promise<string[]>;
  /** Checked against its digest. */
  read(repository: string, digest: string, kind: 'manifest' | 'blob'): Promise<Buffer>;
  /** Copies an artifact out, with all that it refers to. */
  pull(repository: string, digest: string, into: Layout): Promise<void>;
  push(from: Layout, digest: string, repository: string, tag?: string): Promise<void>;
}

export interface Place {
  store: Store;
  repository: string;
}
