import type { IToken } from 'chevrotain';
import type { Span } from '../tree/source.js';
import { PlanisphereError } from './planisphere-error.js';

const OTHER_OBJECTS =
  'AGGREGATE|DATABASE|DOMAIN|EXTENSION|FOREIGN|FUNCTION|MATERIALIZED VIEW|OPERATOR|POLICY|PROCEDURE|RECURSIVE VIEW|' +
  'ROLE|RULE|SCHEMA|SEQUENCE|SERVER|STATISTICS|TABLESPACE|TRIGGER|TYPE|USER';

/**
 * SQL that the grammar leaves out. Each pattern is tried on a statement's words, joined by spaces,
 * with `»` before the one at which parsing failed. Without a name, a feature is called by its match.
 */
const FEATURES: readonly (readonly [pattern: string, name?: string])[] = [
  ['^»(CALL|CHECKPOINT|CLOSE|CLUSTER|DEALLOCATE|DECLARE|DISCARD|DO|EXECUTE|FETCH|GRANT|IMPORT|LISTEN|LOAD) '],
  ['^»(LOCK|MERGE|MOVE|NOTIFY|PREPARE|REASSIGN|REFRESH|REINDEX|RELEASE|REVOKE|SAVEPOINT|UNLISTEN) '],
  ['^VACUUM »', 'VACUUM without ANALYZE'],
  [`^(CREATE|DROP|ALTER) (OR REPLACE )?»(${OTHER_OBJECTS}) `],
  [`^COMMENT ON »(CONSTRAINT|${OTHER_OBJECTS}) `],
  ['^CREATE SCHEMA .*»AUTHORIZATION '],
  ['^ALTER »(VIEW|INDEX|SYSTEM|DEFAULT PRIVILEGES) '],
  [
    '^ALTER TABLE .*»(ALTER|ATTACH|DETACH|DISABLE|DROP|ENABLE|OWNER|RENAME|SET|VALIDATE) ',
    'ALTER TABLE other than ADD CONSTRAINT, SET DISTRIBUTED and changes of partitions',
  ],
  ['^ALTER DATABASE (?!SET PARTITIONS |CANCEL )', 'ALTER DATABASE other than SET PARTITIONS'],
  ['^SET TRANSACTION »(ISOLATION|READ) ', 'setting a transaction mode'],
  ['^(BEGIN|START) .*»SERIALIZABLE ', 'serializable isolation'],
  ['ON (DELETE|UPDATE) »(CASCADE|SET NULL|SET DEFAULT) '],
  ['MATCH »(FULL|PARTIAL) '],
  ['GENERATED ALWAYS AS »\\( ', 'a generated column'],
  ['AS IDENTITY »\\( ', 'a sequence option'],
  ['»(INHERITS|TABLESPACE|NULLS NOT DISTINCT|NO INHERIT|ON COMMIT|ON CONFLICT|TABLESAMPLE|OVERRIDING) '],
  ['»NOT VALID '],
  ['^CREATE .*PARTITION BY »(HASH|KEY) ', 'PARTITION BY HASH, for which there is DISTRIBUTED BY (columns),'],
  ['^CREATE .*»(SUBPARTITION|PARTITION) BY ', 'partitioning a partition'],
  ['^CREATE .*[(,] »LIKE ', 'CREATE TABLE ... LIKE'],
  ['EXCLUDE »USING ', 'an exclusion constraint'],
  ['»WITH (CASCADED |LOCAL )?CHECK OPTION '],
  ['»(RESTART|CONTINUE) IDENTITY '],
  ['^COPY .*»(STDIN|STDOUT|PROGRAM) ', 'COPY with anything but a file'],
  ['^COPY .*»WHERE ', 'COPY ... WHERE'],
  ['»FOR (UPDATE|SHARE|NO KEY UPDATE|KEY SHARE) '],
  ['SELECT .*»INTO ', 'SELECT INTO'],
  ['AS \\( »(INSERT|UPDATE|DELETE) ', 'changing data inside WITH'],
  ['\\) »(SEARCH (DEPTH|BREADTH) FIRST|CYCLE) '],
  ['GROUP BY ALL »'],
  ['(IGNORE|RESPECT) »NULLS |»(IGNORE|RESPECT) NULLS '],
  ['ORDER BY .*»USING ', 'ORDER BY ... USING'],
  ['ROWS »FROM \\('],
  ['CURRENT »OF ', 'WHERE CURRENT OF'],
  ['IS (NOT )?»(JSON|DOCUMENT|NORMALIZED) '],
  ['ARRAY »\\( ', 'an array made from a subquery'],
  ['[\\w)\\]] »\\[ ', 'an array subscript'],
  ['\\) »\\. ', 'selecting a field of a row'],
  ['READ_\\w+ \\( »\\[ ', 'a list of files in place of a glob'],
  ['»=> ', 'a named argument'],
  ['»(->>?|#>>?|@>|<@|&&|@@) '],
];

const WORDS_BEFORE = 30;
const WORDS_AFTER = 4;

export function unsupported(feature: string, span: Span): PlanisphereError {
  return new PlanisphereError('UNSUPPORTED', `${feature} is not supported`, { span });
}

/** The known feature, if any, that made parsing fail at the given token. */
export function unsupportedFeatureAt(tokens: readonly IToken[], failed: number): string | undefined {
  const before = tokens.slice(0, failed);
  // The first words of a long statement still say what kind it is.
  before.splice(WORDS_AFTER, failed - WORDS_BEFORE);
  const text = `${wordsOf(before)}»${wordsOf(tokens.slice(failed, failed + WORDS_AFTER))}`;
  for (const [pattern, name] of FEATURES) {
    const match = new RegExp(pattern).exec(text);
    if (match) return name ?? match[0].replace(/»|^\) |\($/g, '').trim();
  }
  return undefined;
}

function wordsOf(tokens: readonly IToken[]): string {
  const words = tokens.map(({ tokenType, image }) =>
    tokenType.name === 'string' ? 'string' : image.slice(0, 20).toUpperCase(),
  );
  return words.map((word) => `${word} `).join('');
}
