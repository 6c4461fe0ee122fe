import { parentPort, workerData } from 'node:worker_threads';
import { type Batch, writeBatch } from './write-batch.js';

const { scratch, waiting } = workerData as { scratch: string; waiting: Int32Array };

parentPort?.on('message', (batch: Batch | 'end') => {
  if (batch === 'end') return parentPort?.close();
  writeBatch(scratch, batch);
  Atomics.sub(waiting, 0, 1);
});
