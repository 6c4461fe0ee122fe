import { setTimeout as sleep } from 'node:timers/promises';
import { backoff } from './backoff.js';

const SHORTEST_GAP = 50;
const LONGEST_RETRY = 30_000;

export interface Requeue {
  failed: boolean;
  /** Milliseconds until the work is due again though nothing changes. */
  after: number;
}

/** Runs one piece of work at a time. Any number of triggers during a run lead to one more. */
export class Queue {
  private due = true;
  private wake = (): void => {};

  readonly trigger = (): void => {
    this.due = true;
    this.wake();
  };

  async run(work: () => Promise<Requeue>, signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', this.trigger, { once: true });
    for (let failures = 0; !signal.aborted;) {
      this.due = false;
      const { failed, after } = await work();
      failures = failed ? failures + 1 : 0;
      const timer = setTimeout(this.trigger, failed ? Math.min(after, backoff(failures, LONGEST_RETRY)) : after);
      await sleep(SHORTEST_GAP);
      if (!this.due && !signal.aborted) await new Promise<void>((resolve) => (this.wake = resolve));
      clearTimeout(timer);
    }
  }
}
