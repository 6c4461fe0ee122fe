import { describeClusters } from '../../fleet/findings.js';
import { append } from '../../memo/memo.js';
import { type Problem, ProblemError, problemsOf } from '../../problem/problem.js';

// Placing an error in a large dump takes time, and the first ones tell enough.
const MOST_ERRORS = 50;

/** What an import has to say. A warning that holds for many clusters is given once. */
export class Report {
  readonly errors: Problem[] = [];
  private readonly notes = new Map<string, string[]>();

  warn(code: string, message: string, ...clusters: string[]): void {
    append(this.notes, `${code} ${message}`, ...clusters);
  }

  /** One faulty object does not stop the others. */
  attempt<T>(step: () => T): T | undefined {
    try {
      return step();
    } catch (error) {
      this.errors.push(...problemsOf(error));
      if (this.errors.length < MOST_ERRORS) return undefined;
      throw new ProblemError(...this.errors, {
        code: 'too-many-errors',
        message: 'Too many errors. Nothing was written.',
      });
    }
  }

  get warnings(): Problem[] {
    return [...this.notes].map(([note, clusters]) => {
      const [code = '', ...words] = note.split(' ');
      return { code, message: words.join(' ') + (clusters.length > 0 ? ` (${describeClusters(clusters)})` : '') };
    });
  }
}
