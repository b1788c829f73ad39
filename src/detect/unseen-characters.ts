/** Controls, marks that hide or reorder their neighbours, and spaces that a shell does not take for one. */
const UNSEEN = /(?![\n\t ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/u
/** A joiner or a selector shapes the emoji or the letter before it, and a wide space belongs to its script. */
const SHAPES_A_LETTER = /(?<=[^\p{ASCII}\p{C}\p{Z}])(?:\u200c|\u200d|\ufe0f|\u3000)/u
const SPELT = new RegExp(`(?!${SHAPES_A_LETTER.source})${UNSEEN.source}`, 'gu')

/** So many blank lines could pass for the end of a command. */
const GAP = /(?:\n[ \t]*){6,}(?=\n[ \t]*\S)/g

/** What is to be approved, with nothing in it that cannot be seen. It is also safe for a terminal. */
export function spellOut(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(SPELT, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)
    .trimEnd()
    .replace(GAP, (gap) => `\n[${gap.split('\n').length - 1} blank lines]`)
}
