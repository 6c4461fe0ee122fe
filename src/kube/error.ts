import { ProblemError } from '../problem/problem.js';

/** The API server refused a request, or could not be reached. A command can let it through to the user. */
export class KubeError extends ProblemError {
  constructor(
    message: string,
    /** The HTTP status. Absent where no answer came. */
    readonly status?: number,
  ) {
    super({ code: status === undefined ? 'cluster-unreachable' : 'cluster-refused', message });
    this.name = 'KubeError';
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof KubeError && error.status !== undefined && statuses.includes(error.status);
}

/** For `.catch`: a 404 gives `undefined`. */
export function ifNotFound(error: unknown): undefined {
  if (!hasStatus(error, 404)) throw error;
  return undefined;
}
