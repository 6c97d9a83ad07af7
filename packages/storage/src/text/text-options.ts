import { BOOLEAN, parseValue, PlanisphereError, suggest } from '@planisphere/cascades';
import type { FileOption } from '../formats/file-format.js';
import { isDateFormat } from './spelling.js';

export const NO_BYTE = -1;

function invalid({ name, span }: FileOption, expected: string): PlanisphereError {
  return new PlanisphereError('INVALID_ARGUMENT', `option ${name.toUpperCase()} must be ${expected}`, { span });
}

/** The options of a text format. Each method gives undefined for one that is absent, and refuses a bad value. */
export class TextOptions {
  private readonly named = new Map<string, FileOption>();

  /** `aliases` maps the names that other tools use to ours. */
  constructor(options: readonly FileOption[], names: readonly string[], aliases = new Map<string, string>()) {
    for (const option of options) {
      const name = aliases.get(option.name) ?? option.name;
      if (!names.includes(name)) {
        const message = `there is no option "${name}"; the options are ${names.join(', ').toUpperCase()}`;
        throw new PlanisphereError('INVALID_ARGUMENT', message, {
          span: option.span,
          suggestion: suggest(name, names),
        });
      }
      if (this.named.has(name)) throw invalid(option, 'given only once');
      this.named.set(name, option);
    }
  }

  get(name: string): FileOption | undefined {
    return this.named.get(name);
  }

  choice<Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    const find = (text: string | undefined): Choice | undefined =>
      choices.find((choice) => choice === text?.toLowerCase());
    return find(this.text(name, (text) => find(text) !== undefined, choices.join(' or ')));
  }

  text(name: string, isValid?: (text: string) => boolean, expected = 'given a value'): string | undefined {
    const option = this.named.get(name);
    if (!option) return undefined;
    if (typeof option.value !== 'string' || isValid?.(option.value) === false) throw invalid(option, expected);
    return option.value;
  }

  /** Where it may be empty, that gives `NO_BYTE`. */
  byte(name: string, mayBeEmpty: boolean): number | undefined {
    const isValid = (text: string): boolean => /^(?:\\t|[\t -~]|\p{Cc})$/u.test(text) && !/[\r\n\x80-\x9f]/.test(text);
    const expected = 'one ASCII character other than a line break';
    const text = this.text(name, (given) => isValid(given) || (mayBeEmpty && given === ''), expected);
    return text === '' ? NO_BYTE : text?.replace('\\t', '\t').charCodeAt(0);
  }

  flag(name: string): boolean | undefined {
    const option = this.named.get(name);
    try {
      return option && (option.value === undefined || parseValue(String(option.value), BOOLEAN) === true);
    } catch {
      throw option && invalid(option, 'true or false');
    }
  }

  count(name: string): number | undefined {
    const text = this.text(name, (given) => /^\d{1,9}$/.test(given), 'a whole number');
    return text === undefined ? undefined : Number(text);
  }

  dateFormat(): string | undefined {
    const expected =
      "the date alone, with %Y or %y, %m or %b, and %d, such as '%d/%m/%Y'; a time may follow it in the file";
    return this.text('dateformat', isDateFormat, expected);
  }

  /** The standard name of the encoding. */
  encoding(): string {
    const option = this.named.get('encoding');
    if (!option) return 'utf-8';
    try {
      return new TextDecoder(
        String(option.value)
          .replace(/^latin-1$/i, 'latin1')
          .replace(/^win(?=\d)/i, 'cp'),
      ).encoding;
    } catch {
      throw invalid(option, "the name of an encoding, such as 'utf-8', 'windows-1252' or 'shift_jis'");
    }
  }
}
