/**
 * What takes one JSON value to another. An object has a patch for each field that changed, `[value]` stands for a whole
 * new value, and anything else is itself the new value.
 */
export type Patch = string | number | boolean | null | [unknown] | Fields

interface Fields {
  [name: string]: Patch
}

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** Undefined if the two are the same. */
export function patchBetween(before: unknown, after: unknown): Patch | undefined {
  if (before === after) return undefined
  if (typeof after !== 'object' || after === null) return (after ?? null) as Patch
  if (Array.isArray(after)) {
    const isSame = Array.isArray(before) && before.length === after.length
    return isSame && after.every((item, at) => patchBetween(before[at], item) === undefined) ? undefined : [after]
  }
  if (!isFields(before) || !isFields(after)) return [after]
  // To look a field up by its name costs several times as much as by its place, which is nearly always the same.
  const [oldNames, oldValues] = [Object.keys(before), Object.values(before)]
  const [names, values] = [Object.keys(after), Object.values(after)]
  let fields: Fields | undefined
  for (let at = 0; at < Math.max(names.length, oldNames.length); at += 1) {
    const [name, oldName, value] = [names[at], oldNames[at], values[at]]
    const isInPlace = name === oldName
    if (oldValues[at] !== undefined && (isInPlace ? value : after[oldName as string]) === undefined) return [after]
    if (name === undefined || value === undefined) continue
    const patch = patchBetween(isInPlace ? oldValues[at] : before[name], value)
    if (patch !== undefined) (fields ??= {})[name] = patch
  }
  return fields
}

/** It changes neither argument. */
export function applyPatch(before: unknown, patch: Patch): unknown {
  if (!isFields(patch)) return Array.isArray(patch) ? patch[0] : patch
  const after: Record<string, unknown> = { ...(before as object) }
  for (const [name, inner] of Object.entries(patch)) after[name] = applyPatch(after[name], inner)
  return after
}

/** One patch that does what the two do in turn. */
export function joinPatches(first: Patch | undefined, second: Patch): Patch {
  if (first === undefined || !isFields(second)) return second
  if (!isFields(first)) return [applyPatch(applyPatch(undefined, first), second)]
  const joined = { ...first }
  for (const [name, inner] of Object.entries(second)) joined[name] = joinPatches(first[name], inner)
  return joined
}
