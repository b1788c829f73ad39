import { readFileSync, statSync } from 'node:fs'
import { type Document, isMap, isScalar, parseDocument, type YAMLError } from 'yaml'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import { decodeText } from '../files.js'

/** Far more than every setting with a page of comments each. */
const MAX_CONFIG_BYTES = 1024 * 1024

export interface ConfigFile {
  document: Document
  /** Not yet checked. */
  values: Record<string, unknown>
}

/** A file that is not there reads as an empty one. */
export function readConfigFile(file: string): ConfigFile {
  const text = readText(file)
  const document: Document = parseDocument(text)
  // YAML only warns of a value that starts with "!", and drops its first word.
  const [error] = [...document.errors, ...document.warnings]
  if (error) throw broken(file, `is not valid YAML (${describe(error)})`)
  const { contents } = document
  if (contents === null || (isScalar(contents) && contents.value === null)) return { document, values: {} }
  if (!isMap(contents)) throw broken(file, 'must hold lines like `waitingPeriodMinutes: 30`')
  return { document, values: valuesOf(document, file) }
}

function describe({ code, message, linePos }: YAMLError): string {
  if (code === 'MULTIPLE_DOCS') return `a second document starts at line ${linePos?.[0].line}`
  return message.replace(/:?\n.*/s, '')
}

function valuesOf(document: Document, file: string): Record<string, unknown> {
  let values: Record<string, unknown>
  let garbled: string | undefined
  try {
    values = document.toJS()
    garbled = Object.keys(values).find((name) => JSON.stringify(values[name])?.includes('\ufffd'))
  } catch (cause) {
    throw broken(file, `is not valid YAML (${messageOf(cause).split('\n')[0]})`)
  }
  if (garbled !== undefined) throw broken(file, `has letters in ${garbled} that are not saved as UTF-8`)
  return values
}

function readText(file: string): string {
  let bytes: Buffer | undefined
  try {
    const size = statSync(file, { throwIfNoEntry: false })?.size
    if (size === undefined) return ''
    if (size <= MAX_CONFIG_BYTES) bytes = readFileSync(file)
  } catch (cause) {
    throw broken(file, `cannot be read (${messageOf(cause)})`)
  }
  if (!bytes) throw broken(file, 'is over 1 MB')
  // Text that is pasted from a web page brings no-break spaces, which YAML takes for letters.
  return decodeText(bytes).replaceAll('\u00a0', ' ')
}

function broken(file: string, cause: string): BideError {
  return new BideError('invalid_setting', `The config file ${file} ${cause}; correct it or delete it.`)
}
