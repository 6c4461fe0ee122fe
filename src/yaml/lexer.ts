import { Lexer } from 'yaml';

type Step = Generator<string, unknown>;

// The library keeps these private. Its version is pinned, and the tests compare the outcome with kubectl.
const OpenLexer = Lexer as unknown as new () => Pick<Lexer, 'lex'> & LexerInternals;

declare class LexerInternals {
  buffer: string;
  pos: number;
  flowLevel: number;
  indentNext: number;
  blockScalarKeep: boolean;
  parseQuotedScalar(): Step;
  parseFlowCollection(): Step;
  parseBlockScalar(): Step;
  pushIndicators(): Step;
  pushCount(count: number): Step;
  pushToIndex(end: number, isUnquoted: boolean): Step;
}

/** Splits text as kubectl does where that departs from the YAML specification. */
export class KubectlLexer extends OpenLexer {
  override parseQuotedScalar(): Step {
    return this.atAnyIndentation(super.parseQuotedScalar());
  }

  override parseFlowCollection(): Step {
    return this.atAnyIndentation(super.parseFlowCollection());
  }

  // Trailing lines of spaces may be content. The composer knows which; the lexer would drop too many.
  override parseBlockScalar(): Step {
    this.blockScalarKeep = true;
    return super.parseBlockScalar();
  }

  // The dash of `[-f, -]` is text, not a list item.
  override pushIndicators(): Step {
    return this.endsFlowItem('-', this.pos) ? this.pushCount(0) : super.pushIndicators();
  }

  // The colon of `[s3:]` is text too.
  override pushToIndex(end: number, isUnquoted: boolean): Step {
    return super.pushToIndex(isUnquoted && this.endsFlowItem(':', end) ? end + 1 : end, isUnquoted);
  }

  private endsFlowItem(character: string, at: number): boolean {
    return this.flowLevel > 0 && this.buffer[at] === character && /[,\]}]/.test(this.buffer.charAt(at + 1));
  }

  private *atAnyIndentation(step: Step): Step {
    const { indentNext } = this;
    this.indentNext = 0;
    const next = yield* step;
    this.indentNext = indentNext;
    return next;
  }
}
