/** JSON that is safe to show. It escapes only the controls below the space, and terminals obey those above `~` too. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value).replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}
