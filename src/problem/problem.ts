export interface Position {
  file: string;
  line: number;
  column: number;
}

/** Something that the user can put right. */
export interface Problem {
  /** Stable and in kebab case, for scripts. */
  code: string;
  /** What is wrong, then what to do, in whole sentences. */
  message: string;
  position?: Position;
}

/** Carries problems to the user, who sees them without a stack trace. */
export class ProblemError extends Error {
  readonly problems: Problem[];

  constructor(...problems: Problem[]) {
    super(problems.map(formatProblem).join('\n'));
    this.name = 'ProblemError';
    this.problems = problems;
  }
}

export function fail(code: string, message: string, position?: Position): never {
  throw new ProblemError({ code, message, ...(position && { position }) });
}

/** The problems behind a caught value. Anything else is a fault of ours, and is thrown on. */
export function problemsOf(error: unknown): Problem[] {
  if (error instanceof ProblemError) return error.problems;
  throw error;
}

export function formatPosition({ file, line, column }: Position): string {
  return `${file}:${line}:${column}`;
}

export function formatProblem({ position, message }: Pick<Problem, 'position' | 'message'>): string {
  return position ? `${formatPosition(position)}: ${message}` : message;
}

export function messageOf(error: unknown): string {
  return (error as Partial<Error> | undefined)?.message ?? String(error);
}
