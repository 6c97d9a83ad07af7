import type { Column } from '../scalar/scalar.js';
import type { DataType } from '../types/data-type.js';

/** Hands out the ids of one query, from the binder through to the search. */
export class IdSource {
  private columns = 0;
  private shares = 0;

  column(name: string, type: DataType): Column {
    return { kind: 'column', id: this.columns++, name, type };
  }

  /** A new column with the name and type of another. */
  columnLike({ name, type }: Column): Column {
    return this.column(name, type);
  }

  /** How many share ids have been handed out. */
  get shareCount(): number {
    return this.shares;
  }

  share(): number {
    return this.shares++;
  }
}
