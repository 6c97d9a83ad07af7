/** A field such as `YYYY`, or text that stands for itself. */
export type TemplateItem =
  | { readonly kind: 'text'; readonly text: string; readonly isQuoted: boolean }
  | {
      readonly kind: 'field';
      /** In upper case. */
      readonly name: string;
      /** As it is written, which decides the case of a word. */
      readonly written: string;
      /** `FM` came before: no padding. */
      readonly isTight: boolean;
      /** `TH` or `th` if it came after, and otherwise empty. */
      readonly ordinal: string;
    };

const NUMBER_FIELDS = 'HH24|HH12|HH|MI|SSSSS?|SS|MS|US|FF[1-6]|Y,YYY|Y{1,4}|IDDD|ID|IW|IY{0,3}|MM|DDD|DD|WW|W|CC|J|Q';
const WORD_FIELDS = String.raw`[AP]M|[AP]\.M\.|BC|AD|B\.C\.|A\.D\.|MONTH|MON|DAY|DY|RM|TZH|TZM|TZ|OF`;
const UPPER_FIELDS = `${WORD_FIELDS}|${NUMBER_FIELDS}|D`;
const FIELD = `Month|Mon|Day|Dy|${UPPER_FIELDS}|${UPPER_FIELDS.toLowerCase()}`;
const CLOCK_FIELD = /^(HH|MI|SS|MS|US|FF|[AP]\.?M)/;
const TOKEN = new RegExp(String.raw`FX|fx|(FM|fm|TM|tm)?(${FIELD})(TH|th)?|"((?:\\.|[^"])*)"?|\\(")|(.)`, 'gsu');

/** Reads a template of `to_char`, `to_date` or `to_timestamp`. */
export function parseTemplate(template: string): TemplateItem[] {
  return Array.from(
    template.matchAll(TOKEN),
    ([, prefix, written, ordinal = '', quoted, quote, character]): TemplateItem => {
      if (written !== undefined)
        return { kind: 'field', name: written.toUpperCase(), written, isTight: prefix !== undefined, ordinal };
      return {
        kind: 'text',
        text: quoted?.replace(/\\(.)/gs, '$1') ?? quote ?? character ?? '',
        isQuoted: quoted !== undefined,
      };
    },
  );
}

export function readsTimeOfDay(template: string): boolean {
  return parseTemplate(template).some((item) => item.kind === 'field' && CLOCK_FIELD.test(item.name));
}

export const ROMAN_MONTHS = 'I II III IV V VI VII VIII IX X XI XII'.split(' ');

export function ordinalSuffix(value: number, written: string): string {
  const suffix = Math.floor(value / 10) % 10 === 1 ? 'th' : (['th', 'st', 'nd', 'rd'][value % 10] ?? 'th');
  return written === 'TH' ? suffix.toUpperCase() : written && suffix;
}
