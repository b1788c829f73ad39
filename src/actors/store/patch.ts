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
  for (const name in before) if (before[name] !== undefined && after[name] === undefined) return [after]
  let fields: Fields | undefined
  for (const name in after) {
    const patch = patchBetween(before[name], after[name])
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
