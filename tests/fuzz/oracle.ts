import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import type { ColumnKind, Rows } from './rows.js';

export interface Answer {
  readonly rows: Rows;
  readonly kinds: readonly ColumnKind[];
}

/** Declarations that cannot change an answer, and that DuckDB lacks or that would stop it from dropping a table. */
const DECLARATIONS = / (DISTRIBUTED (REPLICATED|BY \(\w+\))|REFERENCES \w+ \(\w+\)|PRIMARY KEY|UNIQUE)/g;

const SETTINGS = `
  SET integer_division = true;
  SET default_null_order = 'nulls_last_on_asc_first_on_desc';
  SET memory_limit = '512MB';
  SET temp_directory = ''`;

/** DuckDB, set to PostgreSQL's rules where it can be. */
export class Oracle {
  /** After an internal error, DuckDB answers nothing more. */
  hasCrashed = false;

  private constructor(
    private readonly instance: DuckDBInstance,
    private readonly connection: DuckDBConnection,
  ) {}

  static async open(script: string): Promise<Oracle> {
    const instance = await DuckDBInstance.create(':memory:', { threads: '1', autoinstall_known_extensions: 'false' });
    const oracle = new Oracle(instance, await instance.connect());
    try {
      await oracle.connection.run(SETTINGS);
      await oracle.connection.run(script.replace(DECLARATIONS, ''));
      return oracle;
    } catch (error) {
      oracle.close();
      throw error;
    }
  }

  /** Undefined when DuckDB refuses the query or fails on it. */
  async answer(sql: string): Promise<Answer | undefined> {
    const result = await this.connection.runAndReadAll(sql).catch((error: Error) => {
      this.hasCrashed ||= /INTERNAL|FATAL/.test(error.message);
    });
    return (
      result && {
        rows: result.getRows().map((row) => row.map((value) => (value === null ? null : String(value)))),
        kinds: result.columnTypes().map((type) => kindOf(String(type))),
      }
    );
  }

  /** A second opinion, since DuckDB's optimizer has faults of its own. */
  async unoptimizedAnswer(sql: string): Promise<Answer | undefined> {
    await this.connection.run('PRAGMA disable_optimizer').catch(() => undefined);
    const answer = await this.answer(sql);
    await this.connection.run('PRAGMA enable_optimizer').catch(() => undefined);
    return answer;
  }

  close(): void {
    this.connection.closeSync();
    this.instance.closeSync();
  }
}

function kindOf(type: string): ColumnKind {
  if (type === 'BOOLEAN') return 'boolean';
  if (type === 'DOUBLE') return 'double';
  return /INT|DECIMAL/.test(type) ? 'exact' : 'text';
}
