import type { SessionView } from 'bide/client'
import { type ComponentChildren, createContext, type VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { OUT_OF_VIEW, ReadingGuard } from '../../src/ui-bridge/client/reading-guard.js'
import { Unread } from '../state/toast.js'

/** A page has no event for "this has moved", so it is looked at this often, and again at each answer. */
const LOOK_EVERY_MS = 100
/** Of a long text, so much must be in view. */
const ENOUGH_PX = 100

const guard = new ReadingGuard(() => performance.now())

interface Reading {
  /** The text has been in view for long enough. */
  isReady: boolean
  /** Throws, with the reason, unless that is so at this instant. */
  assertRead(): void
}

/** The reading of each session's item that is in the page, for its message field. */
const readings = new Map<string, Reading['assertRead']>()

export function assertRead({ id, inbox, snoozed }: SessionView): void {
  const assert = readings.get(`${id} ${(inbox ?? snoozed)?.key}`)
  if (!assert) throw new Unread(OUT_OF_VIEW)
  assert()
}

/** Stands around the controls that answer an item. */
export const ReadingContext = createContext<Reading | null>(null)

/** Where an element stands in what is scrolled, which the user's own scrolling does not change. Null if it is out of view. */
function placeOf(element: HTMLElement): number | null {
  if (document.hidden || !element.checkVisibility()) return null
  const box = element.getBoundingClientRect()
  let [top, bottom, place] = [Math.max(0, box.top), Math.min(innerHeight, box.bottom), box.top]
  for (let outer = element.parentElement; outer && outer !== document.body; outer = outer.parentElement) {
    if (getComputedStyle(outer).overflowY === 'visible') continue
    const frame = outer.getBoundingClientRect()
    ;[top, bottom, place] = [Math.max(top, frame.top), Math.min(bottom, frame.bottom), place + outer.scrollTop]
  }
  return bottom - top >= 0.9 * Math.min(box.height, ENOUGH_PX) ? Math.round(place / 4) : null
}

interface Props {
  /** Its session's id and its key. */
  name: string
  text: ComponentChildren
  /** A question stands at the end of its reply, so that is where its box opens. */
  fromEnd?: boolean
  /** Whether the item still stands, asked when it leaves the page. */
  stands(): boolean
  /** Its controls. */
  children: ComponentChildren
}

/** An item's text, which scrolls in a box of its own so that its controls stay in sight, and take no answer unread. */
export function Readable({ name, text, fromEnd, stands, children }: Props): VNode {
  const box = useRef<HTMLDivElement>(null)
  const [ready, setReady] = useState<string | null>(null)
  const [hasMore, setHasMore] = useState(false)
  const look = (): void => {
    const element = box.current
    if (!element) return
    const place = placeOf(element)
    if (place === null) guard.hide(name)
    else guard.show(name, place)
    setReady(guard.msLeft(name) === 0 ? name : null)
    setHasMore(element.scrollHeight - element.scrollTop - element.clientHeight > 4)
  }
  useLayoutEffect(() => {
    box.current?.scrollTo(0, fromEnd ? box.current.scrollHeight : 0)
    look()
    const timer = setInterval(look, LOOK_EVERY_MS)
    readings.set(name, assertNow)
    return () => {
      readings.delete(name)
      clearInterval(timer)
      guard.hide(name, { isGone: !stands() })
    }
  }, [name])
  const assertNow = (): void => {
    look()
    const refusal = guard.refusal(name)
    if (refusal === undefined) return
    box.current?.scrollIntoView({ block: 'nearest' })
    throw new Unread(refusal)
  }
  return (
    <>
      <div class="need-text" ref={box} role="group" aria-label="Its text" tabIndex={0}>
        {text}
        <p class="more" hidden={!hasMore}>
          <span>↓ There is more below</span>
        </p>
      </div>
      <ReadingContext value={{ isReady: ready === name, assertRead: assertNow }}>{children}</ReadingContext>
    </>
  )
}
