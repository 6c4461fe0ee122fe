import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Progress } from '../problem/progress.js';
import { type Files, textOf } from '../render/layout.js';
import { type Batch, writeBatch } from './write-batch.js';

// From the package's root, since the bundled command has no file of that name beside it.
const WORKER = new URL('../../dist/output/stage-worker.js', import.meta.url);
const FEWEST_FOR_A_WORKER = 2000;
const HANDED_OVER = 100;
const KEPT = 24;
// The worker's heap is kept small, so it gets no module's manifest.
const LARGEST_HANDED_OVER = 1_000_000;
const MOST_WAITING = 24;

/** Writes files under `scratch`. Of many, a second thread writes all that it can keep up with. */
export async function stage(scratch: string, files: Files, progress?: Progress): Promise<void> {
  const waiting = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const worker =
    files.size < FEWEST_FOR_A_WORKER
      ? undefined
      : new Worker(WORKER, {
          workerData: { scratch, waiting },
          execArgv: [],
          resourceLimits: { maxYoungGenerationSizeMb: 2, maxOldGenerationSizeMb: 32 },
        });
  const entries = [...files];
  const batchOf = (start: number, end: number): Batch =>
    entries.slice(start, end).map(([path, content]) => [path, textOf(content)]);
  // The worker takes clusters from the end. This thread starts with the modules, whose files take long to make.
  let [start, end] = [0, entries.length];
  try {
    while (start < end) {
      progress?.('Writing files', entries.length - end + start, entries.length);
      if (worker && Atomics.load(waiting, 0) < Math.min(MOST_WAITING, 2 + (end - start) / HANDED_OVER)) {
        const batch = batchOf(Math.max(start, end - HANDED_OVER), end);
        end -= batch.length;
        if (batch.reduce((sum, [, text]) => sum + text.length, 0) < LARGEST_HANDED_OVER) {
          Atomics.add(waiting, 0, 1);
          worker.postMessage(batch);
        } else writeBatch(scratch, batch);
      } else writeBatch(scratch, batchOf(start, (start = Math.min(start + KEPT, end))));
    }
  } finally {
    worker?.postMessage('end');
    if (worker) await once(worker, 'exit');
  }
}
