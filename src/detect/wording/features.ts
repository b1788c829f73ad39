/** A longer clause is read at its two ends, where its grammar is. */
const MAX_TOKENS = 48

// Chinese, Japanese and Korean are read by the character, since a word's ending carries the meaning and has no space.
const TOKEN =
  /[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]|[a-z\d\u00c0-\u024f\u0370-\u1fff]+(?:['·_/][a-z\d\u00c0-\u024f]+)*|[?¿,，、:：|%⏳]/g
/** Endings that tell work in progress from work done, and an order from either. */
const VERB_ENDING = /(?:(?<![oey]th)ing|ed|ndo|[ai][dt]o|ся|те|[еюя]т|[аи]л)$/
const CLAUSE_BREAK = /[;；]| - |-(?:(?<=[^\w ]-)|(?=[^\w ]))/

/** A feature is one or more parts in a row. It is spelt as a name for people, and as a key for the table. */
interface Spelling<Feature> {
  part: (text: string) => Feature
  join: (first: Feature, next: Feature) => Feature
}

export const NAMES: Spelling<string> = { part: (text) => text, join: (first, next) => `${first} ${next}` }

/** Hashes of 32 bits, so that scoring builds no strings. */
export const KEYS: Spelling<number> = {
  part(text) {
    let hash = 0x811c9dc5 | 0
    for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193)
    return hash
  },
  join: (first, next) => Math.imul(first ^ (first >>> 15), 0x85ebca6b) ^ next,
}

/** Words that work together across a clause, as in "once it lands, I'll merge". */
const LINKING = new Set(
  `i i'll i'm i'd we'll will can you your you'd you're me if once when after until before or want no not nothing was ? ¿
  si se cuando quando wenn sobald dès если когда o ou oder или 我 你 您 等 后 後 再 果 是 ら ば 면`.split(/\s+/),
)

/** The clauses of `Sentence.words`, each of which is scored alone. */
export function clausesOf(words: string): string[] {
  return words.split(CLAUSE_BREAK)
}

export function tokensOf(words: string): string[] {
  return (words.match(TOKEN) ?? []).map(tokenOf)
}

function tokenOf(word: string): string {
  if (word.length === 1 && word > '9') return word
  if (!/[^a-z']/.test(word)) return word
  const share = /^(\d+)\/(\d+)$/.exec(word)
  if (share) return Number(share[1]) < Number(share[2]) ? '1/2' : '2/2'
  if (word < ':') return /^\d/.test(word) ? '0' : word
  if (/[\d·_/]/.test(word)) return 'x'
  // Accents are often left out, and "ß" has no capital.
  return word
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .replaceAll('ß', 'ss')
}

/** What the scorer sees of a clause: runs of up to three words, the stems and endings of long ones, and linked pairs. */
export function featuresOf<Feature>(clause: string, { part, join }: Spelling<Feature>): Set<Feature> {
  const words = clause.match(TOKEN) ?? []
  if (words.length > MAX_TOKENS) words.splice(MAX_TOKENS / 2, words.length - MAX_TOKENS)
  const features = new Set<Feature>()
  const linking: Feature[] = []
  let last = part('^')
  let lastTwo: Feature | undefined
  for (const word of words) {
    const token = tokenOf(word)
    const one = part(token)
    const two = join(last, one)
    features.add(one).add(two)
    if (lastTwo) features.add(join(lastTwo, one))
    if (token.length > 5) features.add(join(part(token.slice(0, 5)), part('~')))
    const ending = token.length > 4 && VERB_ENDING.exec(token)?.[0]
    if (ending) features.add(join(join(last, part('~')), part(ending)))
    if (LINKING.has(word)) {
      const link = part(word)
      for (const earlier of linking) features.add(join(join(earlier, part('…')), link))
      if (!linking.includes(link)) linking.push(link)
    }
    last = one
    lastTwo = two
  }
  return features.add(join(last, part('$'))).add(join(lastTwo ?? last, part('$')))
}
