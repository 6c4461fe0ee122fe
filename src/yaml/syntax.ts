import { Composer, type CST, type Document, Lexer, LineCounter, Parser } from 'yaml';
import { fail, type Position } from '../problem/problem.js';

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
export function parseSyntax({ file, text }: SourceText): Syntax {
  const lines = new LineCounter();
  lines.addNewLine(0);
  const positionAt = (offset: number): Position => {
    const { line, col } = lines.linePos(offset);
    return { file, line, column: col };
  };

  const parser = new Parser(lines.addNewLine);
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > MAX_DEPTH) {
      fail('too-deep', `Nesting is deeper than ${MAX_DEPTH} levels. Flatten it.`, positionAt(parser.offset));
    }
  }
  tokens.push(...parser.end());

  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false, resolveKnownTags: false });
  const documents = [...composer.compose(tokens)];
  const error = documents.find((document) => document.errors.length > 0)?.errors[0];
  if (error)
    fail('yaml-syntax', `Invalid YAML: ${error.message}. ${remedy(error.code, text)}`, positionAt(error.pos[0]));
  return { documents, positionAt };
}

function remedy(code: string, text: string): string {
  if (/^(?:<{7}|>{7}) /m.test(text)) return 'Resolve the merge conflict in this file.';
  return code === 'TAB_AS_INDENT' ? 'Indent with spaces.' : 'Check the indentation and quoting here.';
}
