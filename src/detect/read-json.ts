import type { z } from 'zod'

/** Undefined if the text is no JSON, or not of that shape. */
export function readJson<Value>(shape: z.ZodType<Value>, text: string | undefined): Value | undefined {
  try {
    return shape.safeParse(JSON.parse(text ?? '')).data
  } catch {
    return undefined
  }
}
