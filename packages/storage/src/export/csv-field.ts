export const FORMULA_STARTS = '=+-@\t\r';

/** Whether a spreadsheet would run the text: it starts like a formula, and is not a plain number or that one character. */
export function looksLikeFormula(text: string): boolean {
  return text.length > 1 && FORMULA_STARTS.includes(text[0]) && !/^[+-]\d+(\.\d+)?$/.test(text);
}

/** One field of a CSV line. As in PostgreSQL, NULL is nothing and empty text is `""`. */
export function csvField(value: string | null): string {
  if (value === null) return '';
  return value === '' || /[",\r\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value;
}
