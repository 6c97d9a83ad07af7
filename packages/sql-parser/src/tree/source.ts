/** A stretch of the SQL text, as offsets into the string. `end` is exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Anything that came from the SQL text. Optional parts of a node are `undefined` when left out. */
export interface Located {
  readonly span: Span;
}

/** An identifier as it was spelt, without its quotes. Names match in any case, quoted or not. */
export interface Name extends Located {
  readonly text: string;
}

/** `name`, `schema.name` or `database.schema.name`. */
export interface QualifiedName extends Located {
  readonly qualifiers: readonly Name[];
  readonly name: Name;
}
