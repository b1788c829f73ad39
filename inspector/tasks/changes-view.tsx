import type { WorktreeDiff, SessionView, TaskView } from 'bide/client'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { formatChanges } from '../../src/detect/task-words.js'
import { spellOut } from '../../src/detect/unseen-characters.js'
import { bide } from '../state/daemon-link.js'
import { useLoaded } from '../state/use-loaded.js'
import { ChoiceButtons } from '../widgets/choice-buttons.js'
import { Verbatim, WithCode } from '../widgets/elements.js'

/** A longer file is drawn only when it is opened. */
const OPEN_LINES = 400
const OPEN_FILES = 30
const LINE_TONES: Record<string, string> = { '+': 'diff-added', '-': 'diff-removed', '@': 'diff-place' }

type Worktree = NonNullable<TaskView['worktree']>

/** What a session has made: its check's last result, its diff, and what can be done with the work. */
export function ChangesView({ session }: { session: SessionView }): VNode {
  const { worktree, check } = session.task ?? {}
  return (
    <div class="conversation changes" role="region" aria-label="Changes" tabIndex={0}>
      {worktree && <WorktreeHead session={session} worktree={worktree} />}
      {check && <CheckResult check={check} isRunning={session.status === 'checking'} />}
      {worktree && <Files session={session} worktree={worktree} />}
    </div>
  )
}

function WorktreeHead({ session, worktree }: { session: SessionView; worktree: Worktree }): VNode {
  const { branch, base, phase, note } = worktree
  return (
    <section aria-label="Worktree">
      <p class="actions">
        <span class="grow">
          <code>{branch}</code> from <code>{base}</code>
        </span>
        {phase !== 'unmerged' && <span class={`chip ${phase === 'discarded' ? '' : 'is-news'}`}>{phase}</span>}
        <ChoiceButtons session={session} place="changes" />
      </p>
      {phase === 'discarded' && Boolean(worktree.changes?.files) && (
        <p class="callout plain">
          For 30 days, <code>{`git branch ${branch} refs/bide/kept/${session.id}`}</code> gets the work back.
        </p>
      )}
      {note && (
        <p class={`callout plain ${phase === 'merged' ? 'is-news' : 'is-demand'}`}>
          <WithCode text={note} />
        </p>
      )}
    </section>
  )
}

function CheckResult({ check, isRunning }: { check: NonNullable<TaskView['check']>; isRunning: boolean }): VNode {
  const { command, last, failures, attempts } = check
  const [word, tone] = isRunning ? ['runs', 'held'] : last?.passed ? ['passed', 'running'] : ['failed', 'alarm']
  return (
    <section aria-label="Check">
      <p class="actions">
        {isRunning || last ? (
          <span class={`chip is-${tone}`}>check {word}</span>
        ) : (
          <span class="chip">check to come</span>
        )}
        <code class="grow">{spellOut(command)}</code>
        {last && !last.passed && (
          <span class="faint">
            It {last.how}
            {failures > 0 && `, on attempt ${failures} of ${attempts}`}.
          </span>
        )}
      </p>
      {last?.output && <Verbatim text={last.output} />}
    </section>
  )
}

function Files({ session, worktree }: { session: SessionView; worktree: Worktree }): VNode {
  const { id, status, lastReplySeq } = session
  const { value, error, reload } = useLoaded(() => bide().diff({ session: id }), [status, lastReplySeq, worktree.phase])
  // Git writes a file that became a link twice, under the same first line.
  const patches = value?.patch.split(/^(?=diff --git )/m).reduce<string[]>((all, part) => {
    const isSame = all.at(-1)?.startsWith(part.slice(0, part.indexOf('\n') + 1))
    all.push(isSame ? `${all.pop()}${part}` : part)
    return all
  }, [])
  return (
    <section aria-label="Files">
      <p class="actions">
        <strong class="grow">{value ? formatChanges(value.changes) : error ? '' : 'Reading…'}</strong>
        <button class="quiet" onClick={reload}>
          Refresh
        </button>
      </p>
      {error && (
        <p class="problem" role="alert">
          <WithCode text={error} />
        </p>
      )}
      {value?.isCut && (
        <p class="callout is-demand">
          This is only the start. See it whole with <code>{value.command.join(' ')}</code>
        </p>
      )}
      {value?.files.map((file, at) => (
        <FileDiff key={file.path} file={file} patch={patches?.[at] ?? ''} mayOpen={at < OPEN_FILES} />
      ))}
    </section>
  )
}

function FileDiff({
  file,
  patch,
  mayOpen,
}: {
  file: WorktreeDiff['files'][number]
  patch: string
  mayOpen: boolean
}): VNode {
  const { path, from, added, removed } = file
  const [isOpen, setOpen] = useState(mayOpen && (added ?? 0) + (removed ?? 0) <= OPEN_LINES)
  const all = isOpen ? patch.replace(/\n$/, '').split(/\r?\n/) : []
  const firstHunk = all.findIndex((line) => line.startsWith('@@'))
  const lines = all.filter((line, at) => (firstHunk >= 0 && at >= firstHunk) || !/^(diff|index|---|\+\+\+) /.test(line))
  return (
    <details class="file-diff" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <samp>{spellOut(from === undefined ? path : `${from} → ${path}`)}</samp>{' '}
        <span class="faint">{added === null ? 'binary' : `+${added} -${removed}`}</span>
      </summary>
      <pre>
        {lines.map((line, at) => (
          <span key={at} class={LINE_TONES[line.charAt(0)]}>
            {spellOut(line)}
            {'\n'}
          </span>
        ))}
      </pre>
    </details>
  )
}
