/** Colour and cursor codes, as a log is full of. */
// oxlint-disable-next-line no-control-regex
const TERMINAL_CODE = /\u001b\[[0-?]*[ -/]*[@-~]/g
const LINE_BREAK = /\r\n|[\n\r\v\f\u0085\p{Zl}\p{Zp}]/u
/** What shows as nothing, or reorders its neighbours. Tabs and the joiners that some scripts need are left. */
const HIDDEN = /(?![\t\u200c\u200d])[\p{Cc}\p{Cf}]/gu

/** A stranger's words with `> ` before each line, so that none of them can pass for Bide's or the user's. */
export function quote(text: string): string {
  const lines = text.replace(TERMINAL_CODE, '').trim().split(LINE_BREAK)
  return lines.map((line) => `> ${line.replace(HIDDEN, '')}`.trimEnd()).join('\n')
}

/** The same for a name, which stays within its line. */
export function quoteName(name: string): string {
  return JSON.stringify(name.split(LINE_BREAK).join(' ').replace(HIDDEN, '').slice(0, 100))
}
