/** A hint's argument: a word, or a parenthesized list. */
export type Argument = string | readonly Argument[];

export interface HintSyntax {
  readonly text: string;
  readonly name: string;
  /** Undefined if the text is not a name followed by balanced parentheses. */
  readonly args: readonly Argument[] | undefined;
}

const LEADING_COMMENT = /^[\w\s(),;]*\/\*\+([^]*?)\*\//;
const TOKEN = /"(?:[^"]|"")*"|[()]|[^\s,()"]+|"/g;

/** The hints of a statement: its first comment, if that starts with `+` and only plain words come before it. */
export function hintComment(sql: string): string | undefined {
  return LEADING_COMMENT.exec(sql)?.[1];
}

/** Reads hints in pg_hint_plan's syntax. */
export function parseHints(comment: string): HintSyntax[] {
  const hints: HintSyntax[] = [];
  const open: Argument[][] = [];
  let head: RegExpExecArray | undefined;
  const finish = (end: number, args?: readonly Argument[]): void => {
    if (head) hints.push({ text: comment.slice(head.index, end).trim(), name: head[0], args });
    head = undefined;
  };
  for (const match of comment.matchAll(TOKEN)) {
    const [token] = match;
    if (token === '(' && head) {
      const list: Argument[] = [];
      open.at(-1)?.push(list);
      open.push(list);
    } else if (open.length === 0) {
      finish(match.index);
      head = match;
    } else if (token === ')') {
      const list = open.pop();
      if (open.length === 0) finish(match.index + 1, list);
    } else {
      open.at(-1)?.push(token.startsWith('"') ? token.slice(1, -1).replaceAll('""', '"') : token);
    }
  }
  finish(comment.length);
  return hints;
}
