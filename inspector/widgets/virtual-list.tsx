import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from '@tanstack/virtual-core'
import type { ComponentChildren, VNode } from 'preact'
import { useCallback, useEffect, useLayoutEffect, useReducer, useRef, useState } from 'preact/hooks'

const OVERSCAN = 8
const NEAR_END_PX = 60

interface Props<Item> {
  label: string
  items: readonly Item[]
  /** Must be the same function at every render. */
  keyOf: (item: Item) => string | number
  rowPx: number
  children: (item: Item) => ComponentChildren
  /** Starts at the end, follows it while the reader is there, and keeps its place when rows are added above. */
  fromEnd?: boolean
  /** The key of the item to bring into view whenever it changes. In an object, the same key can be asked for again. */
  reveal?: string | { key: number } | null
  onEdges?: (edges: { isNearStart: boolean; isNearEnd: boolean }) => void
}

/** A scrolling list that keeps only the rows in view in the page. */
export function VirtualList<Item>(props: Props<Item>): VNode {
  const { items, keyOf, fromEnd, reveal, onEdges } = props
  const scroller = useRef<HTMLDivElement>(null)
  const [, redraw] = useReducer((count: number, _: void) => count + 1, 0)
  const getItemKey = useCallback((at: number) => (items[at] === undefined ? at : keyOf(items[at])), [items])
  const options = {
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => props.rowPx,
    getItemKey,
    overscan: OVERSCAN,
    initialOffset: fromEnd ? items.length * props.rowPx : 0,
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
    onChange: () => redraw(),
    ...(fromEnd && ({ anchorTo: 'end', followOnAppend: true, scrollEndThreshold: NEAR_END_PX } as const)),
  }
  const [list] = useState(() => new Virtualizer<HTMLDivElement, HTMLElement>(options))
  list.setOptions(options)
  useLayoutEffect(() => list._didMount(), [])
  useLayoutEffect(() => list._willUpdate())
  useLayoutEffect(() => {
    if (!fromEnd || !scroller.current) return undefined
    list.scrollToEnd()
    return keepEndInView(scroller.current)
  }, [])
  useLayoutEffect(() => {
    const key = typeof reveal === 'string' ? reveal : reveal?.key
    const at = key === undefined ? -1 : items.findIndex((item) => keyOf(item) === key)
    if (at >= 0) list.scrollToIndex(at)
  }, [reveal])

  const rows = list.getVirtualItems()
  const [isNearStart, isNearEnd] = [rows[0]?.index === 0, rows.at(-1)?.index === items.length - 1]
  useEffect(() => void (rows.length > 0 && onEdges?.({ isNearStart, isNearEnd })), [isNearStart, isNearEnd, items])

  return (
    <div class="virtual" ref={scroller} role="group" aria-label={props.label} tabIndex={0}>
      <div role="list" style={{ height: `${list.getTotalSize()}px` }}>
        {rows.map(({ key, index, start }) => {
          const item = items[index]
          return (
            <div
              key={key}
              role="listitem"
              aria-posinset={index + 1}
              aria-setsize={items.length}
              data-index={index}
              ref={list.measureElement}
              style={{ transform: `translateY(${start}px)` }}
            >
              {item !== undefined && props.children(item)}
            </div>
          )
        })}
      </div>
    </div>
  )
}

/** The library follows new rows, but not a list that shrinks, as when a card opens below it. Returns its cancel. */
function keepEndInView(element: HTMLElement): () => void {
  let [heightPx, topPx, isFollowing] = [element.clientHeight, element.scrollTop, true]
  // Only a scroll upwards leaves the end. A reply and its card come in one frame, and together hide that it was there.
  const track = (): void => {
    if (element.scrollHeight - element.scrollTop - heightPx < NEAR_END_PX) isFollowing = true
    else if (element.scrollTop < topPx) isFollowing = false
    topPx = element.scrollTop
  }
  const observer = new ResizeObserver(() => {
    track()
    if (isFollowing && element.clientHeight < heightPx) element.scrollTop = element.scrollHeight
    heightPx = element.clientHeight
  })
  element.addEventListener('scroll', track)
  observer.observe(element)
  return () => observer.disconnect()
}
