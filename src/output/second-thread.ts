import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Batch } from './write-batch.js';

// From the package's root, since the bundled command has no file of that name beside it.
const WORKER = new URL('../../dist/output/stage-worker.js', import.meta.url);

/** Writes batches under a folder, in the order given. */
export class SecondThread {
  private readonly counter = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  private readonly worker: Worker;
  private readonly exit: Promise<unknown>;

  constructor(scratch: string) {
    this.worker = new Worker(WORKER, {
      workerData: { scratch, waiting: this.counter },
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 2, maxOldGenerationSizeMb: 32 },
    });
    this.exit = once(this.worker, 'exit');
    // `finish` reports a failure, however early it comes.
    this.exit.catch(() => undefined);
  }

  get waiting(): number {
    return Atomics.load(this.counter, 0);
  }

  write(batch: Batch): void {
    Atomics.add(this.counter, 0, 1);
    this.worker.postMessage(batch);
  }

  /** Throws if any batch failed. */
  async finish(): Promise<void> {
    this.worker.postMessage('end');
    await this.exit;
  }

  async stop(): Promise<void> {
    await this.worker.terminate();
  }
}
