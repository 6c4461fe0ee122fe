import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats a check until it stops throwing, and gives its result. At the deadline, throws its last error. */
export async function eventually<T>(check: () => T | Promise<T>, { timeout = 60_000 } = {}): Promise<T> {
  const deadline = Date.now() + timeout;
  for (let pause = 25; ; pause = Math.min(pause * 2, 500)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(pause);
  }
}
