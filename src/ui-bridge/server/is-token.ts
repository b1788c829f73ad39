import { createHash, timingSafeEqual } from 'node:crypto'

const digest = (text: string): Buffer => createHash('sha256').update(text).digest()

/** Takes the same time however much of `offered` is right. */
export function isToken(offered: string, token: string): boolean {
  return timingSafeEqual(digest(offered), digest(token))
}
