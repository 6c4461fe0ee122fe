import { parentPort, workerData } from 'node:worker_threads';
import { type Batch, fileWriter } from './file-writer.js';

const { scratch, waiting } = workerData as { scratch: string; waiting: Int32Array };
const write = fileWriter(scratch);

parentPort?.on('message', (batch: Batch | 'end') => {
  if (batch === 'end') return parentPort?.close();
  write(batch);
  Atomics.sub(waiting, 0, 1);
});
