import { readdirSync, readFileSync } from 'node:fs'

const FOLDER = new URL('examples/', import.meta.url)

/** A seeded stream of numbers from 0 to 1. */
export function randomFrom(seed) {
  let state = seed
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32
}

export function pick(choices, random) {
  return choices[Math.floor(random() * choices.length)]
}

/**
 * Reads the examples of each language. In a file, `[label]` opens a section, `<name> = a|b` defines a list of words, and
 * any other line is a sentence in which `{a|b}` and `<name>` stand for one of their choices. `<any>` stands for a
 * few words of a report.
 */
export function readExamples() {
  return readdirSync(FOLDER)
    .toSorted()
    .map((file) => {
      const lists = new Map()
      const lines = []
      let label
      for (const [at, source] of readFileSync(new URL(file, FOLDER), 'utf8').split('\n').entries()) {
        const line = source.trim()
        const [, name, choices] = /^<(\w+)> = (.*)/.exec(line) ?? []
        if (name) lists.set(name, choices.split('|'))
        else if (/^\[\w+\]$/.test(line)) label = line.slice(1, -1)
        else if (line && !line.startsWith('#')) lines.push({ label, line, lists, where: `${file}:${at + 1}` })
      }
      return lines
    })
}

/** One sentence from a line of examples. */
export function expand({ line, lists, where }, random, anyWords = () => '') {
  let text = line
  for (let before; before !== text;) {
    before = text
    text = text
      .replace(/\{([^{}]*)\}/g, (_, choices) => pick(choices.split('|'), random))
      .replace(/<(\w+)>/g, (_, name) => {
        if (name === 'any') return anyWords()
        if (!lists.has(name)) throw new Error(`${where} uses <${name}>; define it at the top of that file.`)
        return pick(lists.get(name), random)
      })
  }
  return text
}
