import { Composer, CST, type Document, Lexer, LineCounter, Parser, type YAMLError } from 'yaml';
import { fail, type Position } from '../problem/problem.js';
import { KubectlLexer } from './lexer.js';

export const MAX_DEPTH = 200;

/** A file's text, under the name that messages give it. */
export interface SourceText {
  file: string;
  text: string;
}

export interface Syntax {
  documents: Document.Parsed[];
  positionAt: (offset: number) => Position;
}

/** Parses structure only: every scalar stays text, for `readPlainScalar` to judge. */
export function parseSyntax(source: SourceText): Syntax {
  const syntax = compose(source, new KubectlLexer());
  const error = firstError(syntax);
  if (!error) return syntax;
  // The stricter lexer notices an open quote or bracket on the next line, not at the end of the file.
  const { code, message, pos } = firstError(compose(source, new Lexer())) ?? error;
  // A quote that never closes is reported at the end; the last quote before that opened it.
  const quote = /^Missing closing (.)quote/.exec(message)?.[1];
  const offset = quote ? source.text.lastIndexOf(quote, pos[0] - 1) : pos[0];
  // Some messages go on to quote the text, which may be a password.
  const [fault] = message.split(/: |(?<=escape sequence) /);
  return fail('yaml-syntax', `Invalid YAML: ${fault}. ${remedy(code, source.text)}`, syntax.positionAt(offset));
}

function compose({ file, text }: SourceText, lexer: Pick<Lexer, 'lex'>): Syntax {
  const lines = new LineCounter();
  lines.addNewLine(0);
  const positionAt = (offset: number): Position => {
    const { line, col } = lines.linePos(offset);
    return { file, line, column: col };
  };

  const parser = new Parser(lines.addNewLine);
  const tokens: CST.Token[] = [];
  for (const lexeme of lexer.lex(text)) {
    // JSON objects may follow one another with no separator, as jq prints them.
    if (lexeme === '{' && isAfterJsonDocument(parser)) tokens.push(...parser.end(), ...parser.next(CST.DOCUMENT));
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > MAX_DEPTH) {
      fail('too-deep', `Nesting is deeper than ${MAX_DEPTH} levels. Flatten it.`, positionAt(parser.offset));
    }
  }
  tokens.push(...parser.end());

  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false, resolveKnownTags: false });
  return { documents: [...composer.compose(tokens)], positionAt };
}

function isAfterJsonDocument({ stack }: Parser): boolean {
  const [document, open] = stack;
  const root = open ?? (document?.type === 'document' ? document.value : undefined);
  return root?.type === 'flow-collection' && root.end[0]?.source === '}';
}

function firstError({ documents }: Syntax): YAMLError | undefined {
  return documents.find((document) => document.errors.length > 0)?.errors[0];
}

function remedy(code: string, text: string): string {
  if (/^(?:<{7}|>{7}) /m.test(text)) return 'Resolve the merge conflict in this file.';
  if (/:\u00a0|^ *\u00a0/m.test(text)) return 'Replace the non-breaking spaces in this file by plain ones.';
  return code === 'TAB_AS_INDENT' ? 'Indent with spaces.' : 'Check the indentation and quoting here.';
}
