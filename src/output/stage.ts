import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Progress } from '../problem/progress.js';
import { type Files, textOf } from '../render/layout.js';
import { type Batch, writeBatch } from './write-batch.js';

// From the package's root, since the bundled command has no file of that name beside it.
const WORKER = new URL('../../dist/output/stage-worker.js', import.meta.url);
const FEWEST_FOR_A_WORKER = 2000;
const BATCH_SIZE = 100;
// The worker's heap is kept small, so it gets no module's manifest.
const LARGEST_HANDED_OVER = 1_000_000;
const MOST_WAITING = 8;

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
  // Modules last: their files take long to make, and the worker can clear its queue meanwhile.
  const entries = [...files].reverse();
  try {
    for (let done = 0; done < entries.length; done += BATCH_SIZE) {
      progress?.('Writing files', done, entries.length);
      const batch: Batch = entries.slice(done, done + BATCH_SIZE).map(([path, content]) => [path, textOf(content)]);
      const size = batch.reduce((sum, [, text]) => sum + text.length, 0);
      if (worker && size < LARGEST_HANDED_OVER && Atomics.load(waiting, 0) < MOST_WAITING) {
        Atomics.add(waiting, 0, 1);
        worker.postMessage(batch);
      } else writeBatch(scratch, batch);
    }
  } finally {
    worker?.postMessage('end');
    if (worker) await once(worker, 'exit');
  }
}
