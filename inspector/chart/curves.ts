import type { Box } from './lay-out.js'

type Point = [x: number, y: number]
/** A cubic Bézier curve. */
export type Curve = [Point, Point, Point, Point]

const CHAR_PX = 7.4
const LABEL_PX = 17
/** Less than this between two states, one over the other, leaves no room for an arrow. */
const ROOM_PX = 30

const middleOf = ({ x, y, width, height }: Box): Point => [x + width / 2, y + height / 2]

/** The way of an arrow. `others` are the states that it should not seem to pass through. */
export function curveOf(from: Box, to: Box, others: Box[]): Curve {
  const [[fromX, fromY], [toX, toY]] = [middleOf(from), middleOf(to)]
  const side = to.x >= from.x + from.width ? 1 : from.x >= to.x + to.width ? -1 : 0
  const isBetween = (at: number, one: number, other: number): boolean => (at - one) * (at - other) < 0
  if (side === 0) {
    const down = toY > fromY ? 1 : -1
    const [start, end] = [fromY + (down * from.height) / 2, toY - (down * to.height) / 2]
    const isBlocked = others.some(
      (box) =>
        box !== from &&
        box !== to &&
        isBetween(middleOf(box)[1], start, end) &&
        isBetween(toX, box.x, box.x + box.width),
    )
    if (down > 0 && end - start >= ROOM_PX && !isBlocked)
      return [
        [fromX, start],
        [fromX, (start + end) / 2],
        [toX, (start + end) / 2],
        [toX, end],
      ]
    const [left, right] = [fromX + (down * from.width) / 2, toX + (down * to.width) / 2]
    const swing = down * (Math.max(down * left, down * right) + 16 + Math.abs(toY - fromY) / 12)
    return [
      [left, fromY + down * 3],
      [swing, fromY + down * 3],
      [swing, toY - down * 3],
      [right, toY - down * 3],
    ]
  }
  const isBlocked = others.some(
    (box) => isBetween(middleOf(box)[0], fromX, toX) && isBetween(fromY, box.y, box.y + box.height),
  )
  if (Math.abs(toY - fromY) < 1 && (side < 0 || isBlocked)) {
    const [start, end] = [fromY - (side * from.height) / 2, toY - (side * to.height) / 2]
    const rise = side * (20 + Math.abs(toX - fromX) / 7)
    return [
      [fromX, start],
      [fromX, start - rise],
      [toX, end - rise],
      [toX, end],
    ]
  }
  const [start, end] = [fromX + (side * from.width) / 2, toX - (side * to.width) / 2]
  const shift = side < 0 ? 5 : 0
  return [
    [start, fromY + shift],
    [(start + end) / 2, fromY + shift],
    [(start + end) / 2, toY + shift],
    [end, toY + shift],
  ]
}

function pointAt(curve: Curve, t: number): Point {
  const weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t ** 3]
  const mix = (axis: 0 | 1): number => curve.reduce((sum, point, at) => sum + point[axis] * (weights[at] ?? 0), 0)
  return [mix(0), mix(1)]
}

/** A free place for a label, on or beside its arrow. With none it is left out, as the explanation says it too. */
export function placeLabel(text: string, curve: Curve, used: Box[], chartPx: number): Box | null {
  const width = text.length * CHAR_PX + 6
  const places = [0, -1.4, 1.4, -2.4, 2.4].flatMap((lift) =>
    [0.5, 0.4, 0.6, 0.3, 0.7].flatMap((t) =>
      [0.5, 0.9, 0.1].map((share) => {
        const [x, y] = pointAt(curve, t)
        return {
          x: Math.max(0, Math.min(chartPx - width, x - width * share)),
          y: y + (lift - 0.5) * LABEL_PX,
          width,
          height: LABEL_PX,
        }
      }),
    ),
  )
  return places.find((place) => !used.some((box) => overlap(box, place))) ?? null
}

function overlap(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
}
