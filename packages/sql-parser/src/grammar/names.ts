import type { Token } from '../tokens/vocabulary.js';
import type { Name, QualifiedName } from '../tree/source.js';
import { after, at, expect, here, listInParentheses, repeatWhile, rule, spanFrom, spanOf, when } from './notation.js';

export function nameOf(token: Token): Name {
  return { text: token.image, span: spanOf(token) };
}

export function name(): Name {
  return nameOf(expect('name'));
}

/** A name in a place where even a reserved word can only be a name. */
export function label(): Name {
  return nameOf(expect('word'));
}

export const qualifiedName = rule('QualifiedName', (): QualifiedName => {
  const start = here();
  const qualifiers: Name[] = [];
  let last = name();
  repeatWhile(
    () => at('.') && !at('*', 2),
    () => {
      expect('.');
      qualifiers.push(last);
      last = label();
    },
  );
  return { qualifiers, name: last, span: spanFrom(start) };
});

export const nameList = rule('NameList', (): Name[] => listInParentheses(name));

export function optionalNameList(): Name[] {
  return when(at('(') && !at('( before query'), nameList) ?? [];
}

/** `[AS] name`, if there is one. */
export function optionalAlias(): Name | undefined {
  return after('AS', name) ?? bareAlias();
}

/** An alias without `AS`, if there is one. */
export function bareAlias(): Name | undefined {
  return when(at('name') && !at('DISTRIBUTED') && !(at('PARTITION') && at('BY', 2)), name);
}
