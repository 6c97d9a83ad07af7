/** The version of the layout of every line that the lab writes. */
export const LINE_VERSION = 1;

export function jsonLine(fields: object): string {
  return `${JSON.stringify({ version: LINE_VERSION, ...fields })}\n`;
}
