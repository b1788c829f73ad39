import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { type Document, isMap, isNode, isScalar, isSeq, type YAMLMap, type YAMLSeq } from 'yaml'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import type { Settings } from '../../actors/contract/settings.js'
import { makeFolder, replaceFile } from '../files.js'
import { readConfigFile } from './read-config-file.js'

/** Changes the config file, and keeps the user's comments and order. */
export function saveSettings(file: string, change: { set: Partial<Settings>; unset: string[] }): void {
  const target = writing(file, () => targetOf(file))
  const { document } = readConfigFile(file)
  const map = mapOf(document)
  for (const [name, value] of Object.entries(change.set)) {
    const old = map.get(name, true)
    if (isSeq(old) && Array.isArray(value) && value.length > 0) {
      updateList(document, old, value)
      continue
    }
    const node = document.createNode(value)
    if (isNode(old)) Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore })
    map.set(document.createNode(name), node)
  }
  for (const name of change.unset) remove(document, map, name)
  // An empty map is written as `{}`, after which a line that the user adds would be an error.
  const comments = joinComments(document.commentBefore, map.commentBefore, map.comment, document.comment)
  const text =
    map.items.length > 0 ? document.toString({ lineWidth: 0 }) : comments && `${comments.replace(/^/gm, '#')}\n`
  writing(file, () => {
    makeFolder(dirname(target))
    replaceFile(target, text ?? '')
  })
}

/** An entry that stays keeps its line and its comments. Of one that goes, the comments above it stay. */
function updateList(document: Document, list: YAMLSeq, values: unknown[]): void {
  const entryOf = (value: unknown): unknown => list.items.find((item) => isScalar(item) && item.value === value)
  let above: string | undefined
  for (const item of list.items.filter(isScalar)) {
    above = joinComments(above, item.commentBefore)
    if (values.includes(item.value)) [item.commentBefore, above] = [above, undefined]
  }
  list.comment = joinComments(above, list.comment)
  list.items = values.map((value) => entryOf(value) ?? document.createNode(value))
}

/** A rename asks nothing of the file that it replaces, which may be read-only, or a device such as /dev/null. */
function targetOf(file: string): string {
  if (!existsSync(file)) return file
  if (!statSync(file).isFile()) throw new Error('it is no ordinary file')
  accessSync(file, constants.W_OK)
  // A link into a repository of dotfiles stays a link.
  return realpathSync(file)
}

function writing<Result>(file: string, step: () => Result): Result {
  try {
    return step()
  } catch (cause) {
    const cure = 'make it writable, or name another in BIDE_CONFIG'
    throw new BideError('data_unwritable', `The config file ${file} cannot be written (${messageOf(cause)}); ${cure}.`)
  }
}

function mapOf(document: Document): YAMLMap {
  const old = document.contents
  if (isMap(old)) return old
  const map = document.createNode({})
  if (!isMap(map)) throw new Error('An empty object did not become a YAML map.')
  map.commentBefore = joinComments(old?.commentBefore, old?.comment)
  document.contents = map
  return map
}

/** YAML ties the comments above a line to that line, so they are handed on to the next. */
function remove(document: Document, map: YAMLMap, name: string): void {
  const at = map.items.findIndex(({ key }) => isScalar(key) && key.value === name)
  if (at < 0) return
  const [removed] = map.items.splice(at, 1)
  const above = isNode(removed?.key) ? removed.key.commentBefore : undefined
  const next = map.items[at]?.key
  if (isNode(next)) next.commentBefore = joinComments(above, next.commentBefore)
  else document.comment = joinComments(above, document.comment) ?? null
}

function joinComments(...comments: (string | null | undefined)[]): string | undefined {
  return comments.filter(Boolean).join('\n') || undefined
}
