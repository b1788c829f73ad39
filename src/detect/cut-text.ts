/** The start of a text, `max` characters at most. A cut ends with `…`. */
export function cutEnd(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`
}

/** The end of a text, which is where a reply asks its question. A cut starts with `…`. */
export function cutStart(text: string, max: number): string {
  return text.length <= max ? text : `…${text.slice(1 - max).replace(/^[\udc00-\udfff]/, '')}`
}

/** Both ends of a text. */
export function cutMiddle(text: string, max: number): string {
  const half = Math.floor(max / 2)
  return text.length <= max ? text : cutEnd(text, half) + cutStart(text, half).slice(1)
}
