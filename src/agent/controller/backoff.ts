const FIRST_PAUSE = 100;

/** Milliseconds to wait after a number of failures in a row, with jitter. */
export function backoff(failures: number, longest: number): number {
  return Math.min(FIRST_PAUSE * 2 ** (failures - 1), longest) * (0.75 + Math.random() / 4);
}
