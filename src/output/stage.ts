import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Progress } from '../problem/progress.js';
import { type Files, textOf } from '../render/layout.js';
import { type Batch, fileWriter } from './file-writer.js';

// From the package's root, since the bundled command has no file of that name beside it.
const WORKER = new URL('../../dist/output/stage-worker.js', import.meta.url);
const FEWEST_FOR_A_WORKER = 2000;
const BATCH_SIZE = 100;
const MOST_WAITING = 8;

/** Writes files under `scratch`. Of many, a second thread writes all that it can keep up with. */
export async function stage(scratch: string, files: Files, progress?: Progress): Promise<void> {
  const write = fileWriter(scratch);
  const waiting = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const worker =
    files.size < FEWEST_FOR_A_WORKER
      ? undefined
      : new Worker(WORKER, {
          workerData: { scratch, waiting },
          execArgv: [],
          resourceLimits: { maxYoungGenerationSizeMb: 2 },
        });
  // Modules last: their files take long to make, and the worker can clear its queue meanwhile.
  const entries = [...files].reverse();
  try {
    for (let done = 0; done < entries.length; done += BATCH_SIZE) {
      progress?.('Writing files', done, entries.length);
      const batch: Batch = entries.slice(done, done + BATCH_SIZE).map(([path, content]) => [path, textOf(content)]);
      if (worker && Atomics.load(waiting, 0) < MOST_WAITING) {
        Atomics.add(waiting, 0, 1);
        worker.postMessage(batch);
      } else write(batch);
    }
  } finally {
    worker?.postMessage('end');
    if (worker) await once(worker, 'exit');
  }
}
