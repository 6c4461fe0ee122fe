import { type Position, ProblemError, problemsOf } from './problem.js';

/** Gives a position to each of the step's problems that has none. */
export async function placedAt<T>(positionOf: () => Position, step: () => Promise<T> | T): Promise<T> {
  try {
    return await step();
  } catch (error) {
    throw new ProblemError(...problemsOf(error).map((problem) => ({ position: positionOf(), ...problem })));
  }
}
