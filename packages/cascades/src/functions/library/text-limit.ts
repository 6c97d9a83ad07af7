import { PlanisphereError } from '../../errors.js';

/** The longest result of a text function, in UTF-16 units or bytes. Two of them still fit in a JavaScript string. */
const MAX_TEXT_LENGTH = 100_000_000;

export function checkTextLength(length: number): void {
  if (length > MAX_TEXT_LENGTH) {
    throw new PlanisphereError(
      'LIMIT_EXCEEDED',
      `the result would have ${length} characters, and the limit is ${MAX_TEXT_LENGTH}`,
    );
  }
}

export function withinTextLimit(text: string): string {
  checkTextLength(text.length);
  return text;
}

export function joinWithinLimit(parts: readonly string[], separator: string): string {
  checkTextLength(parts.reduce((length, part) => length + part.length + separator.length, -separator.length));
  return parts.join(separator);
}
