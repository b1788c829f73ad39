/** Something that must be certain. Every other wording is left to the scorer. */
export interface Rule {
  id: string
  /** Words of which every match has one. They spare most sentences a long pattern, and most processes its compiling. */
  cue?: RegExp
  /** It matches `Sentence.words`. */
  pattern: RegExp
  /** A reply whose verdict changes without this rule. A test holds each rule to it. */
  example: string
}

export function fits({ cue, pattern }: Rule, words: string): boolean {
  return cue?.test(words) !== false && pattern.test(words)
}

/** Any one of the choices. A string may itself list several, divided by `|`. */
export const anyOf = (...choices: string[]): string => `(?:${choices.join('|')})`
/** Up to `count` words of any kind. Write it directly before the next part. */
export const upTo = (count: number): string => `(?:[^ ]{1,60} ){0,${count}}?`
/** The parts in order, as whole words. */
export const phrase = (...parts: string[]): RegExp =>
  new RegExp(`\\b${parts.map((part) => anyOf(part)).join(' ')}(?!\\w)`)

/** Any one of the stems, at the start of a word in any script. Chinese, Japanese and Korean ones count anywhere. */
export const stems = (...choices: string[]): RegExp => new RegExp(`(?<![a-zà-ÿа-я](?=[a-zà-ÿа-я]))${anyOf(...choices)}`)
