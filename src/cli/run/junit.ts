import { stripVTControlCharacters } from 'node:util'
import { spellOut } from '../../detect/unseen-characters.js'
import type { Ending } from './run-outcome.js'

export const JUNIT_OPTION = [
  '--junit <file>',
  'write the outcome to this file as JUnit XML, a test case a session',
] as const

export interface TestCase {
  name: string
  ending: Ending
  exitCode: number
  /** The reply, the question, or the cause of the failure. */
  text: string
  tookMs: number
}

const MESSAGE_CHARS = 200

/** XML cannot hold most control characters even as references, so they are spelt out. */
function escaped(text: string): string {
  return spellOut(stripVTControlCharacters(text))
    .replace(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd')
    .replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`)
}

function tag(name: string, attributes: Record<string, string | number>, body: string): string {
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(String(value))}"`)
  return `<${name}${pairs.join('')}>${body}</${name}>`
}

/** An `error` is work that could not be done, and a `failure` work that is not good enough or needs a person. */
function verdictOf({ exitCode }: TestCase): 'system-out' | 'error' | 'failure' {
  return exitCode === 0 ? 'system-out' : exitCode >= 3 && exitCode <= 6 ? 'failure' : 'error'
}

const seconds = (ms: number): string => (ms / 1000).toFixed(3)

function formatCase(one: TestCase): string {
  const { name, ending, exitCode, text, tookMs } = one
  const message = text.trim().slice(0, MESSAGE_CHARS).replace(/\n.*/s, '')
  const cause = { type: exitCode === 6 ? 'check_failed' : ending, message }
  const body = tag(verdictOf(one), exitCode === 0 ? {} : cause, escaped(text))
  return tag('testcase', { name, classname: 'bide', time: seconds(tookMs) }, body)
}

export function formatJunit(cases: TestCase[]): string {
  const count = (verdict: string): number => cases.filter((one) => verdictOf(one) === verdict).length
  const time = seconds(cases.reduce((sum, { tookMs }) => sum + tookMs, 0))
  const totals = { name: 'bide', tests: cases.length, failures: count('failure'), errors: count('error'), time }
  const suite = tag('testsuite', totals, `\n${cases.map(formatCase).join('\n')}\n`)
  return `<?xml version="1.0" encoding="UTF-8"?>\n${tag('testsuites', totals, suite)}\n`
}
