import type { WaitCategory } from '../../turn-reading.js'
import { anyOf, phrase, type Rule, stems, upTo } from './rule.js'

/** The sentence as every agent is told to write it. */
export const KEEP_ALIVE = "Waiting on a background process to finish — I'll continue once it completes."

const CLAUSE_START = '(?<=^|^\\W+|[.!:;] |[-(。] ?)'
const WILL_CUE = /'ll |will |going to /
export const I_WILL = anyOf("i'll|i will|we'll|we will|i'm going to")
const ONCE = anyOf('once|when|as soon as|after|the moment')
const WAIT_CUE = /wait|stand|holding/
export const WAITING_ON = anyOf(
  `(?:${CLAUSE_START}|i'm |i am |we're )(?:still |just |now )?(?:(?:waiting|standing by|holding) (?:on|for|until)|awaiting)`,
  `(?:${I_WILL}|let me) (?:wait|stand by) (?:on|for|until)`,
)
/** Work that ends by itself. */
export const WORK = anyOf(
  '(?:sub-?)?agents?|reviewers?|workers?|ci|builds?|tests?|suites?|checks?|jobs?|tasks?|(?:re-?)?runs?|pipelines?',
  'workflows?|deploy(?:ment)?s?|migrations?|install(?:ation)?|downloads?|uploads?|exports?|bench(?:marks?)?|scans?|evals?',
  'process(?:es)?|commands?|scripts?|monitors?|notifications?|compil(?:e|ation)|training',
)
export const ENDS = anyOf(
  'finish(?:es|ed)?|complet(?:es?|ed)|ends?|exits?|returns?|lands?|arrives?|reports?|pass(?:es)?|fires?|succeeds?',
  'comes? (?:back|in|up|through)|wraps? up|settles?|(?:go(?:es)?|turns?) green|done|it does|they do',
  "(?:is|are|[a-z]+'s|they're) (?:all |both )?(?:done|ready|in|back|green|over|through|up|available|live)",
)
const GO_ON = anyOf(
  'continue|resume|proceed|carry on|go on|keep going|move on|report(?: back)?|follow up|check back|be back',
  'let you know|update you|pick (?:it |this |that |things )?(?:back )?up',
)
const ETA = '(?:eta|about|around|roughly|approx|expected|estimated|should take|~)[^.!?]{0,50}'

/** Matches the last few sentences together. Only an estimate may follow it. */
export const CLOSES_ON_KEEP_ALIVE: Rule = {
  id: 'keep-alive',
  cue: WAIT_CUE,
  pattern: new RegExp(
    phrase(
      // The standing sentence counts after any text, since a reply in another language may have no break before it.
      `${anyOf(WAITING_ON, 'waiting on(?= a background process to finish)')} [^.!?]{1,200}?(?:[.!]+ )?\\b(?:${I_WILL}|will)`,
      `(?:then |automatically )?${GO_ON}`,
      upTo(5) + ONCE,
      upTo(6) + ENDS,
    ).source + `(?: [a-z]+)?[^a-z\\d?]{0,8}(?:${ETA}[^a-z\\d?]{0,8})?$`,
  ),
  example: "Waiting for the image to build; I will resume when it's done.",
}

/** The agent itself waits, now, on work that it names. */
export const CLEAR_WAITS: readonly (Rule & { category: WaitCategory })[] = [
  {
    id: 'waiting-on-work',
    cue: WAIT_CUE,
    category: 'explicit-hold',
    // In "waiting for word to run the tests", the tests are not what is waited on.
    pattern: phrase(WAITING_ON, `(?:(?!to |before )[^ ]{1,60} ){0,5}?(?:${WORK}|to (?:finish|complete))`),
    example: 'Pushed. Now waiting for CI.',
  },
  {
    id: 'resume-after-work',
    cue: WILL_CUE,
    category: 'future-resume',
    pattern: phrase(I_WILL, GO_ON, upTo(4) + ONCE, upTo(3) + WORK, upTo(1) + ENDS),
    example: "I'll report back when the benchmark completes.",
  },
]

/** In the opening or the closing, these may be a wait whatever they name, though the scorer never met the name. */
export const POSSIBLE_WAITS: readonly Rule[] = [
  {
    id: 'waiting-on-anything',
    cue: WAIT_CUE,
    pattern: phrase(anyOf(WAITING_ON, '^waiting(?=\\W*$)')),
    example: 'Awaiting tiles that were renamed in the last commit, as the old ones were removed.',
  },
  {
    id: 'acts-once-it-ends',
    cue: WILL_CUE,
    pattern: new RegExp(
      anyOf(phrase(I_WILL, upTo(12) + ONCE, upTo(5) + ENDS).source, phrase('^once', upTo(12) + I_WILL).source),
    ),
    example: 'Once Bramble prunes hedges, ivy and ferns, we will mulch borders.',
  },
  {
    id: 'counts-what-is-left',
    cue: /remain|left|running|outstanding|flight/,
    pattern: phrase(
      anyOf(
        `(?:\\d+|one|two|three|four) (?:more )?(?:${WORK} |(?!error|blocker)\\w+[eo]rs? )?(?:remain(?:ing|s)?|left)(?= ?[(.,]|$)`,
        `(?<=- |^)now running the|last ${upTo(2)}running|^(?:new|two|three|four) \\w+ running`,
        '(?<!\\b(?:no|nothing)\\b.{0,40})(?:outstanding|in flight)(?=\\.?$)',
      ),
    ),
    example: 'The schema review is back and the typo was fixed. 1 agent remaining (the renamed flags).',
  },
  {
    id: 'waits-in-other-words',
    pattern: stems(
      "^(?:vou aguardar|aguard(?:o|ando)|esperando|j'attends|ich warte|sto aspettando|жду) |(?:^|te )(?:aviso|avviso) (?:[cq]uando|assim|en cuanto|appena)",
      '(?:rodando|ejecutándose|corriendo|tourne(?:nt)?|l[äa]ufe?[nt]|girano?) (?:em|en|im|in) (?:background|segundo plano|arrière-plan|hintergrund)',
      '(?:assim que|en cuanto|dès que|sobald|appena|как только) [^,]{0,50}(?:fechar|chegar|voltar|termin|acabe|fini|fertig|заверш|законч)',
    ),
    example: 'A tabela foi corrigida e o texto ficou mais curto. O resumo final sai assim que a fila fechar.',
  },
  {
    id: 'keeps-watch',
    pattern: phrase('^(?:monitoring|watching|polling)(?= the | for | x| \\(|\\.)|idle until'),
    example: 'Polling `kiln` with the new flag, which fixed the crash.',
  },
  {
    id: 'stops-polling',
    cue: /poll/,
    pattern: phrase("won't|will not|no need to|i'll stop", '(?:keep )?poll(?:ing)?'),
    example: "The hook was added and the flag was fixed, so I won't poll.",
  },
  {
    id: 'work-is-running',
    cue: /running/,
    pattern: phrase(
      `(?<!\\b(?:no|while|when|if) (?:\\w+ )?)(?:${WORK}|reviews?|synthesis|(?!no)\\w+(?= is still))`,
      '(?:(?:is|are) )?(?:still )?running',
    ),
    example: 'Migration running against the old billing schema.',
  },
]

/** The waiting is the subject of the sentence, so nobody waits. */
export const DESCRIBES_WAITING: Rule = {
  id: 'describes-waiting',
  cue: /^waiting/,
  pattern: phrase('^waiting (?:on|for)', `(?:[a-z]+ ){1,3}(?:takes|took|was|is no longer)`),
  example: 'Waiting for the build takes five minutes.',
}

/** A few words give the scorer little to go on, and it has met these more often in "once it is done". */
export const STATES_A_RESULT: Rule = {
  id: 'states-a-result',
  pattern: new RegExp(
    `^(?!.*\\b(?:${ONCE}|until|if|not|wait\\w*|others?|\\d+ ?(?:/|of) ?\\d+)\\b)${upTo(4)}(?:is|are|both|all) (?:still |now )?(?:done|finished|complete|green|passing|fixed|merged|ready)\\W*$`,
  ),
  example: 'CI is green.',
}
