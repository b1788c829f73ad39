/* oxlint-disable no-control-regex -- finding control characters is this file's job */

/** Colours, cursor moves and the like. */
const CONTROL_SEQUENCE = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]/
/** Titles, links and clipboard writes. One that is never closed keeps its words, so that it cannot hide a question. */
const CONTROL_STRING = /(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x90-\x9f\n]*(?:\x07|\x1b\\|\x9c)/
const SHORT_ESCAPE = /\x1b[ -/]*[0-~]/
/** All but the tab and the line feed, and the marks that make a command read in another order than it runs. */
const CONTROL_CHARACTER = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/

const UNSAFE = new RegExp(
  [CONTROL_SEQUENCE, CONTROL_STRING, SHORT_ESCAPE, CONTROL_CHARACTER].map((part) => part.source).join('|'),
  'g',
)

/** Makes an agent's text safe for a terminal: no escape sequence, and no control character but tab and line feed. */
export function plainText(text: string): string {
  return text.replace(/\r\n?|[\u2028\u2029]/g, '\n').replace(UNSAFE, '')
}
