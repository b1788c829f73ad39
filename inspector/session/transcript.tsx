import { signal } from '@preact/signals'
import type { SessionView } from 'bide/client'
import type { foldTranscript, TranscriptEntry } from 'bide/detect'
import type { VNode } from 'preact'
import { useEffect, useMemo, useState } from 'preact/hooks'
import { settings } from '../state/daemon-status.js'
import { loadEarlier, store, transcripts } from '../state/live-sessions.js'
import { route } from '../state/route.js'
import { Action } from '../widgets/action-button.js'
import { Empty } from '../widgets/elements.js'
import { counted } from '../widgets/phrases.js'
import { VirtualList } from '../widgets/virtual-list.js'
import { EntryView } from './entry-view.js'
import { Timeline } from './timeline.js'

interface Line {
  entry: TranscriptEntry
  isInFold: boolean
}

/** Folding reads replies with the scorer, whose weights outweigh the console, so the first screen does not wait for it. */
const fold = signal<typeof foldTranscript | undefined>(undefined)
void import('../../src/detect/fold-transcript.js').then((loaded) => (fold.value = loaded.foldTranscript))

const keyOf = ({ entry }: Line): number => (entry.kind === 'fold' ? -entry.seq : entry.row.seq)

export function Transcript({ session }: { session: SessionView }): VNode {
  useEffect(() => store.openTranscript(session.id), [session.id])
  const rows = fold.value && transcripts.value[session.id]
  const [opened, setOpened] = useState<ReadonlySet<number>>(new Set())
  const [reveal, setReveal] = useState<{ key: number } | null>(null)
  const [isAtEnd, setAtEnd] = useState(true)
  const flag = (name: 'hideAutoWaitedUnlessFinal' | 'foldAutoWaitNoticesEnabled'): boolean =>
    (session.settings[name] ?? settings.value?.[name]) === true
  const options = {
    hideAutoWaitedUnlessFinal: flag('hideAutoWaitedUnlessFinal'),
    foldAutoWaitNoticesEnabled: flag('foldAutoWaitNoticesEnabled'),
  }
  const entries = useMemo(() => fold.value?.(rows ?? [], options) ?? [], [rows, ...Object.values(options)])
  const lines = useMemo(() => linesOf(entries, opened), [entries, opened])
  const toggle = (seq: number): void => {
    const next = new Set(opened)
    if (!next.delete(seq)) next.add(seq)
    setOpened(next)
  }
  const goTo = (seq: number): void => {
    const line = lines.findLast((each) => Math.abs(keyOf(each)) <= seq) ?? lines[0]
    if (line) setReveal({ key: keyOf(line) })
  }
  // A hit of a search names its row, which may lie before those that are loaded.
  const wanted = Number(route.value.query.get('row'))
  const isWantedEarlier = rows?.[0] && rows[0].seq > wanted
  useEffect(() => {
    if (!wanted || !rows) return
    if (isWantedEarlier) void loadEarlier(session.id, { all: true })
    else goTo(wanted)
  }, [wanted, isWantedEarlier])
  if (!rows) return <Empty title="Loading…" />
  if (lines.length === 0) return <Empty title="Nothing has been said yet" />
  const earlier = (rows[0]?.seq ?? 1) - 1
  return (
    <>
      <Timeline session={session} rows={rows} onPick={goTo} />
      {earlier > 0 && (
        <p class="earlier faint">
          {counted(earlier, 'earlier row')}, loaded as you scroll.
          <Action tone="quiet" run={() => loadEarlier(session.id, { all: true }).then(() => setReveal({ key: 1 }))}>
            Go to the start
          </Action>
        </p>
      )}
      <div class="transcript">
        <VirtualList
          label="Transcript"
          items={lines}
          keyOf={keyOf}
          rowPx={48}
          fromEnd
          reveal={reveal}
          onEdges={({ isNearStart, isNearEnd }) => {
            if (isNearStart && earlier > 0) void loadEarlier(session.id)
            setAtEnd(isNearEnd)
          }}
        >
          {({ entry, isInFold }) => (
            <div class={isInFold ? 'line in-fold' : 'line'}>
              {entry.kind === 'fold' ? (
                <button class="fold" aria-expanded={opened.has(entry.seq)} onClick={() => toggle(entry.seq)}>
                  {entry.label}
                </button>
              ) : (
                <EntryView entry={entry} />
              )}
            </div>
          )}
        </VirtualList>
        {!isAtEnd && (
          <button class="to-latest" onClick={() => goTo(Infinity)}>
            ↓ Latest
          </button>
        )}
      </div>
    </>
  )
}

/** An open fold's entries are lines of the same list, so that a fold of thousands is virtualised too. */
function linesOf(entries: TranscriptEntry[], opened: ReadonlySet<number>): Line[] {
  const lines: Line[] = []
  const add = (entry: TranscriptEntry, isInFold: boolean): void => {
    if (entry.kind !== 'row' || !entry.onTag) lines.push({ entry, isInFold })
  }
  for (const entry of entries) {
    add(entry, false)
    if (entry.kind === 'fold' && opened.has(entry.seq)) for (const inner of entry.entries) add(inner, true)
  }
  return lines
}
