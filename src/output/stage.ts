import { posix } from 'node:path';
import type { Progress } from '../problem/progress.js';
import { type FileContent, type Files, textOf } from '../render/layout.js';
import { removeEmptyParents, withFolderLease } from './folder-lease.js';
import { SecondThread } from './second-thread.js';
import { type Batch, writeBatch } from './write-batch.js';

const FEWEST_FOR_TWO_THREADS = 2000;
const HANDED_OVER_AT_ONCE = 100;
const KEPT_AT_ONCE = 24;
// The second thread's heap is kept small, so it gets no module's manifest.
const LARGEST_HANDED_OVER = 1_000_000;
const MOST_WAITING = 24;

type Texts = Omit<Batch, 'folders'>;

/** Runs `work` as the only writer of a folder. */
export function withStage<T>(folder: string, work: (stage: Stage) => Promise<T>, progress?: Progress): Promise<T> {
  const inScratch = (scratch: string): Promise<T> => {
    const stage = new Stage(scratch);
    return work(stage).finally(() => stage.abandon());
  };
  return withFolderLease(folder, inScratch, progress);
}

/** Where files are written before they are moved into place. Of many, a second thread writes its share. */
export class Stage {
  private thread?: SecondThread;
  private expected: string[] = [];
  // Neither thread waits for the other, so each makes every folder that it needs.
  private readonly made = { here: new Set<string>(), there: new Set<string>() };

  constructor(readonly scratch: string) {}

  /** Folders cost more than files, and the second thread can make them before the files' content is decided. */
  expect(paths: string[]): void {
    if (paths.length < FEWEST_FOR_TWO_THREADS) return;
    this.expected = paths;
    for (let end = paths.length; end > 0; end -= HANDED_OVER_AT_ONCE) {
      const part = paths.slice(Math.max(0, end - HANDED_OVER_AT_ONCE), end);
      this.handOver({ folders: newFolders(part, this.made.there), paths: [], texts: [] });
    }
  }

  /** Ends the second thread, so a stage is written once. */
  async write(files: Files, progress?: Progress): Promise<void> {
    // The second thread takes clusters from the end. This one starts with the modules, which take long to make.
    const entries = [...files];
    let [start, end] = [0, entries.length];
    while (start < end) {
      progress?.('Writing files', entries.length - (end - start), entries.length);
      // The queue shrinks towards the end, so that both finish together.
      const room = Math.min(MOST_WAITING, 2 + (end - start) / HANDED_OVER_AT_ONCE);
      if (files.size >= FEWEST_FOR_TWO_THREADS && (this.thread?.waiting ?? 0) < room) {
        const part = textsOf(entries.slice(Math.max(start, end - HANDED_OVER_AT_ONCE), end));
        end -= part.paths.length;
        if (part.texts.reduce((sum, text) => sum + text.length, 0) >= LARGEST_HANDED_OVER) this.writeHere(part);
        else this.handOver({ folders: newFolders(part.paths, this.made.there), ...part });
      } else {
        const part = textsOf(entries.slice(start, Math.min(start + KEPT_AT_ONCE, end)));
        start += part.paths.length;
        this.writeHere(part);
      }
    }
    await this.thread?.finish();
    for (const path of this.expected) if (!files.has(path)) removeEmptyParents(this.scratch, path);
  }

  async abandon(): Promise<void> {
    await this.thread?.stop();
  }

  private writeHere(part: Texts): void {
    writeBatch(this.scratch, { folders: newFolders(part.paths, this.made.here), ...part });
  }

  private handOver(batch: Batch): void {
    (this.thread ??= new SecondThread(this.scratch)).write(batch);
  }
}

function textsOf(entries: [string, FileContent][]): Texts {
  return { paths: entries.map(([path]) => path), texts: entries.map(([, content]) => textOf(content)) };
}

/** The folders of these files that are not among `made`, to which it adds them. */
function newFolders(paths: string[], made: Set<string>): string[] {
  const folders: string[] = [];
  const addParent = (path: string): void => {
    const parent = posix.dirname(path);
    if (parent === '.' || made.has(parent)) return;
    addParent(parent);
    made.add(parent);
    folders.push(parent);
  };
  paths.forEach(addParent);
  return folders;
}
