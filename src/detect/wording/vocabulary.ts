import { anyOf } from './phrase.js'

export const I_WILL = anyOf("i'll|i will|we'll|we will|i shall|i'm going to")
export const I_AM = anyOf("i'm|i am|we're|we are")
export const YOU_WANT = anyOf("you(?:'d| would) (?:like|prefer|rather)|you (?:also |still |just )?(?:want|prefer|wish)")
export const ONCE = anyOf('once|when|as soon as|after|the moment|whenever')
export const COUNT = anyOf('\\d+|one|two|three|four|five|six|seven|eight|nine|ten|both|several')

/** Helpers of the agent, which always come back by themselves. */
export const HELPER = anyOf(
  '(?:sub-?)?agents?|reviewers?|verifiers?|researchers?|explorers?|teammates?|planners?|executors?|finders?',
  'engineers?|architects?|analysts?|auditors?|checkers?|crafters?|bugbot|coderabbit|copilot|codex',
  'scanners?|implementers?|fixers?|greptile',
)

/** What an agent sets up to be woken by. */
export const WATCHER = anyOf(
  'monitors?|watchers?|watch|watchdog|waiters?|pollers?|timers?|wake-?ups?|check-?ins?|heartbeat',
  '(?:background|scheduled|fallback) (?:check|poll|wait|loop)|poll(?:ing)? loop',
)

/** What work hands back. */
export const RESULT = anyOf('results?|verdicts?|reports?|reviews?|findings|numbers|output|outcome|notifications?')

export const DURATION =
  '~?(?:\\d+(?:·\\d)?(?:-\\d+)?|a few|a couple(?: of)?|an?|two|five|ten) ?(?:more )?(?:s|m|h|secs?|mins?|hrs?|seconds?|minutes?|hours?)'

/** Work that ends by itself. */
export const WORK = anyOf(
  HELPER,
  'ci|builds?|rebuilds?|tests?|suites?|checks?|jobs?|tasks?|(?:re-?)?runs?|pipelines?|workflows?|gates?|lint(?:er)?',
  'deploy(?:ment)?s?|rollouts?|releases?|migrations?|install(?:ation)?s?|downloads?|uploads?|backups?|imports?|exports?',
  'bench(?:mark)?s?|evals?|scans?|compil(?:e|ation)|training|indexing|sync|e2e|sweeps?|batch(?:es)?|backfill|restore',
  'process(?:es)?|commands?|scripts?|monitors?|watchers?|timers?|notifications?|workers?|hooks?|phases?|waves?',
  'research|explorations?|analysis|verification|investigation|audits?|measurements?|crawl',
)

/** What work does when it is over. */
export const ENDS = anyOf(
  'finish(?:es|ed)?|complet(?:es?|ed)|ends?|exits?|returns?|lands?|arrives?|reports?|responds?|pass(?:es)?|fires?',
  'comes? (?:back|in|up|through)|wraps? up|settles?|resolves?|succeeds?|clears?|(?:go(?:es)?|turns?) green|concludes?',
  "(?:is|are|it's|that's|they're|[a-z]+'s) (?:all |both )?(?:done|ready|in|back|green|over|through|up|available|live)",
)

/** What only a person can give. */
export const CONSENT = anyOf(
  'approvals?|sign-?offs?|go-?ahead|go/no-go|green light|confirmation|permission|authori[sz]ation|consent|blessing',
  'decisions?|answers?|input|instructions?|directions?|guidance|clarification|choice|selection|feedback',
  'credentials|password|api key|passphrase',
)

/** People, other than "you". A "user migration" is none. */
export const PERSON =
  anyOf('users?|humans?|maintainers?|owners?|operators?|admins?|someone|somebody|person|manual') +
  '(?![-/]| (?:service|table|api|migration|import|export|sync|tests)\\b)'

/** Signs that what is waited on is up to a person. A wait that has one is never held on its text. */
export const UP_TO_A_PERSON = anyOf(
  PERSON,
  'he|she|approv(?:es?|ed|al)|signs? off|signed off|confirms|decides?|repl(?:y|ies)|a response|to (?:merge|review|sign)',
  'log ?in(?! (?:test|spec|suite))|sign-?in|oauth|authori[sz]e|2fa|in (?:the|a) browser|(?:pr|code|peer) review',
  '(?:next|further|new|more) (?:tasks?|commands?|steps?|phase|work)',
  'signal|cue|nod|thumbs[ -]up|say-so|gate \\d|(?:the|an?) (?:ok|okay|go(?! (?:build|test|suite)))|the word|until told|sudo',
  'to be (?:added|set|provided|supplied|entered|granted|merged|reviewed|signed)',
)

/** Verbs with which an agent hands a step to the reader. */
export const DO_THIS = anyOf(
  'try|retry|re-?run|restart|reload|refresh|reopen|reconnect|re-?authenticate|re-?authorize|log ?in|sign in',
  'run|open|visit|click|go to|head to|check|verify|test|review|take a look|have a look',
  'add|set|put|install|enable|grant|create|update|merge|push|unlock|start|plug in|touch|upload|export|rotate|delete',
  'enter|press|tap|accept|hard-refresh',
)
