import type { Box, Layout } from './lay-out.js'

const CHAR_PX = 6.6
const HEIGHT_PX = 16
const STRIDE_PX = 8
const TIP_PX = 18

export function labelSize(text: string): { width: number; height: number } {
  return { width: text.length * CHAR_PX + 6, height: HEIGHT_PX }
}

/** The free place on an arrow that is nearest its tip. With none, the label is left out unless it `isNeeded`. */
export function placeLabel(
  text: string,
  points: Layout['arrows'][number]['points'],
  used: Box[],
  isNeeded: boolean,
): Box | null {
  const size = labelSize(text)
  const places: Box[] = []
  for (const [at, to] of [...points.entries()].reverse()) {
    const from = points[at - 1] ?? to
    const length = Math.hypot(to.x - from.x, to.y - from.y)
    for (let back = places.length > 0 ? 0 : TIP_PX; back < length; back += STRIDE_PX) {
      const [x, y] = [to.x + ((from.x - to.x) * back) / length, to.y + ((from.y - to.y) * back) / length]
      places.push({ x: Math.max(0, x - size.width / 2), y: y - size.height / 2, ...size })
    }
  }
  const free = places.find((place) => !used.some((box) => overlap(box, place)))
  return free ?? (isNeeded ? (places[0] ?? null) : null)
}

function overlap(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
}
